"""The relay, the inputs and the indicator, on gpiozero's pins."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from facevote_device.settings.schema import Level, Lock
from facevote_models.errors import FacevoteError

Pins = Callable[[int], Any]  # gpiozero's pin for a BCM number


@contextmanager
def _claiming(pins: Pins, number: int) -> Iterator[Any]:
    try:
        yield pins(number)
    except Exception as error:  # lgpio's errors have no narrower common class
        raise FacevoteError(
            f"cannot use GPIO {number}: {error}. A Pi needs python3-lgpio, the gpio group and no "
            "other program on the pin; elsewhere, set GPIOZERO_PIN_FACTORY=mock."
        ) from None


class Output:
    """Starts off. It is never closed: that would leave the pin floating, not off."""

    def __init__(self, pins: Pins, number: int, on: Level) -> None:
        self._on_level = on == "high"
        with _claiming(pins, number) as self._pin:
            self._pin.output_with_state(not self._on_level)

    def set(self, is_on: bool) -> None:
        self._pin.state = is_on == self._on_level


class Input:
    """Pulled to its idle level. A change counts once two reads in a row agree."""

    def __init__(self, pins: Pins, number: int, active: Level) -> None:
        self._active_level = active == "high"
        with _claiming(pins, number) as self._pin:
            self._pin.input_with_pull("down" if self._active_level else "up")
        self.is_active = self._last = self._read()

    def poll(self) -> bool:
        """Whether `is_active` has changed."""
        before, self._last = self._last, self._read()
        changed = before == self._last != self.is_active
        self.is_active = self._last if changed else self.is_active
        return changed

    def _read(self) -> bool:
        return bool(self._pin.state) == self._active_level


class Relay:
    """Opens only for a time, and shuts on a timer of its own that waits for nothing else."""

    def __init__(self, pins: Pins, lock: Lock) -> None:
        self._output = Output(pins, lock.pin, lock.unlocks_on)
        self._guard = threading.RLock()
        self._timer: threading.Timer | None = None

    def open_for(self, seconds: float) -> None:
        with self._guard:
            # The new timer runs before the old one stops, so no moment is without one.
            timer = threading.Timer(seconds, self._expire)
            timer.daemon = True  # a pin that fails must not keep the process from its relock
            timer.start()
            earlier, self._timer = self._timer, timer
            if earlier:
                earlier.cancel()
            self._output.set(True)

    def shut(self) -> None:
        with self._guard:
            self._output.set(False)
            if self._timer:
                self._timer.cancel()
            self._timer = None

    def _expire(self) -> None:
        with self._guard:
            if threading.current_thread() is self._timer:
                with suppress(Exception):  # the driver shuts it too, and reports a failure
                    self.shut()
