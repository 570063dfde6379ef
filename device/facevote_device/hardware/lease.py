"""Standing open at the lock: a few seconds on its own timer, which must be renewed."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from facevote_access.events import Event
from facevote_device.hardware.alarms import DoorAlarms
from facevote_device.hardware.fittings import Fittings
from facevote_device.hardware.locks.watchdog import LockWatchdog
from facevote_device.settings import schema
from facevote_device.system.clock import Clock

LEASE = 5.0  # seconds; the main thread may wait for a frame, and 2 s for the log
RENEW_AFTER = 0.5  # seconds
REWIRED = Event("locked", "stopping", "the lock's settings have changed")


class Lease:
    """Any thread may call it. `driving` keeps threads apart, and takes a pin's failure."""

    def __init__(
        self,
        parts: Fittings,
        alarms: DoorAlarms,
        clock: Clock,
        driving: Callable[[], AbstractContextManager[None]],
        stopping: threading.Event,
        watchdog: LockWatchdog | None,
    ) -> None:
        self._parts, self._alarms, self._clock = parts, alarms, clock
        self._driving, self._stopping, self._watchdog = driving, stopping, watchdog
        self._settings: schema.Lock | None = None

    @property
    def is_held(self) -> bool:
        return self._parts.timed_lock.lease_ends_at is not None

    @property
    def has_lost_watchdog(self) -> bool:
        return self._watchdog is not None and self._watchdog.has_died

    def take(self, may_open: Callable[[], bool], opened: Callable[[], None]) -> bool:
        """Begin a lease, and say whether the lock confirmed it.

        `may_open` is asked at the last moment, and `opened` is called before anything can end the
        lease. Neither may wait.
        """
        with self._driving():
            now = self._clock.seconds()
            if self._stopping.is_set() or not may_open():
                return False
            if self._watchdog and self._settings and not self._watchdog.start(self._settings):
                return False
            if self._parts.timed_lock.lease(LEASE, now):
                self._alarms.excuse(now)
                opened()
                return True
        return False

    def renew(self, objection: Callable[[], Event | None]) -> None:
        """Extend the lease, or end it with the event that `objection` gives, which may not wait.

        A lease that has ended stays so. A timed unlock runs out, except at Lock now.
        """
        with self._driving():
            timed, now = self._parts.timed_lock, self._clock.seconds()
            if (ends_at := timed.lease_ends_at) is None:
                return
            if (end := objection()) and end.code == "lock-now":
                self.shut(end)
            elif end:
                timed.end_lease(end, now)
            elif now >= ends_at or timed.lock.state != "unlocked":
                timed.tick(now)
            elif ends_at - now <= LEASE - RENEW_AFTER:
                timed.lease(LEASE, now)

    def tick(self, now: float) -> None:
        """Rest the alarms during a lease, and feed the watchdog until the lock has shut."""
        with self._driving():
            if self.is_held:
                self._alarms.excuse(now)
            if self._watchdog and self._parts.timed_lock.is_unlocked:
                self._watchdog.feed()
            elif self._watchdog:
                self._watchdog.stop()

    def shut(self, why: Event) -> bool:
        """End the lease and any timed unlock. Say whether there was one to report `why` for."""
        was_open = False
        with self._driving():
            timed = self._parts.timed_lock
            if was_open := timed.is_timing:
                self._alarms.stop_expecting(self._clock.seconds())
            timed.end(why)
        return was_open

    def change(self, settings: schema.Settings) -> None:
        """Shut a lock that is about to be replaced, while `relock` still knows its pin."""
        with self._driving():
            if settings.lock != self._settings:
                self.shut(REWIRED)
                self.tick(self._clock.seconds())
            self._settings = settings.lock
