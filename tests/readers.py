"""Virtual readers: a keyboard on a pipe, and libosdp's own peripheral on a pseudo-terminal."""

import os
import pty
import struct
import threading
import time
import tty
from collections import deque
from contextlib import suppress

import osdp
from osdp import commands, events

KEY = "00112233445566778899aabbccddeeff"
LOCAL, ATTACHED = osdp.StatusReportType.Local, osdp.StatusReportType.Reader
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
            self.send(*told)

    def lose_events(self):
        """As Linux tells of a queue that ran over: SYN_DROPPED."""
        self.send((0, 3, 0))

    def send(self, *told):
        os.write(self._handle, b"".join(struct.pack("llHHi", 0, 0, *each) for each in told))


class Paced:
    """One direction of a serial line. A byte takes ten bits' time, or none if there is no baud."""

    def __init__(self, baud):
        self._seconds, self._bytes, self._free_at = 10 / baud if baud else 0, deque(), 0

    def put(self, data, delay=0):
        self._free_at = max(self._free_at, time.monotonic() + delay)
        for byte in data:
            self._free_at += self._seconds
            self._bytes.append((self._free_at, byte))

    def arrived(self, most=4096):
        data, now = bytearray(), time.monotonic()
        while self._bytes and self._bytes[0][0] <= now and len(data) < most:
            data.append(self._bytes.popleft()[1])
        return bytes(data)


class Wire(osdp.Channel):
    """While `is_cut`, it loses what is sent either way. It cuts itself after `replies_left`."""

    def __init__(self, handle, baud):
        self.handle, self.carried = handle, bytearray()
        self.is_cut, self.replies_left = False, None
        self.delay = 0  # seconds before each reply; the standard allows 0.2
        self._inward, self._outward = Paced(baud), Paced(baud)

    def move(self):
        with suppress(OSError):
            data = os.read(self.handle, 4096)
            if not self.is_cut:
                self._inward.put(data)
        with suppress(OSError):
            os.write(self.handle, self._outward.arrived())

    def read(self, max_bytes):
        self.move()
        return self._inward.arrived(max_bytes)

    def write(self, buf):
        self.carried += buf
        if self.replies_left == 0:
            self.is_cut, self.replies_left = True, None
        elif self.replies_left:
            self.replies_left -= 1
        if not self.is_cut:
            self._outward.put(buf, self.delay)
        self.move()
        return len(buf)

    def flush(self):
        pass


def wiegand(number, bits):
    """A card's bits. Even parity is over the first half of its data, and odd over the last."""
    data = f"{int(number):0{bits - 2}b}"
    half = (len(data) + 1) // 2
    return f"{data[:half].count('1') % 2}{data}{1 - data[-half:].count('1') % 2}"


def packed(bits):
    size = (len(bits) + 7) // 8
    return int(bits.ljust(8 * size, "0"), 2).to_bytes(size)


class Peripheral:
    def __init__(self, path, key=KEY, has_display=False, baud=None, attached=0):
        """With no `key`, it is new, and in install mode. A converter has readers `attached`."""
        self.path, self.heard, self._closed = path, [], threading.Event()
        self.settings = f'[readers.osdp]\nkind = "osdp"\ndevice = "{path}"\nkey = "{KEY}"\n'
        # What it answers when it is asked. It refuses to say what is not here.
        self.status = {LOCAL: bytes(2), ATTACHED: bytes(attached)}
        ours, self._theirs = pty.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(ours, False)
        path.symlink_to(os.ttyname(self._theirs))
        self.wire, flags = Wire(ours, baud), [] if key else [osdp.LibFlag.InstallMode]
        able = [(osdp.Capability.LEDControl, 1, 1), (osdp.Capability.AudibleControl, 1, 1)]
        if has_display:
            able.append((osdp.Capability.TextOutput, 1, 1))
        if attached:
            able.append((osdp.Capability.Readers, 0, attached))
        self.device = osdp.PeripheralDevice(
            osdp.PDInfo(0, self.wire, key and bytes.fromhex(key), flags=flags),
            osdp.PDCapabilities(able),
            osdp.LogLevel.Emergency,
            self._obey,
        )
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        while not self._closed.wait(0.003):
            with self.device.lock:
                self.device.ctx.refresh()

    def _obey(self, command):
        if not isinstance(command, commands.Status):
            self.heard.append(command)
            return None
        if command.type not in self.status:
            raise osdp.NakError(osdp.NakCode.Record)
        return commands.Status(type=command.type, report=self.status[command.type])

    def close(self):
        self._closed.set()
        self._thread.join()
        self.path.unlink()
        for handle in (self.wire.handle, self._theirs):
            os.close(handle)

    def type(self, text):
        self.device.submit_event(events.KeyPress(data=text.replace("#", "\r").encode()))

    def type_wiegand(self, text, bits):
        """Each key by itself, as 4 bits, or as 8 with the complement first."""
        for key in map("0123456789*#".index, text):
            self.send_bits(f"{15 - key:04b}{key:04b}"[-bits:])

    def swipe(self, number, bits=26):
        self.send_bits(wiegand(number, bits))

    def send_bits(self, bits):
        assert self.device.submit_event(events.CardRead(data=packed(bits), bits=len(bits)))

    def report(self, tamper=0, power=0):
        self._tell(LOCAL, bytes([tamper, power]))

    def report_attached(self, *states):
        """For each attached reader: 0 if it is well, 1 if it is gone, 2 if it is open."""
        self._tell(ATTACHED, bytes(states))

    def _tell(self, kind, report):
        self.status[kind] = report
        assert self.device.submit_event(events.Status(type=kind, report=report))

    def commands(self, kind):
        return [each for each in list(self.heard) if isinstance(each, kind)]

    @property
    def signs(self):
        colours = [x.temporary.on_color.name for x in self.heard if isinstance(x, commands.LED)]
        return list(
            zip(colours, (x.rep_count for x in self.heard if isinstance(x, commands.Buzzer)))
        )
