"""Who may come in, when, and with what. A `door.toml` and a revision each compile to one."""

from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, get_args

from facevote_access.card_digests import CardDigests
from facevote_access.events import Code
from facevote_access.hours import Hours, parse_hours
from facevote_access.open_messages import Opening
from facevote_access.protocol import Mode
from facevote_access.terms import Terms, objection_of_all

Factor = Literal["face", "card", "pin"]
FACTORS: tuple[Factor, ...] = get_args(Factor)
PAIRS: dict[Mode, frozenset[Factor]] = {
    "face_and_pin": frozenset({"face", "pin"}),
    "face_and_card": frozenset({"face", "card"}),
    "card_and_pin": frozenset({"card", "pin"}),
}


class Guest(NamedTuple):
    id: str
    name: str
    terms: Terms
    is_single: bool
    is_used: bool


@dataclass(frozen=True)
class Keyring:
    """PINs, cards and guest passes, by their digests."""

    salt: bytes = b""
    people: Mapping[str, str] = field(default_factory=dict)  # the id of each key's holder
    duress: Container[str] = frozenset()
    guests: Mapping[str, Guest] = field(default_factory=dict)
    pins: Mapping[str, str] = field(default_factory=dict)  # each holder's usual PIN, by id
    card_numbers: Container[str] = frozenset()  # the digests that are known to be of a number
    card_holders: Container[str] = frozenset()  # their ids

    def digest_of_card(self, card: CardDigests) -> str:
        """Return the digest by which a card that was read is held, or else one that nobody has.

        A 37-bit card with its parity bits can spell another card's number. So what was read never
        matches a number, and a number never matches what may have been stored as it was read.
        """
        read, number = card
        if number in (None, read) or (read in self.people and read not in self.card_numbers):
            return read
        return number if number and number in self.card_numbers else f"{read} {number}"


class Holder(Protocol):
    @property
    def pin(self) -> str | None: ...
    @property
    def duress(self) -> str | None: ...
    @property
    def cards(self) -> Collection[str]: ...
    @property
    def card_numbers(self) -> Collection[str]: ...


def keyring(salt: bytes, holders: Mapping[str, Holder], guests: Mapping[str, Guest]) -> Keyring:
    """Index the keys of `holders`, who are given by id."""
    people = {
        digest: id
        for id, holder in holders.items()
        for digest in (holder.pin, holder.duress, *holder.cards)
        if digest
    }
    numbers = {
        digest: id
        for id, holder in holders.items()
        if holder.cards
        for digest in holder.card_numbers
    }
    duress = {holder.duress for holder in holders.values() if holder.duress}
    pins = {id: holder.pin for id, holder in holders.items() if holder.pin}
    card_holders = {id for id, holder in holders.items() if holder.cards}
    return Keyring(salt, people | numbers, duress, guests, pins, numbers, card_holders)


@dataclass(frozen=True)
class LearningRules:
    """Whose faces a door may report to its console. People go by their ids."""

    is_on: bool = False
    declined: frozenset[str] = frozenset()
    enrolling: Mapping[str, datetime] = field(default_factory=dict)  # until when each may enrol
    keeps_pictures: bool = False


@dataclass(frozen=True)
class Policy:
    """People go by their console's ids. At a door with no console, a name is the id."""

    zone: tzinfo | None = None  # None is the system's
    people: Mapping[str, tuple[Terms, ...]] = field(default_factory=dict)  # any one will do
    others: tuple[Terms, ...] = ()  # for whoever is not in `people`, such as a guest
    keys: Keyring = Keyring()
    withheld_faces: frozenset[str] = frozenset()  # ids of those whose face counts for nothing
    modes: Mapping[Mode, Hours] = field(default_factory=dict)  # when each pair is needed
    is_locked_down: bool = False
    infrared_with_pin: bool = True
    infrared_face: bool | None = None  # None leaves it to the other policy
    is_way_out: bool = False  # a grant at this door means that the person left
    learning: LearningRules = LearningRules()  # only a console's counts
    opening: Opening = field(default_factory=Opening)  # likewise
    holidays: frozenset[date] = frozenset()  # on which there are no open hours

    @cached_property
    def limits_anyone(self) -> bool:
        every = (terms for options in (self.others, *self.people.values()) for terms in options)
        return any(terms.refusal or not terms.is_unlimited for terms in every)

    def terms_of(self, id: str) -> tuple[Terms, ...]:
        return self.people.get(id, self.others)

    def objection(self, id: str, now: datetime | None) -> Code | None:
        """Return why this person may not come in, however they prove who they are."""
        if self.is_locked_down:
            return "locked-down"
        return objection_of_all(self.terms_of(id), now, self.zone)

    def needed(self, now: datetime | None) -> frozenset[Factor]:
        """Return the factors that must all be shown. While time is unknown, every mode holds."""
        return factors_of(
            mode
            for mode, hours in self.modes.items()
            if now is None or hours.covers(now.astimezone(self.zone))
        )


def factors_of(modes: Iterable[Mode]) -> frozenset[Factor]:
    return frozenset(factor for mode in modes for factor in PAIRS[mode])


def parse_modes(typed: Mapping[Mode, list[str]]) -> dict[Mode, Hours]:
    return {mode: parse_hours(tuple(hours)) for mode, hours in typed.items() if hours}
