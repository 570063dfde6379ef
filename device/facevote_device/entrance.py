"""All that a camera, a reader or an integration may ask of its door."""

from typing import Protocol

from facevote_access.credentials import Credential
from facevote_access.events import Code, Event
from facevote_access.keys import KeyKind
from facevote_access.signs import Shown


class Entrance(Protocol):
    def present(self, credential: Credential) -> bool:
        """Whether the door unlocked for it. May wait for the log, up to its timeout."""

    def would_count(self, credential: Credential) -> bool:
        """Whether it would unlock the door now, or be one of two factors. Nothing is done."""

    def offer(self, kind: KeyKind, text: str) -> None:
        """Present what was typed or read."""

    def ask_for_turn(self, is_wanted: bool) -> None:
        """Begin or stop telling the visitor to turn their head. Never waits."""

    def is_asking_for_turn(self) -> bool:
        """Whether the visitor is being told to turn their head."""

    def sign(self) -> Shown | None:
        """What a light at the door should show just now."""

    def conditions(self) -> frozenset[Code]:
        """The faults, alarms and lock-down that stand."""

    def relock(self) -> None:
        """End an unlock early."""

    def report(self, event: Event) -> None:
        """Log and announce it. Never waits."""
