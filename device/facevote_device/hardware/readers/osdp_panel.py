"""The door's end of an OSDP line: a serial port, and libosdp's control panel on it."""

import os
import select
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import osdp
import serial
from osdp import commands, events

from facevote_device.settings.schema import Reader
from facevote_models.errors import FacevoteError

TICK = 0.01  # seconds; libosdp's own loop would add up to 40 ms to each card
SETTLED_AFTER = 0.3  # seconds of silence; the standard gives a reader 0.2 to begin its reply
ANSWERS_WITHIN = 2.0  # seconds; libosdp repeats a command about once a second
CONNECTS_WITHIN = 6.0  # seconds, for the slowest reader on the slowest line
LOST_AFTER = 3  # commands in a row with no answer
PUBLIC_KEYS = (bytes(16), bytes(range(0x30, 0x40)))  # the second is that of install mode


class NoAnswer(FacevoteError):
    """No secure session could be begun."""


class Line(osdp.Channel):
    """What libosdp reads and writes. It would swallow an error, so that is kept."""

    port: serial.Serial

    def __init__(self) -> None:
        self.is_lost, self.heard_at = False, 0.0
        self.answered, self.unanswered = 0, 0  # commands: in all, and since the last answer

    def use(self, port: serial.Serial) -> None:
        self.port, self.is_lost = port, False
        self.heard_at, self.unanswered = time.monotonic(), 0

    def wait(self) -> bool:
        """Wait a moment for bytes, and say whether any have come."""
        if self.is_lost:
            raise FacevoteError("it is unplugged")
        return bool(select.select([self.port], [], [], TICK)[0])

    def read(self, max_bytes: int) -> bytes:
        data = b""
        with self._watched():
            data = self.port.read(max_bytes)
        if data:
            if self.unanswered:
                self.answered += 1
            self.heard_at, self.unanswered = time.monotonic(), 0
        return data

    def write(self, buf: bytes) -> int:
        self.unanswered += 1
        with self._watched():
            self.port.write(buf)
        return len(buf)

    def flush(self) -> None:
        self.read(4096)

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self.is_lost = True


class Panel:
    """One secure session with a reader. Making it waits until the session stands."""

    def __init__(self, settings: Reader, gives_key: bool = False) -> None:
        """With `gives_key`, a reader in install mode gets the key. A listener learns it."""
        self._address = settings.address
        self._line, self._library = _library_panel(settings, gives_key)
        self._port = _open_port(settings)  # its lock also keeps two sessions off one panel
        try:
            self._line.use(self._port)
            self._connect()
        except BaseException:
            self.close()
            raise

    @property
    def answered(self) -> int:
        """A count that rises with each command or poll that the reader answers."""
        return self._line.answered

    def count_of(self, capability: osdp.Capability) -> int:
        return self._library.check_capability(self._address, capability)[1]

    def send(self, command: commands.Command) -> None:
        self._library.submit_command(self._address, command)

    def exchange(self) -> list[events.Event]:
        """Talk for a moment, and return what the reader told. Raise if the session has ended."""
        if not self._is_secure() or self._line.unanswered >= LOST_AFTER:
            raise FacevoteError("it has stopped answering")
        return self._refresh()

    def close(self) -> None:
        self._port.close()

    def _connect(self) -> None:
        library, address = self._library, self._address
        deadline = time.monotonic() + CONNECTS_WITHIN
        self._settle(deadline)
        # After one bad exchange, libosdp would rest for five minutes. This makes it start again.
        library.flush_commands(address)
        library.disable_pd(address)
        self._refresh_until(lambda: not library.is_pd_enabled(address), deadline)
        library.enable_pd(address)
        self._refresh_until(self._is_secure, deadline)

    def _settle(self, deadline: float) -> None:
        """Let a reply to the last session pass, since it would be taken for one to this."""
        while time.monotonic() < min(self._line.heard_at + SETTLED_AFTER, deadline):
            if self._line.wait():
                self._line.flush()

    def _refresh_until(self, is_done: Callable[[], bool], deadline: float) -> None:
        while not is_done():
            self._refresh()
            if time.monotonic() > min(self._line.heard_at + ANSWERS_WITHIN, deadline):
                raise NoAnswer("it does not answer: check its wires, address, baud and key")

    def _is_secure(self) -> bool:
        """Install mode has a secure channel too, but only a reader with its key is online."""
        return self._library.is_online(self._address) and self._library.is_sc_active(self._address)

    def _refresh(self) -> list[events.Event]:
        is_ready = self._line.wait()
        self._library.ctx.refresh()
        if is_ready:  # one call takes the reply in, and the next acts on it
            self._library.ctx.refresh()
        return list(iter(lambda: self._library.get_event(self._address, timeout=-1), None))


@cache
def _library_panel(settings: Reader, gives_key: bool) -> tuple[Line, osdp.ControlPanel]:
    """Return a reader's one panel. libosdp never frees all of one, even after `teardown`."""
    line, key = Line(), bytes.fromhex(settings.key or "")
    if key in PUBLIC_KEYS:
        raise FacevoteError("its key is one that everyone knows: use `openssl rand -hex 16`")
    flags = [] if gives_key else [osdp.LibFlag.EnforceSecure]
    info = osdp.PDInfo(settings.address, line, key, flags=flags, baud_rate=settings.baud)
    return line, osdp.ControlPanel([info], osdp.LogLevel.Emergency)


def _open_port(settings: Reader) -> serial.Serial:
    try:
        return serial.Serial(
            settings.device, settings.baud, timeout=0, write_timeout=1, exclusive=True
        )
    except serial.SerialException as error:
        if error.errno:
            raise OSError(error.errno, os.strerror(error.errno)) from None
        raise FacevoteError("it is no serial port") from None
