"""A keypad or card reader that acts as a keyboard, through Linux's evdev interface.

That is one ioctl and one struct. The evdev package has no wheels, and would need a compiler.
"""

import errno
import fcntl
import os
import select
import stat
import struct

from facevote_access.keys import LONGEST
from facevote_access.signs import Shown
from facevote_device.hardware.readers.readings import LOST, Card, Keys, Reading
from facevote_models.errors import FacevoteError

# From linux/input.h and input-event-codes.h.
EVENT = struct.Struct("llHHi")  # seconds, microseconds, type, code, value
EVIOCGRAB, EV_KEY, PRESSED, SHIFTS = 0x40044590, 1, 1, (42, 54)
EV_SYN, SYN_DROPPED = 0, 3
ROWS = {2: "1234567890", 16: "QWERTYUIOP", 30: "ASDFGHJKL", 44: "ZXCVBNM", 71: "789-456+1230*"}
KEYS = {first + at: key for first, row in ROWS.items() for at, key in enumerate(row)}
KEYS |= {28: "#", 96: "#", 0x20B: "#", 1: "*", 55: "*", 0x20A: "*", 14: "\b"}  # Enter; Esc
KEYS |= {0x200 + digit: str(digit) for digit in range(10)}  # a telephone's
SHIFTED = {"3": "#", "8": "*"}
WAIT = 0.1  # seconds; also the silence that ends a card, for readers that send no Enter


class Keyboard:
    def __init__(self, path: str, is_keypad: bool) -> None:
        self._is_keypad, self._card, self._is_shifted = is_keypad, "", False
        self._handle = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            if not stat.S_ISFIFO(os.fstat(self._handle).st_mode):  # a pipe is a virtual reader
                fcntl.ioctl(self._handle, EVIOCGRAB, 1)  # or PINs would reach a login prompt
        except OSError as error:
            self.close()
            if error.errno == errno.EBUSY:
                raise
            raise FacevoteError("it is no input device: name one in /dev/input/by-id") from None

    def read(self) -> list[Reading]:
        keys = self._keys() if select.select([self._handle], [], [], WAIT)[0] else None
        if self._is_keypad:
            return [Keys(keys)] if keys else []
        if keys is None:
            keys = "#"  # a silence ends a card
        *whole, unfinished = (self._card + keys).split("#")
        self._card = LOST if LOST in unfinished else unfinished[: LONGEST + 1]
        return [Card(number) for number in whole if number and LOST not in number]

    def _keys(self) -> str:
        if not (data := os.read(self._handle, 256 * EVENT.size)):
            raise FacevoteError("it is unplugged")
        keys = ""
        for *_, kind, code, value in EVENT.iter_unpack(data):
            if kind == EV_SYN and code == SYN_DROPPED:
                keys += LOST
                self._is_shifted = False  # its release may be among what was lost
            elif kind == EV_KEY and code in SHIFTS:
                self._is_shifted = bool(value)
            elif kind == EV_KEY and value == PRESSED and (key := KEYS.get(code)):
                keys += SHIFTED.get(key, key) if self._is_shifted and self._is_keypad else key
        return keys

    def show(self, shown: Shown | None) -> None:
        """It has no light of ours: the door's indicator speaks for it."""

    def close(self) -> None:
        os.close(self._handle)
