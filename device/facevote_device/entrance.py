"""All that a camera, a reader or an integration may ask of its door."""

from typing import Protocol

from facevote_access.credentials import Credential
from facevote_access.events import Code, Event
from facevote_access.keys import KeyKind
from facevote_access.signs import Shown


class Entrance(Protocol):
    def present(self, credential: Credential) -> bool:
        """Ask to come in, and say whether the door unlocked. It may wait for the log."""

    def would_count(self, credential: Credential) -> bool:
        """Say whether it would unlock the door now, or be one of two factors. Nothing is done."""

    def offer(self, kind: KeyKind, text: str, bits: int | None = None) -> None:
        """Present what was typed or read. `bits` is a card's length, if its reader tells that."""

    def refuse_pin(self, text: str, refusal: Event) -> None:
        """Refuse a PIN, whoever's it is. It is no guess, but a duress PIN raises its alarm."""

    def ask_for_turn(self, is_wanted: bool) -> None:
        """Begin or stop telling the visitor to turn their head. It never waits."""

    def is_asking_for_turn(self) -> bool:
        """Say whether the visitor is being told to turn their head."""

    def sign(self) -> Shown | None:
        """Return what a light at the door should show just now."""

    def conditions(self) -> frozenset[Code]:
        """Return the faults, alarms and lock-down that stand."""

    def is_unlocked(self) -> bool:
        """Say whether the lock was opened, and has not confirmed since that it is locked."""

    def is_open(self) -> bool | None:
        """Say whether the door stands open. It is None if no contact says."""

    def relock(self) -> None:
        """End an unlock early."""

    def report(self, event: Event) -> None:
        """Log and announce an event. It never waits."""
