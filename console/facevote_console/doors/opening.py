"""When a door may stand open: the owner's word, its hours, and what it does in a fire."""

import json
from typing import Any, Literal

from sqlalchemy import ColumnElement

from facevote_access.hours import parse_hours
from facevote_console.changes import opening as kinds
from facevote_console.changes.doors import DOOR_PAIRED, LOCKED_DOWN
from facevote_console.changes.kind import Kind
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, Forbidden
from facevote_console.site.checks import checked_hours
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed

OnFire = Literal["end-open-hours", "stay-locked", "release"]
TICK = 0.001  # seconds
_ENDINGS = (kinds.LOCKED_NOW, kinds.STANDING_OPEN_FORBIDDEN, LOCKED_DOWN)
_BEAR_ON_THE_WORD = (
    DOOR_PAIRED,
    kinds.STANDING_OPEN_FORBIDDEN,
    kinds.OPEN_HOURS_CHANGED,
    kinds.FIRST_PERSON_WAIVED,
    kinds.ON_FIRE_CHANGED,
)


def allow(site: Site, by: Actor, id: str, is_allowed: bool, since: str | None = None) -> None:
    """Give the word that this lock may be powered for hours and is on no fire door, or undo it.

    `since` is the token of the page that gives it, which names the hours that then take effect.
    """
    if by.role != "owner":
        raise Forbidden("Only an owner can say whether a door may stand open.")
    with site.db.write():
        if is_allowed:
            check_in_use(site.row(DOORS, id))
            if since is not None:
                sentence = "This door's device or settings have changed since this page was opened."
                bears_on_it = CHANGES.c.kind.in_([kind.name for kind in _BEAR_ON_THE_WORD])
                refuse_if_changed(site, since, sentence, CHANGES.c.door == id, bears_on_it)
            _set(site, by, id, kinds.STANDING_OPEN_ALLOWED, "may_stand_open", True)
        else:
            forbid(site, by, id)


def forbid(site: Site, by: Actor, id: str) -> None:
    """Take the owner's word back. The hours and the fire setting stay, and open nothing."""
    if _set(site, by, id, kinds.STANDING_OPEN_FORBIDDEN, "may_stand_open", False):
        end_period(site, id)


def end_period(site: Site, id: str) -> None:
    """Have the door's revision end its hold and its period. The caller records the change."""
    # Each is later than the last even on a wrong clock, so a restore can tell which is the newest.
    earliest = (site.row(DOORS, id)["locked_at"] or 0) + TICK
    site.db.update(DOORS, id, locked_at=round(max(site.clock.stamp(), earliest), 3))
    site.presence.withdraw(id, "hold")  # one that still waits would reach the door after this
    site.presence.forget_openings(id)


def is_ending(id: str) -> ColumnElement[bool]:
    """Match the changes that show that this door was told to stand open no longer."""
    return (CHANGES.c.door == id) & CHANGES.c.kind.in_([kind.name for kind in _ENDINGS])


def set_hours(site: Site, by: Actor, id: str, hours: list[str]) -> None:
    minutes = checked_hours(hours).minutes
    with site.db.write():
        door = site.row(DOORS, id)
        old = json.loads(door["unlock_hours"])
        if minutes & ~parse_hours(tuple(old)).minutes:
            check_allowed(door)
        if hours != old:
            site.db.update(DOORS, id, unlock_hours=json.dumps(hours))
            before, after = {"unlock_hours": old}, {"unlock_hours": hours}
            site.record(by, kinds.OPEN_HOURS_CHANGED, door=id, before=before, after=after)


def need_first_person(site: Site, by: Actor, id: str, is_needed: bool) -> None:
    kind = kinds.FIRST_PERSON_NEEDED if is_needed else kinds.FIRST_PERSON_WAIVED
    with site.db.write():
        _set(site, by, id, kind, "first_person_in", is_needed)


def set_on_fire(site: Site, by: Actor, id: str, on_fire: OnFire) -> None:
    if by.role != "owner":
        raise Forbidden("Only an owner can change what a door does in a fire.")
    with site.db.write():
        door = site.row(DOORS, id)
        if on_fire == "release" and door["on_fire"] != "release":
            check_allowed(door)
        _set(site, by, id, kinds.ON_FIRE_CHANGED, "on_fire", on_fire)


def check_in_use(door: Row) -> None:
    if door["state"] == "unpaired":
        raise Conflict(f"{door['name']} is unpaired.")


def check_allowed(door: Row) -> None:
    if not door["may_stand_open"]:
        raise Conflict(
            f"An owner must first confirm that the lock of {door['name']} may be powered for "
            "hours, and is not on a fire door.",
            "may_stand_open",
        )


def _set(site: Site, by: Actor, id: str, kind: Kind, column: str, value: Any) -> bool:
    """Store and record a value, and say whether it is new."""
    old = site.row(DOORS, id)[column]
    if old != value:
        site.db.update(DOORS, id, **{column: value})
        site.record(by, kind, door=id, before={column: old}, after={column: value})
    return old != value
