"""All that a camera or an integration may ask of its door."""

from typing import Protocol

from facevote_device.access.credentials import Credential
from facevote_device.events import Event


class Entrance(Protocol):
    def present(self, credential: Credential) -> bool:
        """Whether the door unlocked for it. May wait for the log, up to its timeout."""

    def relock(self) -> None:
        """End an unlock early."""

    def report(self, event: Event) -> None:
        """Log and announce it. Never waits."""
