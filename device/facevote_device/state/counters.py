"""What a door must not forget in a restart: wrong PINs and spent passes.

A replay reads all this, and changes none of it.
"""

from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from facevote_access.guessing import ANYONE, FREE, Guesses
from facevote_device.settings.schema import SettingsError
from facevote_device.state.folder import DoorState
from facevote_device.state.shown_cards import ShownCards

Value = TypeVar("Value")

GUESSES, USED = "guesses.json", "used.json"
MAX_USED = 10_000


class Remembered:
    """Its caller keeps threads apart. A write that fails raises."""

    def __init__(self, state: DoorState, now: float, is_replay: bool) -> None:
        self._state, self._is_replay = state, is_replay
        self.guesses = Guesses(recall(state, GUESSES, dict[str, float], {}, {ANYONE: FREE}), now)
        self._has_file = (state.folder / GUESSES).exists()
        # If it is damaged, any pass may be spent.
        self.used: list[str] | None = recall(state, USED, list[str], [], None)
        self.cards = ShownCards(state, is_replay)
        if not is_replay:
            with suppress(OSError, SettingsError):  # the rules' reader reports a damaged state
                state.forget_card_digits()

    def tick(self, now: float) -> None:
        """The owner clears a pause by deleting its file."""
        self.cards.forget_old(now)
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
        used = [each for each in self.used or () if each != id]
        if is_spent:
            used = [*used, id][-MAX_USED:]
        self._write(USED, used)
        self.used = used

    def _write(self, name: str, value: object) -> None:
        if not self._is_replay:
            self._state.write(name, msgspec.json.encode(value))


def recall(state: DoorState, name: str, kind: Any, if_missing: Value, if_damaged: Value) -> Value:
    try:
        data = state.read(name)
        return if_missing if data is None else msgspec.json.decode(data, type=kind)
    except (SettingsError, msgspec.DecodeError):
        return if_damaged
