"""One reader, on a thread of its own, opened again and again for as long as it fails."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Protocol

from facevote_access.events import Event
from facevote_access.keys import LONGEST, KeyKind, card_number
from facevote_access.signs import Shown
from facevote_device.entrance import Entrance
from facevote_device.hardware.readers.keyboard import Keyboard
from facevote_device.settings.schema import Reader
from facevote_models.errors import FacevoteError

RETRY = 1.0  # seconds
FORGOTTEN_AFTER = 5.0  # seconds between two keys of a PIN
LATE = 3.0  # seconds that the door was held up for; whoever typed meanwhile may have left


class Device(Protocol):
    def read(self) -> list[tuple[KeyKind, str]]:
        """Within a moment: a card's number, or keys that were pressed. Raises if it is lost."""

    def show(self, shown: Shown | None) -> None:
        """Called when the door's sign changes."""

    def close(self) -> None: ...


def open_device(settings: Reader) -> Device:
    if settings.kind == "osdp":
        from facevote_device.hardware.readers.osdp import OsdpReader  # most doors have none

        return OsdpReader(settings)
    return Keyboard(settings.device, is_keypad=settings.kind == "keypad")


def explain(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "it is unplugged, or its device is misnamed"
    return getattr(error, "strerror", None) or str(error)


class Typing:
    """A pure state machine: keys and time in, whole PINs out. # ends one, and * clears it."""

    def __init__(self) -> None:
        self._digits, self._last = "", 0.0

    def press(self, keys: str, now: float) -> Iterator[str]:
        if now - self._last > FORGOTTEN_AFTER:
            self._digits = ""
        self._last = now
        for key in keys:
            if key == "#" and self._digits:
                yield self._digits
            if key == "\b":
                self._digits = self._digits[:-1]
            elif key in "#*":
                self._digits = ""
            elif key in "0123456789":
                self._digits = (self._digits + key)[:LONGEST]


class RunningReader:
    def __init__(self, name: str, settings: Reader, door: Entrance) -> None:
        self._name, self.settings, self._door = name, settings, door
        self.fault: str | None = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="reader", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Tell the thread to end, without waiting for it."""
        self._closed.set()

    def close(self) -> None:
        self.stop()
        if self._thread.is_alive():
            self._thread.join(3)

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(open_device(self.settings)) as device:
                    self._note(None)
                    self._serve(device)
            except Exception as error:  # were this thread to die, the reader would stay dead
                self._note(f'the reader "{self._name}": {explain(error)}')
                self._closed.wait(RETRY)

    def _serve(self, device: Device) -> None:
        typing, read_at = Typing(), time.monotonic()
        shown: Shown | None = None
        while not self._closed.is_set():
            given = device.read()
            before, read_at = read_at, time.monotonic()
            if read_at - before > LATE:
                raise FacevoteError("the door was held up, so what it had read was dropped")
            for kind, text in given:
                if kind == "pin":
                    for pin in typing.press(text, read_at):
                        self._door.offer("pin", pin)
                else:
                    with suppress(FacevoteError):  # noise, and no card
                        self._door.offer("card", card_number(text))
            if (sign := self._door.sign()) != shown:
                shown = sign
                device.show(shown)

    def _note(self, fault: str | None) -> None:
        if fault and not self.fault:
            self._door.report(Event("fault", "reader", fault))
        elif self.fault and not fault:
            self._door.report(Event("recovered", "reader", f'the reader "{self._name}"'))
        self.fault = fault
