"""What a reader gives, and the pure state machine that makes whole PINs of its keys."""

from collections.abc import Iterator
from typing import NamedTuple

from facevote_access.keys import LONGEST

LOST = "\N{REPLACEMENT CHARACTER}"  # it stands for keys that were lost or garbled
FORGOTTEN_AFTER = 5.0  # seconds between two keys of a PIN


class Keys(NamedTuple):
    pressed: str


class Card(NamedTuple):
    text: str  # stored digests are made from it, so it must never change for a card
    bits: int | None = None  # its length, if that says where its number lies


Reading = Keys | Card


class Typing:
    """Keys and time in, whole PINs out. # ends one, * clears it, and a lost key spoils it."""

    def __init__(self) -> None:
        self._digits, self._is_spoilt, self._last = "", False, 0.0

    def is_under_way(self, now: float) -> bool:
        return bool(self._digits or self._is_spoilt) and now - self._last <= FORGOTTEN_AFTER

    def press(self, keys: str, now: float) -> Iterator[str]:
        if now - self._last > FORGOTTEN_AFTER:
            self._clear()
        self._last = now
        for key in keys:
            if key == "#" and self._digits and not self._is_spoilt:
                yield self._digits
            if key == LOST:
                self._is_spoilt = True
            elif key == "\b":
                self._digits = self._digits[:-1]
            elif key in "#*":
                self._clear()
            elif key in "0123456789":
                self._digits = (self._digits + key)[:LONGEST]

    def _clear(self) -> None:
        self._digits, self._is_spoilt = "", False
