"""The lock's timing and the door's alarms. A pure state machine: inputs and time in, events out."""

from facevote_access.events import Code, Event
from facevote_device.settings.schema import Contact, Lock, Settings

NO_LOCK, NO_CONTACT = Lock(pin=2, unlocks_on="high"), Contact(pin=2)  # for their default timing
GRACE = 1.0  # seconds after relocking in which an opening is not forced: latches and contacts lag
REASONS: dict[Code, str] = {
    "remote": "remote",
    "exit-button": "exit",
    "time-up": "time is up",
    "door-opened": "door opened",
    "stopping": "stopping or reloading",
    "forced-open": "forced open",
    "held-open": "held open",
}


class LockState:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.unlocked_until: float | None = None
        self.alarms: set[Code] = set()
        self.is_open: bool | None = None  # None until the contact is first read
        self._opened_at = 0.0
        self._expected_until = float("-inf")

    @property
    def _lock(self) -> Lock:
        return self.settings.lock or NO_LOCK

    def expect_opening(self, now: float) -> None:
        self._expected_until = now + self._lock.seconds + GRACE

    def unlock(self, cause: Code, now: float) -> list[Event]:
        events = self.tick(now)
        if self.unlocked_until is None:
            events.append(Event("unlocked", cause, REASONS.get(cause, "granted")))
        self.unlocked_until = now + self._lock.seconds
        self.expect_opening(now)
        return events

    def lock(self, cause: Code, now: float) -> list[Event]:
        if self.unlocked_until is None:
            return []
        self._expected_until = min(self._expected_until, now + GRACE)
        self.unlocked_until = None
        return [Event("locked", cause, REASONS[cause])]

    def contact(self, is_open: bool, now: float) -> list[Event]:
        was_open, self.is_open = self.is_open, is_open
        if is_open == was_open:
            return []
        if not is_open:
            self.alarms.clear()
            return [Event("closed", "contact", "door contact")]
        self._opened_at = now
        events = [Event("opened", "contact", "door contact")]
        if was_open is not None and now > self._expected_until:
            events += self._alarm("forced-open")
        return events + (self.lock("door-opened", now) if self._lock.relock_on_open else [])

    def tick(self, now: float) -> list[Event]:
        events = []
        if self.unlocked_until is not None and now >= self.unlocked_until:
            events += self.lock("time-up", now)
        limit = (self.settings.contact or NO_CONTACT).held_open_seconds
        if self.is_open and now - self._opened_at >= limit:
            events += self._alarm("held-open")
        return events

    def _alarm(self, code: Code) -> list[Event]:
        is_new = code not in self.alarms
        self.alarms.add(code)
        return [Event("alarm", code, REASONS[code])] if is_new else []
