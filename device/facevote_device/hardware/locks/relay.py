"""A lock that a relay on one pin drives."""

import threading
from contextlib import suppress

from facevote_device.hardware.locks.lock import LockState
from facevote_device.hardware.pins import Output, Pins
from facevote_device.settings import schema


class Relay:
    """A `Lock` that shuts on a timer of its own, which waits for nothing else.

    A relay cannot sense its bolt, so its state is confirmed once the pin has taken the level.
    """

    def __init__(self, pins: Pins, settings: schema.Lock) -> None:
        self._output = Output(pins, settings.pin, settings.unlocks_on)
        self.state: LockState = "locked"
        self._guard = threading.RLock()
        self._timer: threading.Timer | None = None

    def unlock(self, seconds: float) -> LockState:
        with self._guard:
            # The new timer runs before the old one stops, so no moment is without one.
            timer = threading.Timer(seconds, self._expire)
            timer.daemon = True  # a pin that fails must not keep the process from its relock
            timer.start()
            earlier, self._timer = self._timer, timer
            if earlier:
                earlier.cancel()
            return self._drive("unlocked")

    def lock(self) -> LockState:
        with self._guard:
            state = self._drive("locked")
            if self._timer:
                self._timer.cancel()
            self._timer = None
            return state

    def wait(self) -> LockState:
        return self.state

    def _drive(self, state: LockState) -> LockState:
        try:
            self._output.set(state == "unlocked")
        except Exception:
            self.state = "unknown"
            raise
        self.state = state
        return state

    def _expire(self) -> None:
        with self._guard:
            if threading.current_thread() is self._timer:
                with suppress(Exception):  # the doorway locks it too, and reports a failure
                    self.lock()
