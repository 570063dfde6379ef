"""Who should get in, said as plainly as it can be. It shares no code with the product."""

from dataclasses import dataclass, field
from datetime import date

MEMBERS = 1  # the group that a site starts with
HOURS = ["always", "Mon-Fri 08:00-18:00", "daily 22:00-02:00"]
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def covers(span, now):
    """It also reads the spans that a restore makes of these. Only a daily one passes midnight."""
    if span == "always":
        return True
    days, times = span.replace("daily", "Mon-Sun").split()
    start, end, time = times[:5], times[-5:], f"{now:%H:%M}"
    is_day = DAYS.index(days[:3]) <= now.weekday() <= DAYS.index(days[-3:])
    return is_day and (start <= time < end if start < end else not end <= time < start)


def is_later(end, other):
    return (end or date.max) > (other or date.max)


@dataclass
class Person:
    name: str
    number: str  # their id in the office's list, which never gives one to two people
    groups: set[int]
    pin: str | None = None
    card: str | None = None
    revoked: str | None = None  # by "hand", or as a list's "marked" or "missing"
    ends: date | None = None
    longest_end: date | None = None  # the latest that they have had since a list set it
    is_listed: bool = False
    has_listed_card: bool = False
    taken_cards: set[str] = field(default_factory=set)  # by hand

    @property
    def is_cut_short(self):
        return is_later(self.longest_end, self.ends)

    def set_end_by_hand(self, end):
        self.ends = end
        if is_later(end, self.longest_end):
            self.longest_end = end


@dataclass
class Group:
    doors: set[str]
    hours: list[str]
    rests_on_holidays: bool = False


@dataclass
class Pass:
    code: str
    doors: set[str]
    ends: date
    withdrawn: bool = False


@dataclass
class Door:
    locked_down: bool = False
    card_and_pin: list[str] = field(default_factory=list)  # the hours in which both are needed
    refuses: set[str] = field(default_factory=set)  # the people revoked at the door itself


@dataclass
class Site:
    people: dict[str, Person] = field(default_factory=dict)
    groups: dict[int, Group] = field(default_factory=dict)
    passes: dict[str, Pass] = field(default_factory=dict)
    doors: dict[str, Door] = field(default_factory=dict)
    holidays: set[date] = field(default_factory=set)
    erased: dict[str, str] = field(default_factory=dict)  # their names, by number

    def erase(self, id):
        person = self.people.pop(id)
        self.erased[person.number] = person.name

    def is_allowed(self, id, door, now):
        person = self.people[id]
        if person.revoked or id in self.doors[door].refuses:
            return False
        if person.ends and now.date() > person.ends:
            return False
        return any(
            door in group.doors
            and any(covers(span, now) for span in group.hours)
            and not (group.rests_on_holidays and now.date() in self.holidays)
            for group in map(self.groups.get, person.groups)
        )

    def ways_in(self, door, now):
        """Return each run of keys that should open this door, as (kind, text) pairs."""
        if self.doors[door].locked_down:
            return set()
        needs_both = any(covers(span, now) for span in self.doors[door].card_and_pin)
        ways = set()
        for id, person in self.people.items():
            if self.is_allowed(id, door, now):
                ways |= ways_of(person, needs_both)
        for each in self.passes.values():
            is_valid = door in each.doors and now.date() <= each.ends and not each.withdrawn
            if is_valid and not needs_both:
                ways.add((("pass", each.code),))
        return ways


def ways_of(person, needs_both=False):
    card, pin = ("card", person.card), ("pin", person.pin)
    ways = {(card, pin)} if needs_both else {(card, pin), (card,), (pin,)}
    return {way for way in ways if all(text for _, text in way)}
