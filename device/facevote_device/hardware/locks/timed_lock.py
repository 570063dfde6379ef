"""Timing each unlock, and reporting only what the lock has confirmed."""

from facevote_access.events import Code, Event, Report
from facevote_device.hardware.locks.lock import Lock
from facevote_device.settings import schema

DEFAULTS = schema.Lock(pin=2, unlocks_on="high")  # the timing of a door with no lock
REASONS: dict[Code, str] = {
    "remote": "remote",
    "exit-button": "exit",
    "time-up": "time is up",
    "door-opened": "door opened",
    "stopping": "stopping or reloading",
}


class TimedLock:
    """A lock, with its current unlock. Its caller keeps threads apart."""

    def __init__(self, lock: Lock, settings: schema.Lock | None, report: Report) -> None:
        self.lock, self._report = lock, report
        self.seconds = (settings or DEFAULTS).seconds
        self.relocks_on_open = (settings or DEFAULTS).relock_on_open
        self.is_unlocked = False  # from an unlock until the lock confirms that it has locked
        self._ends_at: float | None = None
        self._ended_by: Code | None = None  # while the lock has yet to confirm

    @property
    def is_timing(self) -> bool:
        return self._ends_at is not None

    def begin(self, cause: Code, now: float) -> None:
        """Time an unlock that the lock has confirmed."""
        self._ends_at, self._ended_by = now + self.seconds, None
        if not self.is_unlocked:
            self.is_unlocked = True
            self._report(Event("unlocked", cause, REASONS.get(cause, "granted")))

    def end(self, cause: Code) -> None:
        """Tell the lock to lock, whatever it is thought to be doing."""
        self.lock.lock()
        if self._ends_at is not None:
            self._ends_at, self._ended_by = None, cause
        self._confirm()

    def tick(self, now: float) -> None:
        if self._ends_at is not None and now >= self._ends_at:
            self.end("time-up")
        self._confirm()

    def _confirm(self) -> None:
        cause = self._ended_by
        if cause and self.lock.state == "locked":
            self.is_unlocked, self._ended_by = False, None
            self._report(Event("locked", cause, REASONS[cause]))
