"""Timing each unlock and lease, and reporting only what the lock has confirmed."""

from facevote_access.events import Code, Event, Report
from facevote_device.hardware.locks.lock import Lock, LockState
from facevote_device.settings import schema

DEFAULTS = schema.Lock(pin=2, unlocks_on="high")  # the timing of a door with no lock
REASONS: dict[Code, str] = {
    "remote": "remote",
    "exit-button": "exit",
    "time-up": "time is up",
    "door-opened": "door opened",
    "stopping": "stopping or reloading",
    "locked-down": "the door is locked down",
}
LAPSED = Event("locked", "too-slow", "the door's program stalled, so the door stands open no more")


class TimedLock:
    """A lock, with its current unlock and lease. Its caller keeps threads apart.

    The lock is open while either lasts, and its own timer is always set to the later end.
    """

    def __init__(self, lock: Lock, settings: schema.Lock | None, report: Report) -> None:
        self.lock, self._report = lock, report
        self.seconds = (settings or DEFAULTS).seconds
        self.relocks_on_open = (settings or DEFAULTS).relock_on_open
        self.is_unlocked = False  # from an unlock until the lock confirms that it has locked
        self.lease_ends_at: float | None = None
        self._ends_at: float | None = None
        self._ended_by: Event | None = None  # while the lock has yet to confirm
        self._lease_ended_by: Event | None = None  # while an unlock outlasts the lease

    @property
    def is_timing(self) -> bool:
        return self._ends_at is not None or self.lease_ends_at is not None

    def unlock(self, now: float) -> LockState:
        """Tell the lock to open for the set time."""
        return self.lock.unlock(max(self.seconds, _left(self.lease_ends_at, now)))

    def begin(self, cause: Code, now: float) -> None:
        """Time an unlock that the lock has confirmed."""
        self._ends_at, self._ended_by = now + self.seconds, None
        if not self.is_unlocked:
            self.is_unlocked = True
            self._report(Event("unlocked", cause, REASONS.get(cause, "granted")))

    def lease(self, seconds: float, now: float) -> bool:
        """Keep the lock open for so long, and say whether it confirmed that at once."""
        if self.lock.unlock(max(seconds, _left(self._ends_at, now))) != "unlocked":
            self.end("time-up")
            return False
        self.lease_ends_at, self.is_unlocked = now + seconds, True
        self._ended_by = self._lease_ended_by = None
        return True

    def end(self, cause: Code | Event) -> None:
        """Tell the lock to lock, whatever it is thought to be doing."""
        self.lock.lock()
        if self.is_timing:
            if not isinstance(cause, Event):
                cause = self._lease_ended_by or Event("locked", cause, REASONS[cause])
            self._ended_by = cause
            self._ends_at = self.lease_ends_at = self._lease_ended_by = None
        self._confirm()

    def end_unlock(self, cause: Code, now: float) -> None:
        """End the unlock, and leave the lease to run."""
        if self._runs_on_until(self.lease_ends_at, now):
            self._ends_at = None
        else:
            self.end(cause if self.lease_ends_at is None else LAPSED)

    def end_lease(self, end: Event, now: float) -> None:
        """End the lease, and leave the unlock to run: someone may have pressed the exit button."""
        if self._runs_on_until(self._ends_at, now):
            self.lease_ends_at, self._lease_ended_by = None, end
        else:
            self.end(end)

    def tick(self, now: float) -> None:
        lease = self.lease_ends_at
        if lease is not None and (now >= lease or self.lock.state != "unlocked"):
            self.end_lease(LAPSED, now)
        if self._ends_at is not None and now >= self._ends_at:
            self.end_unlock("time-up", now)
        self._confirm()

    def _runs_on_until(self, end: float | None, now: float) -> bool:
        """Set the timer of a lock that is still open to this end, and say whether that was done."""
        left = _left(end, now)
        return left > 0 and self.lock.state == "unlocked" and self.lock.unlock(left) == "unlocked"

    def _confirm(self) -> None:
        event = self._ended_by
        if event and self.lock.state == "locked":
            self.is_unlocked, self._ended_by = False, None
            self._report(event)


def _left(end: float | None, now: float) -> float:
    return 0 if end is None else end - now
