"""What a door must not forget in a restart: wrong PINs, spent passes, and that its clock was right.

A replay reads all this, and changes none of it.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from facevote_access.guessing import ANYONE, FREE, Guesses
from facevote_access.protocol import ShownCard
from facevote_device.settings.schema import SettingsError
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError

Value = TypeVar("Value")

GUESSES, USED, AGREED, CARD = "guesses.json", "used.json", "agreed.json", "card.json"
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
SYNCHRONISED = Path("/run/systemd/timesync/synchronized")
CLOSE_ENOUGH = 60.0  # seconds between two clocks
MAX_USED = 10_000


class Remembered:
    """Its caller keeps threads apart. A write that fails raises."""

    def __init__(self, state: DoorState, now: float, is_replay: bool) -> None:
        self._state, self._is_replay = state, is_replay
        self.guesses = Guesses(recall(state, GUESSES, dict[str, float], {}, {ANYONE: FREE}), now)
        self._has_file = (state.folder / GUESSES).exists()
        # If it is damaged, any pass may be spent.
        self.used: list[str] | None = recall(state, USED, list[str], [], None)
        self.card: ShownCard | None = None

    def tick(self, now: float) -> None:
        """The owner clears a pause by deleting its file."""
        if self._has_file and not (self._state.folder / GUESSES).exists():
            self._has_file = False
            self.guesses.forgive()
        self.guesses.pay(now)
        if self._has_file and not (self.guesses.debts or self._is_replay):
            self._has_file = False
            self._state.remove(GUESSES)

    def keep_guesses(self) -> None:
        self._write(GUESSES, self.guesses.debts)
        self._has_file = not self._is_replay

    def has_spent(self, id: str) -> bool:
        return self.used is None or id in self.used

    def spend(self, id: str, is_spent: bool = True) -> None:
        used = [*(each for each in self.used or () if each != id), *[id] * is_spent][-MAX_USED:]
        self._write(USED, used)
        self.used = used

    def show_card(self, card: ShownCard) -> None:
        self.card = card
        self._write(CARD, card)

    def has_true_clock(self) -> bool:
        boot, offset = recall(self._state, AGREED, tuple[str, float], ("", 0), ("", 0))
        return SYNCHRONISED.exists() or (boot == _boot() and abs(offset - _offset()) < CLOSE_ENOUGH)

    def _write(self, name: str, value: object) -> None:
        if not self._is_replay:
            self._state.write(name, msgspec.json.encode(value))


def recall(state: DoorState, name: str, kind: Any, if_missing: Value, if_damaged: Value) -> Value:
    try:
        return (
            if_missing
            if (data := state.read(name)) is None
            else msgspec.json.decode(data, type=kind)
        )
    except (SettingsError, msgspec.DecodeError):
        return if_damaged


def compare_clocks(state: DoorState, consoles: float) -> None:
    """An agreement lasts until the next boot, a jump of the clock, or a disagreement."""
    with suppress(OSError, FacevoteError):
        if abs(consoles - time.time()) > CLOSE_ENOUGH:
            state.remove(AGREED)
            return
        boot, offset = recall(state, AGREED, tuple[str, float], ("", 0), ("", 0))
        if boot != _boot() or abs(offset - _offset()) > CLOSE_ENOUGH / 2:
            state.write(AGREED, msgspec.json.encode((_boot(), _offset())))


def _boot() -> str:
    return BOOT_ID.read_text() if BOOT_ID.exists() else "unknown"


def _offset() -> float:
    return time.time() - time.monotonic()
