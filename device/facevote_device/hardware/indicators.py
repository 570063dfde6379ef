"""The door's lights: the indicator that signals to a visitor, and the lamp that lights them."""

import time

from facevote_access import signs
from facevote_device.hardware.pins import Output, Pins
from facevote_device.settings import schema

ALARM_FLASH = 0.25  # seconds


class Indicator:
    def __init__(self, pins: Pins, settings: schema.Indicator) -> None:
        self._output = Output(pins, settings.pin, settings.on)

    def show(self, sign: signs.Shown | None, is_unlocked: bool, has_alarm: bool) -> None:
        if has_alarm:
            self._output.set(int(time.monotonic() / ALARM_FLASH) % 2 == 0)
        else:
            self._output.set(signs.is_lit(sign, is_unlocked))

    def close(self) -> None:
        self._output.set(False)


class Lamp:
    def __init__(self, pins: Pins, settings: schema.Lamp) -> None:
        self._output = Output(pins, settings.pin, settings.on)
        self.is_lit = False

    def switch(self, is_lit: bool) -> None:
        self.is_lit = is_lit
        self._output.set(is_lit)

    def close(self) -> None:
        self.switch(False)
