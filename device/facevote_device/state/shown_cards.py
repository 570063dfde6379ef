"""The cards that a door has just read. They reach its disk only while a command waits for one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from facevote_access.protocol import ShownCard
from facevote_device.state.folder import CARD, DoorState

WANTED = "card-wanted"  # is there while a command waits
KEPT_FOR = 120.0  # seconds


class ShownCards:
    """The running door's side. Its caller keeps threads apart."""

    def __init__(self, state: DoorState, is_replay: bool) -> None:
        self._state, self._is_replay = state, is_replay
        self.known: ShownCard | None = None
        self.unknown: ShownCard | None = None
        self._known_at = self._unknown_at = 0.0

    def add(self, card: ShownCard, is_known: bool, now: float) -> None:
        if is_known:
            self.known, self._known_at = card, now
        else:
            self.unknown, self._unknown_at = card, now
        if not self._is_replay and (self._state.folder / WANTED).exists():
            self._state.remove(WANTED)  # a command that was killed is answered only once
            self._state.write(CARD, msgspec.json.encode(card))

    def forget_old(self, now: float) -> None:
        if now - self._known_at > KEPT_FOR:
            self.known = None
        if now - self._unknown_at > KEPT_FOR:
            self.unknown = None


@contextmanager
def watching_for_cards(state: DoorState, seconds: float) -> Iterator[Iterator[ShownCard]]:
    """Give a command each card that the running door reads, for so many seconds."""

    def ask() -> None:
        state.remove(CARD)
        state.write(WANTED, b"")

    def cards() -> Iterator[ShownCard]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if data := state.read(CARD):
                ask()
                yield msgspec.json.decode(data, type=ShownCard)
            time.sleep(0.1)

    ask()
    try:
        yield cards()
    finally:
        state.remove(WANTED)
        state.remove(CARD)
