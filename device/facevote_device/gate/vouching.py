"""Whose key vouches for a near miss. A pure state machine: happenings and time in, verdicts out."""

from collections.abc import Callable
from typing import NamedTuple

from facevote_access.sightings import Sighting
from facevote_access.signs import WITHIN

REMEMBERED_FOR = 120.0  # seconds; longer than a visit, with the time before and after it


class Happening(NamedTuple):
    time: float
    person: str | None  # the id of the only member whom it may have been
    key: str | None = None  # the digest of their key, if it opened the door by itself


class Held(NamedTuple):
    sighting: Sighting
    since: float
    until: float


class Vouching:
    """It decides only when the time is up, since a later key or face can still cast doubt."""

    def __init__(self) -> None:
        self._happenings: list[Happening] = []
        self._held: dict[str, Held] = {}  # by person, so that one key vouches for one face

    def hold(self, sighting: Sighting, began: float, now: float) -> None:
        """Take in a near miss whose visit lasted from `began` until now."""
        self._held[sighting.person] = Held(sighting, began - WITHIN, now + WITHIN)

    def note(self, happening: Happening) -> None:
        """Take in a key or another visit. A duress PIN is noted as nobody's."""
        self._happenings.append(happening)

    def keep_only(self, is_kept: Callable[[Sighting], bool]) -> None:
        self._held = {id: held for id, held in self._held.items() if is_kept(held.sighting)}

    def due(self, now: float) -> list[tuple[Sighting, str | None]]:
        """Return the near misses whose time is up and that nothing spoilt, each with its key."""
        verdicts = []
        for person, held in list(self._held.items()):
            if now <= held.until:
                continue
            del self._held[person]
            near = [each for each in self._happenings if held.since <= each.time <= held.until]
            if now - held.since < REMEMBERED_FOR and all(each.person == person for each in near):
                keys = [each for each in near if each.key]
                verdicts.append((held.sighting, keys[-1].key if keys else None))
                self._happenings = [each for each in self._happenings if each not in keys]
        self._happenings = [x for x in self._happenings if now - x.time < REMEMBERED_FOR]
        return verdicts
