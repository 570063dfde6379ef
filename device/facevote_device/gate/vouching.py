"""Whose key vouches for a near miss, and whose casts doubt on a face.

It is a pure state machine: happenings and time go in, and verdicts come out.
"""

from collections.abc import Callable
from typing import NamedTuple

from facevote_access.sightings import Sighting
from facevote_access.signs import WITHIN

REMEMBERED_FOR = 120.0  # seconds; longer than a visit, with the time before and after it


class Happening(NamedTuple):
    time: float
    person: str | None  # the id of the only member whom it may have been
    key: str | None = None  # the digest of their key, if it opened the door by itself
    is_key: bool = False  # a PIN, a card or a pass was shown, whatever came of it


class Held(NamedTuple):
    sighting: Sighting
    since: float
    until: float

    def covers(self, happening: Happening) -> bool:
        return self.since <= happening.time <= self.until


class Vouching:
    """It decides only when the time is up, since a later key or face can still cast doubt."""

    def __init__(self) -> None:
        self._happenings: list[Happening] = []
        self._held: dict[str, Held] = {}  # by person, so that one key vouches for one face
        self._grants: list[Held] = []

    def hold(self, sighting: Sighting, began: float, now: float) -> None:
        """Take in a near miss whose visit lasted from `began` until now."""
        self._held[sighting.person] = Held(sighting, began - WITHIN, now + WITHIN)

    def hold_grant(self, sighting: Sighting, began: float, now: float) -> None:
        """Take in a face that has just opened the door. Only another's key can spoil it."""
        self._grants.append(Held(sighting, began - WITHIN, now + WITHIN))

    def note(self, happening: Happening) -> None:
        """Take in a key or another visit. A duress PIN is noted as nobody's."""
        self._happenings.append(happening)

    def keep_only(self, is_kept: Callable[[Sighting], bool]) -> None:
        self._held = {id: held for id, held in self._held.items() if is_kept(held.sighting)}
        self._grants = [held for held in self._grants if is_kept(held.sighting)]

    def due(self, now: float) -> list[tuple[Sighting, str | None]]:
        """Return the sightings whose time is up and that nothing spoilt, with any vouching key."""
        verdicts: list[tuple[Sighting, str | None]] = []
        for held in self._grants:
            if now > held.until:
                keys = [each for each in self._happenings if each.is_key and held.covers(each)]
                if _is_beyond_doubt(held, keys, now):
                    verdicts.append((held.sighting, None))
        self._grants = [held for held in self._grants if now <= held.until]
        for person, held in list(self._held.items()):
            if now <= held.until:
                continue
            del self._held[person]
            near = [each for each in self._happenings if held.covers(each)]
            if _is_beyond_doubt(held, near, now):
                keys = [each for each in near if each.key]
                verdicts.append((held.sighting, keys[-1].key if keys else None))
                # A key vouches once, and can still cast doubt on whoever comes next.
                self._happenings = [
                    each._replace(key=None) if each in keys else each for each in self._happenings
                ]
        self._happenings = [x for x in self._happenings if now - x.time < REMEMBERED_FOR]
        return verdicts


def _is_beyond_doubt(held: Held, near: list[Happening], now: float) -> bool:
    are_all_theirs = all(each.person == held.sighting.person for each in near)
    return are_all_theirs and now - held.since < REMEMBERED_FOR
