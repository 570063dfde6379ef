"""A door that is forced or held open. A pure state machine: inputs and time in, events out."""

from facevote_access.events import Code, Event
from facevote_device.settings.schema import Contact

GRACE = 1.0  # seconds after relocking in which an opening is not forced: latches and contacts lag
REASONS: dict[Code, str] = {"forced-open": "forced open", "held-open": "held open"}


class DoorAlarms:
    """An alarm stands until the door is seen closed, or its contact leaves the settings."""

    def __init__(self) -> None:
        self.standing: frozenset[Code] = frozenset()
        self.is_open: bool | None = None  # None until the contact is first read
        self._contact: Contact | None = None
        self._opened_at = 0.0
        self._expected_until = float("-inf")

    def use(self, contact: Contact | None) -> None:
        old, self._contact = self._contact, contact
        if contact is None:
            self.standing, self.is_open = frozenset(), None
        elif old is None or (old.pin, old.closed) != (contact.pin, contact.closed):
            self.is_open = None  # so that the new contact's first reading is no break-in

    def expect_opening(self, until: float) -> None:
        self._expected_until = until + GRACE

    def stop_expecting(self, now: float) -> None:
        self._expected_until = min(self._expected_until, now + GRACE)

    def excuse(self, now: float) -> None:
        """Take note that the door is meant to stand open. The time that it is held starts anew."""
        self._opened_at, self._expected_until = now, max(self._expected_until, now + GRACE)
        self.standing -= {"held-open"}  # so that it is raised again if the door is left open

    def see(self, is_open: bool, now: float) -> list[Event]:
        """Take in a reading of the contact."""
        was_open, self.is_open = self.is_open, is_open
        if is_open == was_open:
            return []
        if not is_open:
            self.standing = frozenset()
            return [Event("closed", "contact", "door contact")]
        self._opened_at = now
        events = [Event("opened", "contact", "door contact")]
        if was_open is not None and now > self._expected_until:
            events += self._raise("forced-open")
        return events

    def tick(self, now: float) -> list[Event]:
        contact = self._contact
        if contact and self.is_open and now - self._opened_at >= contact.held_open_seconds:
            return self._raise("held-open")
        return []

    def _raise(self, code: Code) -> list[Event]:
        if code in self.standing:
            return []
        self.standing |= {code}
        return [Event("alarm", code, REASONS[code])]
