"""Noticing what no door can report: that it is offline or back, or lacks a revocation."""

from collections import defaultdict

import msgspec
from msgspec import Struct
from sqlalchemy import select

from facevote_console.changes.alerts import DOOR_BACK, DOOR_OFFLINE, REVOCATION_LATE
from facevote_console.db.tables.alerts import REPORTED
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import confirmed, doors
from facevote_console.doors.doors import Door
from facevote_console.site.core import CONSOLE, Site

# All in seconds. With the 6 s after which a door counts as offline, SILENT_FOR lets a Pi reboot,
# and still has a dead door reported within 90 s.
LOOK_EVERY, SILENT_FOR, LAGGING_FOR = 2.0, 70.0, 60.0
LONGEST_STEP = 10.0  # a console that was itself asleep has not listened for that time

PAIRED = select(DOORS.c.id).where(DOORS.c.state == "paired")


class Reported(Struct, frozen=True):
    """What has been recorded of a door, and still holds."""

    is_offline: bool = False
    limits: int = 0  # that it has not confirmed


class DoorWatch:
    """It counts from the console's own start, so doors have time to find it again."""

    def __init__(self, site: Site) -> None:
        self._site, self._looked = site, site.clock.seconds()
        self._silent: defaultdict[str, float] = defaultdict(float)
        self._lagging: defaultdict[str, float] = defaultdict(float)

    def look(self) -> None:
        site, now = self._site, self._site.clock.seconds()
        step, self._looked = min(LONGEST_STEP, now - self._looked), now
        stored = msgspec.json.decode(site.db.fact(REPORTED) or "{}", type=dict[str, Reported])
        found = {
            door.id: self._judge(door, stored.get(door.id, Reported()), step)
            for door in (doors.every(site) if site.db.scalars(PAIRED) else ())
            if door.state == "paired"
        }
        holding = {id: state for id, state in found.items() if state != Reported()}
        if holding != stored:
            with site.db.write():
                for id, state in found.items():
                    _record(site, id, stored.get(id, Reported()), state)
                site.db.set_fact(REPORTED, msgspec.json.encode(holding).decode())

    def _judge(self, door: Door, before: Reported, step: float) -> Reported:
        has_run = door.abilities is not None  # a new device is still being installed
        self._silent[door.id] += step
        if door.online or not has_run:
            self._silent[door.id] = 0
        is_offline = self._silent[door.id] >= SILENT_FOR or (before.is_offline and not door.online)

        limits = _unconfirmed_limits(self._site, door)
        self._lagging[door.id] = self._lagging[door.id] + step if limits > before.limits else 0
        if self._lagging[door.id] < LAGGING_FOR:
            limits = min(limits, before.limits)
        return Reported(is_offline, limits)


def _unconfirmed_limits(site: Site, door: Door) -> int:
    """Count whom and what a door may still admit against today's rules."""
    behind = confirmed.lag(site, door)
    if behind is None:
        return 0
    excess = behind.too_much
    admitted = {*excess.people, *excess.keys, *excess.passes, *excess.modes}
    if door.abilities and door.abilities.can_stand_open:  # an older door never does
        admitted.update(excess.opening)
    flags = excess.lacks_lock_down, excess.infrared_face, excess.infrared_with_pin
    return len(admitted) + sum(flags) + (not behind.is_known)


def _record(site: Site, door: str, before: Reported, after: Reported) -> None:
    if after.is_offline != before.is_offline:
        site.record(CONSOLE, DOOR_OFFLINE if after.is_offline else DOOR_BACK, door=door)
    if after.limits > before.limits:
        site.record(CONSOLE, REVOCATION_LATE, door=door, after={"count": after.limits})
