"""One reader, on a thread of its own, opened again and again for as long as it fails."""

import threading
import time
from contextlib import closing
from typing import Protocol

from facevote_access.events import Event
from facevote_access.keys import KeyKind, card_number
from facevote_access.signs import Shown
from facevote_device.entrance import Entrance
from facevote_device.hardware.readers.condition import Condition
from facevote_device.hardware.readers.keyboard import Keyboard
from facevote_device.hardware.readers.readings import Card, Reading, Typing
from facevote_device.settings.schema import Reader
from facevote_models.errors import FacevoteError

RETRY = 1.0  # seconds
LATE = 3.0  # seconds that the door was held up for; whoever typed meanwhile may have left


class Device(Protocol):
    def read(self) -> list[Reading]:
        """Within a moment: a card's number, or keys that were pressed. Raises if it is lost."""

    def show(self, shown: Shown | None) -> None:
        """Called when the door's sign changes."""

    def close(self) -> None: ...


def open_device(settings: Reader, condition: Condition) -> Device:
    if settings.kind == "osdp":
        from facevote_device.hardware.readers.osdp import OsdpReader  # most doors have none

        return OsdpReader(settings, condition)
    return Keyboard(settings.device, is_keypad=settings.kind == "keypad")


def explain(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "it is unplugged, or its device is misnamed"
    return getattr(error, "strerror", None) or str(error)


class RunningReader:
    def __init__(self, name: str, settings: Reader, door: Entrance) -> None:
        self._name, self.settings, self._door = name, settings, door
        self.fault: str | None = None
        self.condition = Condition(name, door.report)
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
                with closing(open_device(self.settings, self.condition)) as device:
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
            for reading in given:
                if isinstance(reading, Card):
                    self._take_card(reading)
                else:
                    for key in reading.pressed:
                        self._take_key(key, typing, read_at)
            if (sign := self._door.sign()) != shown:
                shown = sign
                device.show(shown)

    def _take_key(self, key: str, typing: Typing, now: float) -> None:
        """The bell key is kept from the PIN, unless it is one that the PIN needs to end."""
        if key == self.settings.bell_key and not (key in "#*" and typing.is_under_way(now)):
            self._door.ring("bell-key")
            return
        for pin in typing.press(key, now):
            self._offer("pin", pin)

    def _take_card(self, card: Card) -> None:
        try:
            number = card_number(card.text)
        except FacevoteError:
            return  # it is noise, and no card
        self._offer("card", number, card.bits)

    def _offer(self, kind: KeyKind, text: str, bits: int | None = None) -> None:
        """Whoever has opened a reader can feed it any number, so its keys are all refused."""
        tamper = self.condition.tamper
        if not tamper or self.settings.works_when_open:
            self._door.offer(kind, text, bits, self.settings.way_out)
        elif kind == "pin":
            self._door.refuse_pin(text, Event("denied", "tamper", tamper))
        else:
            self._door.report(Event("denied", "tamper", tamper))

    def _note(self, fault: str | None) -> None:
        if fault and not self.fault:
            self._door.report(Event("fault", "reader", fault))
        elif self.fault and not fault:
            self._door.report(Event("recovered", "reader", f'the reader "{self._name}"'))
        self.fault = fault
