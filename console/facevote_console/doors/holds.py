"""Holding a door open for a time, and locking it now."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from facevote_access.open_messages import LOCKED_IN_CONSOLE, LONGEST_HOLD
from facevote_access.protocol import Command, Logged, Status
from facevote_console.changes import opening as kinds
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors, evacuation, obstacles, opening
from facevote_console.doors.doors import Door
from facevote_console.errors import Conflict, Refused
from facevote_console.history import history
from facevote_console.history.labels import OBSTACLES
from facevote_console.site import repeats
from facevote_console.site.core import Actor, Site
from facevote_console.site.repeats import Limit
from facevote_console.site.since import last_change, newest_change, refuse_if_changed

WAITS_FOR_RULES, PAUSE = 2.0, 0.05  # seconds


def hold(site: Site, by: Actor, id: str, minutes: float, since: str | None = None) -> None:
    """Pass a hold on. The door decides, and logs it. `since` is the token of the page that asks."""
    if not 0 < minutes <= LONGEST_HOLD:
        longest = f"{LONGEST_HOLD} minutes, which is {LONGEST_HOLD // 60} hours"
        raise Refused(f"A hold lasts more than 0 and at most {longest}.", "minutes")
    since = newest_change(site) if since is None else since
    opening.check_allowed(site.row(DOORS, id))
    door = _once_it_has_its_rules(site, id)
    if reason := refusal(site, door):
        raise Conflict(f"{door.name} cannot be held open: {reason}.")
    with site.db.write():
        is_ending = opening.is_ending(id)
        is_evacuation = CHANGES.c.kind == kinds.EVACUATION_STARTED.name
        sentence = "This door was told to lock in the meantime."
        limit = Limit("locking", id)
        refuse_if_changed(site, since, sentence, is_ending | is_evacuation, limit=limit)
        site.record(by, kinds.HOLD_ASKED, door=id, after={"minutes": minutes})
        # Inside the write, so that a later Lock now cannot reach the door before this does.
        site.presence.expect(id, "hold")
        site.presence.send(id, Command("hold", by.name, minutes=minutes))


def note_lockings(site: Site, id: str, events: Iterable[Logged]) -> None:
    """Count a locking that began at the door, so that no older page can undo it."""
    if any(_is_own_locking(event) and not event.replay for event in events):
        repeats.note(site, Limit("locking", id))


def _is_own_locking(event: Logged) -> bool:
    """The console's own Lock now is left out, since it counted when it was sent."""
    what = event.exact_event or event.event, event.exact_code or event.code
    if what == ("locked", "lock-now"):
        return not event.reason.startswith(LOCKED_IN_CONSOLE)
    return what in (("alarm", "fire"), ("locked", "fire"))


def note_fire(site: Site, id: str, status: Status) -> None:
    """Count a new fire from the door's status too, since its event may wait behind many others."""
    if _is_fire(status) and not _is_fire(site.presence.connections[id].live):
        repeats.note(site, Limit("locking", id))


def _is_fire(status: Status | None) -> bool:
    return bool(status and status.opening and status.opening.is_fire)


def _once_it_has_its_rules(site: Site, id: str) -> Door:
    """A hold may follow straight on the owner's word, and the door would refuse it without that."""
    deadline = time.monotonic() + WAITS_FOR_RULES
    while (door := doors.get(site, id)).online and not door.has_rules:
        if time.monotonic() > deadline:
            break
        time.sleep(PAUSE)
    return door


def refusal(site: Site, door: Door) -> str | None:
    """Say why a door that has its owner's word would take no hold just now."""
    if door.state != "paired" or not door.status:
        return "it is not connected"
    if not door.status.opening:
        return OBSTACLES["too-old"]
    if door.is_copied:
        return "two devices are calling as this door, so the wrong one might open"
    if door.locked_down:
        return OBSTACLES["locked-down"]
    if door.on_fire == "stay-locked" and evacuation.current(site):
        return OBSTACLES["evacuation"]
    if not door.status.allows_unlock:
        return OBSTACLES["remote-off"]
    if code := door.status.opening.obstacle:
        return obstacles.in_words(door, code)
    return None


def lock_now(site: Site, by: Actor, id: str) -> None:
    """End a door's hold and its period of open hours. One that is offline obeys on its return."""
    with site.db.write():
        opening.check_in_use(site.row(DOORS, id))
        opening.end_period(site, id)
        site.record(by, kinds.LOCKED_NOW, door=id)
        # The command is quicker than a large revision, and names who sent it in the door's log.
        site.presence.send(id, Command("lock", by.name))


def was_locked_in_evacuation(site: Site, door: Door) -> bool:
    """Say whether a door was told to lock since the evacuation began, here or as over MQTT."""
    start = last_change(site, CHANGES.c.kind == kinds.EVACUATION_STARTED.name)
    if start is None:
        return False
    since = datetime.fromtimestamp(start["stamp"], UTC)
    logged = history.Filter(door=door.id, event="locked", code="lock-now", since=since)
    is_told = site.db.has(CHANGES, CHANGES.c.id > start["id"], opening.is_ending(door.id))
    return is_told or bool(history.events(site, logged, 1))


def asked_until(site: Site, door: Door) -> datetime | None:
    """Return when the last hold that was sent would end, unless the door has confirmed an end."""
    is_hold = CHANGES.c.door == door.id, CHANGES.c.kind == kinds.HOLD_ASKED.name
    last = last_change(site, *is_hold)
    if last is None:
        return None
    is_ended = site.db.has(CHANGES, CHANGES.c.id > last["id"], opening.is_ending(door.id))
    if is_ended and door.has_rules:
        return None
    return datetime.fromtimestamp(last["stamp"], UTC) + timedelta(minutes=last["after"]["minutes"])
