"""Virtual readers: a keyboard on a pipe, and libosdp's own peripheral on a pseudo-terminal."""

import os
import pty
import struct
import threading
import tty
from contextlib import suppress

import osdp
from osdp import commands, events

KEY = "00112233445566778899aabbccddeeff"
# Linux's codes, as a number pad and as a keyboard's top row send them.
PAD = dict(zip("0123456789#*<", (82, 79, 80, 81, 75, 76, 77, 71, 72, 73, 96, 55, 14)))
ROW = dict(zip("1234567890ABCDEF#", (*range(2, 12), 30, 48, 46, 32, 18, 33, 28)))


class Keyboard:
    def __init__(self, path, kind):
        self.path, self._codes = path, PAD if kind == "keypad" else ROW
        self.settings = f'[readers.{kind}]\nkind = "{kind}"\ndevice = "{path}"\n'
        self.plug()

    def plug(self):
        os.mkfifo(self.path)
        self._handle = os.open(self.path, os.O_RDWR)

    def close(self):
        self.path.unlink()
        os.close(self._handle)

    def type(self, text):
        """Each key with its scan code, its press, a repeat, and its release."""
        for key in text:
            code = self._codes[key]
            told = (4, 4, code), (1, code, 1), (0, 0, 0), (1, code, 2), (1, code, 0), (0, 0, 0)
            os.write(self._handle, b"".join(struct.pack("llHHi", 0, 0, *each) for each in told))


class Wire(osdp.Channel):
    def __init__(self, handle):
        self.handle, self.carried = handle, bytearray()

    def read(self, max_bytes):
        with suppress(OSError):
            return os.read(self.handle, max_bytes)
        return b""

    def write(self, buf):
        self.carried += buf
        with suppress(OSError):
            os.write(self.handle, buf)
        return len(buf)

    def flush(self):
        pass


class Peripheral:
    def __init__(self, path, key=KEY, has_display=False):
        """With no `key`, it is new, and in install mode."""
        self.path, self.heard, self._closed = path, [], threading.Event()
        self.settings = f'[readers.osdp]\nkind = "osdp"\ndevice = "{path}"\nkey = "{KEY}"\n'
        ours, self._theirs = pty.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(ours, False)
        path.symlink_to(os.ttyname(self._theirs))
        self.wire, flags = Wire(ours), [] if key else [osdp.LibFlag.InstallMode]
        able = [osdp.Capability.LEDControl, osdp.Capability.AudibleControl]
        if has_display:
            able.append(osdp.Capability.TextOutput)
        self.device = osdp.PeripheralDevice(
            osdp.PDInfo(0, self.wire, key and bytes.fromhex(key), flags=flags),
            osdp.PDCapabilities([(each, 1, 1) for each in able]),
            osdp.LogLevel.Emergency,
            self.heard.append,
        )
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        while not self._closed.wait(0.003):
            with self.device.lock:
                self.device.ctx.refresh()

    def close(self):
        self._closed.set()
        self._thread.join()
        self.path.unlink()
        for handle in (self.wire.handle, self._theirs):
            os.close(handle)

    def type(self, text):
        self.device.submit_event(events.KeyPress(data=text.replace("#", "\r").encode()))

    def swipe(self, number):
        """As Wiegand's 26 bits, with a parity bit at each end."""
        data = ((1 << 25 | int(number) << 1 | 1) << 6).to_bytes(4)
        self.device.submit_event(events.CardRead(data=data, bits=26))

    def commands(self, kind):
        return [each for each in list(self.heard) if isinstance(each, kind)]

    @property
    def signs(self):
        colours = [x.temporary.on_color.name for x in self.heard if isinstance(x, commands.LED)]
        return list(
            zip(colours, (x.rep_count for x in self.heard if isinstance(x, commands.Buzzer)))
        )
