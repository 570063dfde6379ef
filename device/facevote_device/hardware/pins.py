"""One output or one input, on a pin of gpiozero's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from facevote_device.settings.schema import Level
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
    """An output that starts off. It is never closed, since that would leave the pin floating."""

    def __init__(self, pins: Pins, number: int, on: Level) -> None:
        self._on_level = on == "high"
        with _claiming(pins, number) as self._pin:
            self._pin.output_with_state(not self._on_level)

    def set(self, is_on: bool) -> None:
        self._pin.state = is_on == self._on_level


class Input:
    """An input that is pulled to its idle level. A change counts once two reads in a row agree."""

    def __init__(self, pins: Pins, number: int, active: Level) -> None:
        self._active_level = active == "high"
        with _claiming(pins, number) as self._pin:
            self._pin.input_with_pull("down" if self._active_level else "up")
        self.is_active = self._last = self._read()

    def poll(self) -> bool:
        """Read the pin, and say whether `is_active` has changed."""
        before, self._last = self._last, self._read()
        if self._last != before or self._last == self.is_active:
            return False
        self.is_active = self._last
        return True

    def _read(self) -> bool:
        return bool(self._pin.state) == self._active_level
