"""The relay, the inputs and the indicator, on gpiozero's pins."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from facevote_device.config.settings import Level, Lock
from facevote_models.errors import FacevoteError


class PinError(FacevoteError):
    pass


@contextmanager
def _claiming(number: int) -> Iterator[Any]:
    try:
        yield pin_factory().pin(number)
    except Exception as error:  # lgpio's errors have no narrower common class
        raise PinError(
            f"cannot use GPIO {number}: {error}. A Pi needs python3-lgpio, the gpio group and no "
            "other program on the pin; elsewhere, set GPIOZERO_PIN_FACTORY=mock."
        ) from None


def are_mock() -> bool:
    return os.environ.get("GPIOZERO_PIN_FACTORY", "").lower() == "mock"


def pin_factory() -> Any:
    from gpiozero import Device

    if Device.pin_factory is None and "GPIOZERO_PIN_FACTORY" not in os.environ:
        return lgpio_factory()
    Device.ensure_pin_factory()
    return Device.pin_factory


@cache
def lgpio_factory() -> Any:
    os.environ.setdefault("LG_WD", tempfile.gettempdir())  # lgpio writes a pipe there on import
    import lgpio
    from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin

    class SteadyPin(LGPIOPin):  # type: ignore[misc]
        def output_with_state(self, state: bool) -> None:
            """gpiozero would drive it low first, which blips a relay that is active low."""
            lgpio.gpio_claim_output(self.factory._handle, self._number, int(state))

    factory = LGPIOFactory()
    factory.pin_class = SteadyPin
    return factory


class Output:
    """Starts off. It is never closed: that would leave the pin floating, not off."""

    def __init__(self, number: int, on: Level) -> None:
        self._on_level = on == "high"
        with _claiming(number) as self._pin:
            self._pin.output_with_state(not self._on_level)

    def set(self, is_on: bool) -> None:
        self._pin.state = is_on == self._on_level


class Input:
    """Pulled to its idle level. A change counts once two reads in a row agree."""

    def __init__(self, number: int, active: Level) -> None:
        self._active_level = active == "high"
        with _claiming(number) as self._pin:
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

    def __init__(self, lock: Lock) -> None:
        self._output = Output(lock.pin, lock.unlocks_on)
        self._guard = threading.RLock()
        self._timer: threading.Timer | None = None

    def open_for(self, seconds: float) -> None:
        with self._guard:
            # The new timer runs before the old one stops, so no moment is without one.
            timer = threading.Timer(seconds, self._expire)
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
                self.shut()
