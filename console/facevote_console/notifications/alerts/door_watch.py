"""Noticing what no door can report: that it is offline or back, or lacks a revocation."""

from collections import defaultdict

import msgspec
from msgspec import Struct
from sqlalchemy import select

from facevote_console.changes.alerts import DOOR_BACK, DOOR_OFFLINE, REVOCATION_LATE
from facevote_console.db.tables.alerts import REPORTED
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import confirmed, doors
from facevote_console.doors.doors import Door
from facevote_console.site.core import CONSOLE, Site

# All in seconds. With the 6 s after which a door counts as offline, SILENT_FOR lets a Pi reboot,
# and still has a dead door reported within 90 s.
LOOK_EVERY, SILENT_FOR, LAGGING_FOR = 2.0, 70.0, 60.0
LONGEST_STEP = 10.0  # a console that was itself asleep has not listened for that time

PAIRED = select(DOORS.c.id).where(DOORS.c.state == "paired")
LAST_EDIT = (
    select(CHANGES.c.stamp)
    .where(CHANGES.c.kind.not_in([DOOR_OFFLINE.name, DOOR_BACK.name, REVOCATION_LATE.name]))
    .order_by(CHANGES.c.id.desc())
    .limit(1)
)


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
        self._lag_began: dict[str, float] = {}  # the time of the change that each door lacks

    def look(self) -> None:
        site, now = self._site, self._site.clock.seconds()
        step, self._looked = min(LONGEST_STEP, now - self._looked), now
        stored = msgspec.json.decode(site.db.fact(REPORTED) or "{}", type=dict[str, Reported])
        every = doors.every(site) if site.db.scalars(PAIRED) else []
        paired = [door for door in every if door.state == "paired"]
        found = {x.id: self._judge(x, stored.get(x.id, Reported()), step) for x in paired}
        holding = {id: state for id, state in found.items() if state != Reported()}
        if holding != stored:
            with site.db.write():
                for door in paired:
                    self._record(door, stored.get(door.id, Reported()), found[door.id])
                site.db.set_fact(REPORTED, msgspec.json.encode(holding).decode())

    def _judge(self, door: Door, before: Reported, step: float) -> Reported:
        has_run = door.abilities is not None  # a new device is still being installed
        self._silent[door.id] += step
        if door.online or not has_run:
            self._silent[door.id] = 0
        is_offline = self._silent[door.id] >= SILENT_FOR or (before.is_offline and not door.online)

        limits = _unconfirmed_limits(self._site, door)
        self._lagging[door.id] = self._lagging[door.id] + step if limits > before.limits else 0
        if limits <= before.limits:
            self._lag_began.pop(door.id, None)
        elif door.id not in self._lag_began:
            self._lag_began[door.id] = self._site.db.scalar(LAST_EDIT)
        if self._lagging[door.id] < LAGGING_FOR:
            limits = min(limits, before.limits)
        return Reported(is_offline, limits)

    def _record(self, door: Door, before: Reported, after: Reported) -> None:
        """`since` is when it happened, which is a while before the console can know."""
        site = self._site
        if after.is_offline and not before.is_offline:
            since = site.clock.stamp() - self._silent[door.id]
            since = min(since, door.seen.timestamp()) if door.seen else since
            site.record(CONSOLE, DOOR_OFFLINE, door=door.id, after={"since": since})
        if before.is_offline and not after.is_offline:
            site.record(CONSOLE, DOOR_BACK, door=door.id)
        if after.limits > before.limits:
            lack = {"count": after.limits, "since": self._lag_began.pop(door.id)}
            site.record(CONSOLE, REVOCATION_LATE, door=door.id, after=lack)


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
