"""The inputs at a door, such as the exit button and the contact."""

from facevote_device.hardware.pins import Input, Pins
from facevote_device.settings import schema


class Button:
    def __init__(self, pins: Pins, settings: schema.ExitButton | schema.Doorbell) -> None:
        self._input = Input(pins, settings.pin, settings.pressed)

    def was_pressed(self) -> bool:
        """Say whether a press has just begun, so that a stuck button counts only once."""
        has_changed = self._input.poll()
        return has_changed and self._input.is_active


class ExitButton(Button):
    def __init__(self, pins: Pins, settings: schema.ExitButton) -> None:
        super().__init__(pins, settings)
        self.unlocks = settings.unlocks


class Contact:
    def __init__(self, pins: Pins, settings: schema.Contact) -> None:
        self._input = Input(pins, settings.pin, settings.closed)

    def is_open(self) -> bool:
        self._input.poll()
        return not self._input.is_active


class FireInput:
    def __init__(self, pins: Pins, settings: schema.Fire) -> None:
        self._input = Input(pins, settings.pin, settings.active)

    def is_active(self) -> bool:
        self._input.poll()
        return self._input.is_active
