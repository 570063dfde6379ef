"""When a door may stand open, said as plainly as it can be. It shares no code with the product."""

from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from console.seams.plain_model import covers

ZONE, HALF_HOUR, DAY = ZoneInfo("Europe/Berlin"), timedelta(minutes=30), timedelta(days=1)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
# The clocks change in the last three.
HOURS = ["Mon-Fri 08:00-18:00", "daily 22:00-06:00", "daily 00:00-02:30", "daily 02:30-20:00"]
ON_FIRE = ["release", "end-open-hours", "stay-locked"]  # the strictest is last


@dataclass
class Orders:
    """What the console has for one door."""

    may_stand_open: bool = False
    unlock_hours: list[str] = field(default_factory=list)
    first_person_in: bool = True
    on_fire: str = "end-open-hours"
    locked_down: bool = False
    holidays: set[date] = field(default_factory=set)
    evacuation_ends: datetime = LONG_AGO
    lockings: int = 0  # how often it was told to lock, in any way

    def is_open_at(self, moment):
        local = moment.astimezone(ZONE)
        is_covered = any(covers(span, local) for span in self.unlock_hours)
        return is_covered and local.date() not in self.holidays

    def start_of_period(self, now):
        start = now.replace(minute=now.minute // 30 * 30, second=0)
        while self.is_open_at(start - HALF_HOUR):
            start -= HALF_HOUR
        return start

    def opens_no_more_than(self, other, now):
        week = (now + step * HALF_HOUR for step in range(8 * 48))
        return (
            self.may_stand_open <= other.may_stand_open
            and self.first_person_in >= other.first_person_in
            and ON_FIRE.index(self.on_fire) >= ON_FIRE.index(other.on_fire)
            and all(other.is_open_at(each) for each in week if self.is_open_at(each))
        )


@dataclass
class Device:
    """What has happened at one door. All its times are true ones."""

    orders: Orders = field(default_factory=Orders)  # as it last heard them
    stopped: datetime = LONG_AGO  # no period that had begun by then opens
    came_in: datetime = LONG_AGO
    hold_ends: datetime = LONG_AGO
    is_fire: bool = False
    release_ends: datetime = LONG_AGO
    overruled: datetime = LONG_AGO  # the end of an evacuation that releases it no more

    def hear(self, orders, now):
        old, self.orders = self.orders, deepcopy(orders)
        if now < self.overruled:
            self.overruled = orders.evacuation_ends
        if orders.lockings != old.lockings:
            self.lock(now)
        if now < orders.evacuation_ends != old.evacuation_ends:
            self.hold_ends = LONG_AGO

    def lock(self, now):
        self.stopped, self.overruled = now, self.orders.evacuation_ends
        self.hold_ends = self.release_ends = LONG_AGO

    def sense_fire(self, is_fire, now):
        self.is_fire, self.release_ends = is_fire, now + DAY / 2 if is_fire else LONG_AGO
        if is_fire:
            self.hold_ends = LONG_AGO

    def restart(self, now, is_clock_trusted):
        self.came_in = self.hold_ends = LONG_AGO
        if self.release_ends != LONG_AGO and not is_clock_trusted:
            self.release_ends = now + DAY / 2

    def live(self, now):
        """Take in what lasts: a lock-down, an alarm, and the lack of the owner's word."""
        if self.orders.locked_down:
            self.lock(now)
        if self.is_alarm(now):
            self.stopped = now
        if self.release_ends <= now:
            self.release_ends = LONG_AGO
        if not self.takes_a_hold(now):
            self.hold_ends = LONG_AGO
        if not (self.orders.may_stand_open and self.orders.is_open_at(now)):
            self.came_in = LONG_AGO

    def is_alarm(self, now):
        return self.is_fire or now < self.orders.evacuation_ends

    def takes_a_hold(self, now):
        is_barred = self.orders.on_fire == "stay-locked" and self.is_alarm(now)
        return self.orders.may_stand_open and not self.orders.locked_down and not is_barred

    def causes(self, now):
        """Return each cause for which the door may stand open."""
        orders = self.orders
        if orders.locked_down or not orders.may_stand_open:
            return set()
        releases, start = orders.on_fire == "release", orders.start_of_period(now)
        has_begun = self.came_in >= start or not orders.first_person_in
        holds = {
            "open-hours": orders.is_open_at(now) and has_begun and self.stopped < start,
            "hold": now < self.hold_ends,
            "fire": releases and now < self.release_ends,
            "evacuation": releases and now < orders.evacuation_ends != self.overruled,
        }
        return {cause for cause, is_true in holds.items() if is_true}

    def are_hours_plain(self, now):
        """Say whether the hours must open the door. Near these things it may be more careful."""
        local = now.astimezone(ZONE)
        is_shown_twice = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()
        is_after_holiday = local.date() - DAY in self.orders.holidays
        return not is_shown_twice and not is_after_holiday and now - self.stopped > DAY
