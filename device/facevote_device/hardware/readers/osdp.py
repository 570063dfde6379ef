"""An OSDP reader on a serial port. Nothing is taken from it outside the secure channel."""

import os
import select
import time
from collections.abc import Iterator
from contextlib import contextmanager

import osdp
import serial
from osdp import events

from facevote_access.keys import KeyKind
from facevote_access.signs import Shown
from facevote_device.hardware.readers.osdp_signs import ReaderSigns
from facevote_device.settings.schema import Reader
from facevote_models.errors import FacevoteError

TICK = 0.01  # seconds; libosdp's own loop would add up to 40 ms to each card
CONNECTS_WITHIN, DRAINED_AFTER = 2.5, 0.3  # seconds
KEYS = str.maketrans("\r\x7f", "#*")  # as the standard codes them
WIEGAND_BITS = (26, 34)  # formats with a parity bit at each end


class Port(osdp.Channel):
    """libosdp would swallow an error, so it is kept."""

    def __init__(self, settings: Reader) -> None:
        try:
            self.serial = serial.Serial(
                settings.device, settings.baud, timeout=0, write_timeout=1, exclusive=True
            )
        except serial.SerialException as error:
            if error.errno:
                raise OSError(error.errno, os.strerror(error.errno)) from None
            raise FacevoteError("it is no serial port") from None
        self.is_lost = False

    def read(self, max_bytes: int) -> bytes:
        with self._watched():
            return self.serial.read(max_bytes)
        return b""

    def write(self, buf: bytes) -> int:
        with self._watched():
            self.serial.write(buf)
        return len(buf)

    def flush(self) -> None:
        self.read(4096)

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self.is_lost = True


class OsdpReader:
    def __init__(self, settings: Reader, gives_key: bool = False) -> None:
        """With `gives_key`, a reader in install mode gets the key. A listener learns it."""
        self._port, self._address = Port(settings), settings.address
        flags = [] if gives_key else [osdp.LibFlag.EnforceSecure]
        key = bytes.fromhex(settings.key or "")
        info = osdp.PDInfo(self._address, self._port, key, flags=flags, baud_rate=settings.baud)
        self._panel = osdp.ControlPanel([info], osdp.LogLevel.Emergency)
        try:
            self._connect()
            _, displays = self._panel.check_capability(self._address, osdp.Capability.TextOutput)
        except BaseException:
            self.close()
            raise
        self._signs = ReaderSigns(has_display=displays > 0)

    def _connect(self) -> None:
        deadline = time.monotonic() + CONNECTS_WITHIN
        while not self._panel.is_sc_active(self._address):
            self._exchange()
            if time.monotonic() > deadline:
                raise FacevoteError("it does not answer: check its wires, address, baud and key")
        # A reader keeps what it read while nobody listened. That must not open the door now.
        quiet_at = time.monotonic() + DRAINED_AFTER
        while time.monotonic() < min(quiet_at, deadline + CONNECTS_WITHIN):
            if self._exchange():
                quiet_at = time.monotonic() + DRAINED_AFTER

    def _exchange(self) -> list[events.Event]:
        is_ready = select.select([self._port.serial], [], [], TICK)[0]
        self._panel.ctx.refresh()
        if is_ready:  # one call takes the reply in, and the next acts on it
            self._panel.ctx.refresh()
        if self._port.is_lost:
            raise FacevoteError("it is unplugged")
        return list(iter(lambda: self._panel.get_event(self._address, timeout=-1), None))

    def read(self) -> list[tuple[KeyKind, str]]:
        given: list[tuple[KeyKind, str]] = []
        for event in self._exchange():
            if isinstance(event, events.KeyPress):
                given.append(("pin", event.data.decode("latin-1").translate(KEYS)))
            elif isinstance(event, events.CardRead):
                given.append(("card", _number(event)))
        if not self._panel.is_sc_active(self._address):
            raise FacevoteError("it has stopped answering")
        return given

    def show(self, shown: Shown | None) -> None:
        for command in self._signs.change_to(shown):
            self._panel.submit_command(self._address, command)

    def close(self) -> None:
        self._port.serial.close()


def give_key(settings: Reader) -> None:
    """Give a reader in install mode its key, and prove that the door can then reach it."""
    for gives_key in (True, False):
        OsdpReader(settings, gives_key).close()


def _number(card: events.CardRead) -> str:
    """Return a card's number in decimal, as it is printed on most cards."""
    if card.bits is None:
        return card.data.decode("latin-1")
    value = int.from_bytes(card.data) >> (-card.bits % 8)
    if card.bits in WIEGAND_BITS:
        value = (value >> 1) % 2 ** (card.bits - 2)
    return str(value)
