"""Evacuating the site, and the all-clear. Each door acts on it by its own fire setting."""

from datetime import timedelta

from msgspec.structs import replace
from sqlalchemy import select

from facevote_console.changes import opening as kinds
from facevote_console.changes.kind import Kind
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import confirmed, opening
from facevote_console.doors.doors import Door
from facevote_console.errors import Conflict
from facevote_console.site.core import CONSOLE, Actor, Site
from facevote_console.site.openings import Evacuation, read_evacuation, store_evacuation
from facevote_console.site.since import refuse_if_changed

LASTS, CLOCK_SLACK = timedelta(hours=2), timedelta(minutes=1)
_TO_LOCK = select(DOORS.c.id).where(DOORS.c.may_stand_open, DOORS.c.on_fire != "release")


def current(site: Site) -> Evacuation | None:
    found = read_evacuation(site.db)
    return found if found and site.clock.now() < found.ends else None


def unconfirmed(site: Site, doors: list[Door]) -> list[Door]:
    """Return the doors that have yet to confirm the evacuation or, with none, the all-clear."""
    paired = [door for door in doors if door.state == "paired"]
    if current(site):
        return [door for door in paired if not has_arrived(site, door)]
    return [door for door in paired if misses_all_clear(site, door)]


def has_arrived(site: Site, door: Door) -> bool:
    """Say whether a door has confirmed the evacuation that is going on, with its present end."""
    if not (door.abilities and door.abilities.can_stand_open):  # it would ignore one
        return False
    behind = confirmed.lag(site, door)
    if behind is None:
        return door.has_rules
    return behind.is_known and "evacuation" not in behind.too_much.opening


def misses_all_clear(site: Site, door: Door) -> bool:
    behind = confirmed.lag(site, door)
    can_evacuate = door.abilities is not None and door.abilities.can_stand_open
    return can_evacuate and behind is not None and "evacuation" in behind.too_little.opening


def start(site: Site, by: Actor) -> None:
    """Start an evacuation. One that is going on stays as it is, since many may press at once."""
    with site.db.write():
        if current(site):
            return
        now = site.clock.now()
        # A door that hears of this only after the all-clear, or on another clock, still locks.
        for id in site.db.scalars(_TO_LOCK):
            opening.end_period(site, id)
        for id in site.db.scalars(select(DOORS.c.id)):
            site.presence.forget_openings(id)
        _store(site, by, kinds.EVACUATION_STARTED, Evacuation(now, now + LASTS, by.name))


def renew(site: Site, by: Actor, since: str | None = None) -> None:
    """Give the evacuation its full time again. `since` is the token of the page that asks."""
    with site.db.write():
        if not (going_on := current(site)):
            raise Conflict("No evacuation is going on. Nothing was changed.")
        if since is not None:
            _refuse_if_newer(site, since)
        _store(site, by, kinds.EVACUATION_RENEWED, replace(going_on, ends=site.clock.now() + LASTS))


def _store(site: Site, by: Actor, kind: Kind, evacuation: Evacuation) -> None:
    store_evacuation(site.db, evacuation)
    site.record(by, kind, after={"ends": evacuation.ends.isoformat()})


def all_clear(site: Site, by: Actor, since: str | None = None) -> None:
    """End the evacuation. `since` is the token of the page that asks."""
    with site.db.write():
        if read_evacuation(site.db):
            if since is not None:
                _refuse_if_newer(site, since)
            store_evacuation(site.db, None)
            site.record(by, kinds.ALL_CLEAR)


def follow_clock(site: Site) -> None:
    """End an evacuation that has run out, and shorten one that a wrong clock has made too long."""
    if not read_evacuation(site.db):
        return
    with site.db.write():
        if going_on := current(site):
            if going_on.ends > site.clock.now() + LASTS + CLOCK_SLACK:
                renew(site, CONSOLE)
        elif read_evacuation(site.db):  # a door that does not know the time must be told
            store_evacuation(site.db, None)
            site.record(CONSOLE, kinds.EVACUATION_RAN_OUT)


def _refuse_if_newer(site: Site, since: str) -> None:
    is_start = CHANGES.c.kind.in_([kinds.EVACUATION_STARTED.name, kinds.EVACUATION_RENEWED.name])
    sentence = "An evacuation has been started or renewed since this page was opened."
    refuse_if_changed(site, since, sentence, is_start)
