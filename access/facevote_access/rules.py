"""Who may come in, and when, as one value."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, get_args

from facevote_access.hours import Hours, parse_hours
from facevote_access.protocol import Mode

EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Terms:
    """One person's access."""

    hours: Hours
    starts: datetime = EARLIEST
    expires: datetime = LATEST  # the first moment that no longer counts
    refusal: Literal["revoked", "renamed"] | None = None
    holidays: frozenset[date] = frozenset()

    @property
    def is_unlimited(self) -> bool:
        is_endless = (self.starts, self.expires) == (EARLIEST, LATEST)
        return self.hours.is_always and is_endless and not self.holidays

    def is_void(self, since: datetime = EARLIEST) -> bool:
        is_over = max(self.starts, since) >= self.expires
        return bool(self.refusal) or not self.hours.minutes or is_over

    def exceeds(self, other: "Terms", since: datetime = EARLIEST) -> bool:
        """Whether these may let someone in, from `since` on, when the others would not."""
        return not self.is_void(since) and (
            other.is_void(since)
            or bool(self.hours.minutes & ~other.hours.minutes)
            or max(self.starts, since) < other.starts
            or self.expires > other.expires
            or any(day >= since.date() for day in other.holidays - self.holidays)
        )


NOBODY = Terms(Hours(()))


class Standing(NamedTuple):
    """One person's access, as the console has set it. Any of the terms will do."""

    id: str
    terms: tuple[Terms, ...]


Factor = Literal["face", "card", "pin"]
FACTORS: tuple[Factor, ...] = get_args(Factor)


class Demand(NamedTuple):
    """In these hours, all of these factors are needed."""

    factors: frozenset[Factor]
    hours: Hours
    zone: tzinfo | None


def demands(modes: Mapping[Mode, list[str]], zone: tzinfo | None) -> tuple[Demand, ...]:
    return tuple(
        Demand(frozenset(x for x in FACTORS if x in mode), parse_hours(tuple(hours)), zone)
        for mode, hours in modes.items()
        if hours
    )


class Guest(NamedTuple):
    id: str
    name: str
    terms: Terms
    is_single: bool
    is_used: bool


@dataclass(frozen=True)
class Keyring:
    """Everything in it is by digest."""

    salt: bytes = b""
    people: Mapping[str, str] = field(default_factory=dict)
    duress: Container[str] = frozenset()
    guests: Mapping[str, Guest] = field(default_factory=dict)
    with_pin: Container[str] = frozenset()  # names


class Holder(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def pin(self) -> str | None: ...
    @property
    def duress(self) -> str | None: ...
    @property
    def cards(self) -> Collection[str]: ...


def keyring(salt: bytes, holders: Sequence[Holder], guests: Mapping[str, Guest]) -> Keyring:
    people = {key: x.name for x in holders for key in (x.pin, x.duress, *x.cards) if key}
    duress, with_pin = {x.duress for x in holders if x.duress}, {x.name for x in holders if x.pin}
    return Keyring(salt, people, duress, guests, with_pin)


@dataclass(frozen=True)
class SiteRules:
    revision: str  # its digest
    zone: tzinfo
    people: Mapping[str, Standing]  # by name
    is_locked_down: bool
    keys: Keyring
    demands: tuple[Demand, ...]


@dataclass(frozen=True)
class Rules:
    trained: datetime  # when the model was
    zone: tzinfo | None = None  # None is the system's
    people: Mapping[str, Terms] = field(default_factory=dict)  # by the model's spelling
    needs_live_face: bool = True
    needs_turn: bool = False
    remote_unlock: bool = False
    doubt: str | None = None  # why the rules are not known
    site: SiteRules | None = None  # if the door has a console; a refusal from either wins
    console_unlock: bool = False
    keys: Keyring = Keyring()
    demands: tuple[Demand, ...] = ()  # the door's and the console's; they add up
    infrared_with_pin: bool = False
    infrared_face: bool = False
    usual: Terms = NOBODY  # the door's own for anyone whom it does not name, such as a guest

    @property
    def is_locked_down(self) -> bool:
        return bool(self.site and self.site.is_locked_down)

    @cached_property
    def has_own_limits(self) -> bool:
        return any(x.refusal or not x.is_unlimited for x in (self.usual, *self.people.values()))

    def needed(self, now: datetime) -> frozenset[Factor]:
        """Empty if any one will do. With no clock to go by, every demand holds."""
        is_set = clock_is_set(now, self.trained)
        due = (x for x in self.demands if not is_set or x.hours.covers(now.astimezone(x.zone)))
        return frozenset().union(*(each.factors for each in due))


def clock_is_set(now: datetime, trained: datetime) -> bool:
    """A Pi has no clock battery. A time before the model was trained is plainly wrong."""
    return trained - now < timedelta(days=1)


class Changes(NamedTuple):
    gained: list[str]
    lost: list[str]  # someone whose hours moved is in both


def changes(old: Rules, new: Rules, now: datetime) -> Changes:
    def ahead(one: Rules, other: Rules) -> list[str]:
        return [
            name
            for name, terms in one.people.items()
            if terms.exceeds(other.people.get(name, NOBODY), now)
        ]

    return Changes(ahead(new, old), ahead(old, new))
