"""What this machine's clock is worth. A door and a console judge theirs in the same way.

A Raspberry Pi without a battery wakes from a power cut at the time when it fell asleep. That looks
like a true time, so a clock is believed only for a reason, which is its `Basis`.
"""

import ctypes
import platform
import secrets
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from facevote_models.errors import FacevoteError

Basis = Literal["synchronised", "console", "agreed", "confirmed", "pc", "battery"]

CLOSE_ENOUGH = 60.0  # seconds by which two clocks may differ and still agree
JITTER = 2.0  # seconds that an answer's way across a network may add
LOOK_EVERY = 1.0  # seconds for which a judgement is reused
TIME_ERROR = 5  # what adjtimex returns for a clock that is not synchronised
PC_PROCESSORS = ("x86_64", "i386", "i686")
APPLE = "CPU implementer\t: 0x61"


class Machine:
    """The facts that the operating system gives about its clocks."""

    def time(self) -> float:
        return time.time()

    def uptime(self) -> float:
        """Return steady seconds since the boot, with any time asleep."""
        if sys.platform == "linux":
            return time.clock_gettime(time.CLOCK_BOOTTIME)
        return time.monotonic()

    def boot(self) -> str:
        return _boot_id()

    def is_synchronised(self) -> bool:
        """Ask the kernel, which knows under any time service. A sandbox may forbid that."""
        if sys.platform != "linux":
            return False
        only_read = ctypes.create_string_buffer(512)  # a `struct timex` with no modes set
        state: int = _c_library().adjtimex(only_read)
        if state < 0:
            return Path("/run/systemd/timesync/synchronized").exists()
        return state != TIME_ERROR

    def is_pc(self) -> bool:
        """Say whether this is a PC or a Mac, or a virtual machine or a container on one."""
        return _is_pc()

    def hardware_time(self) -> float | None:
        """Return the time of the clock chip, which a battery may keep going, if there is one."""
        seconds = _text("/sys/class/rtc/rtc0/since_epoch").strip()
        return float(seconds) if seconds.isdecimal() else None

    def lacks_battery(self) -> bool:
        """Say whether the clock chip reports no battery, as a Pi 5's can."""
        microvolts = _text("/sys/class/rtc/rtc0/battery_voltage").strip()
        return microvolts.isdecimal() and int(microvolts) < 1_000_000


class Note(msgspec.Struct, frozen=True):
    """What has been learnt of the clock. The first four fields count only during that boot."""

    boot: str = ""
    vouched: Basis | None = None  # why the system's clock was found right
    booted_at: float | None = None  # by a console's clock
    is_agreed: bool = False  # it matches a clock of unknown worth
    is_disputed: bool = False  # a console last found the system's clock wrong
    chip_was_right_at: float | None = None


class Reading(NamedTuple):
    time: float  # the best that is to be had, in Unix seconds
    basis: Basis | None  # None while the time is unknown


class MachineClock:
    """Judges the machine's clock by a stored note. Any thread may call it.

    `load` returns the note's bytes, if there are any, and `save` stores them.
    """

    def __init__(
        self, machine: Machine, load: Callable[[], bytes | None], save: Callable[[bytes], None]
    ) -> None:
        self._machine, self._load, self._save = machine, load, save
        self._note = self._stored = Note()
        self._basis: Basis | None = None
        self._looked_at = float("-inf")
        self._guard = threading.RLock()

    def read(self) -> Reading:
        with self._guard:
            if abs(self._machine.uptime() - self._looked_at) >= LOOK_EVERY:
                self._look()
            return Reading(self._time(), self._basis)

    def outlasts_a_power_cut(self) -> bool:
        """Say whether the time should be known after one, with no network and no console."""
        with self._guard:
            self._look()
            has_chip = self._note.chip_was_right_at is not None
            has_battery = has_chip and not self._machine.lacks_battery()
            return (self._machine.is_pc() or has_battery) and not self._note.is_disputed

    def confirm(self) -> None:
        """Take an owner's word that the system's clock is right, until the machine next boots."""
        with self._guard:
            self._learn(vouched="confirmed", booted_at=None, is_disputed=False)
        self.keep()

    def follow(self, known_time: float) -> None:
        """Go by a console's time from now on, whenever the machine is not synchronised."""
        with self._guard:
            self._look()
            booted_at, earlier = known_time - self._machine.uptime(), self._note.booted_at
            if earlier is not None and abs(booted_at - earlier) < JITTER:
                booted_at = earlier
            is_wrong = abs(known_time - self._machine.time()) > CLOSE_ENOUGH
            self._learn(booted_at=booted_at, is_disputed=is_wrong, is_agreed=False)

    def compare(self, other: float) -> None:
        """Set the system's clock against one of unknown worth, which gives no time to go by.

        A power cut makes a clock slow, so one that is ahead of ours casts doubt on ours.
        """
        with self._guard:
            ahead = other - self._machine.time()
            self._look()
            is_agreed = abs(ahead) <= CLOSE_ENOUGH
            is_disputed = ahead > CLOSE_ENOUGH or (self._note.is_disputed and not is_agreed)
            self._learn(is_agreed=is_agreed, is_disputed=is_disputed)

    def forget_agreement(self) -> None:
        """Take note that the other clock has turned out to be worth nothing."""
        with self._guard:
            self._learn(is_agreed=False)

    def keep(self) -> None:
        """Store what has been learnt, if it is news. It counts even if this raises."""
        with self._guard:
            self.read()
            note, is_news = self._note, self._note != self._stored
        if is_news:
            self._save(msgspec.json.encode(note))
            self._stored = note

    def _learn(self, **facts: object) -> None:
        self._look()
        self._note = replace(self._note, **facts)
        self._look()

    def _look(self) -> None:
        self._looked_at = self._machine.uptime()
        stored = self._read_note()
        if stored is not None and stored != self._stored:
            self._note = self._stored = stored
        if self._note.boot != self._machine.boot():
            self._note = Note(
                self._machine.boot(),
                is_disputed=self._note.is_disputed,
                chip_was_right_at=self._note.chip_was_right_at,
            )
        is_synchronised, chip = self._machine.is_synchronised(), self._machine.hardware_time()
        if is_synchronised:
            self._note = replace(self._note, vouched="synchronised", is_disputed=False)
        self._basis = "synchronised" if is_synchronised else self._judge(chip)
        self._note = replace(self._note, chip_was_right_at=self._chip_was_right_at(chip))

    def _read_note(self) -> Note | None:
        with suppress(OSError, FacevoteError, msgspec.DecodeError):
            return msgspec.json.decode(self._load() or b"", type=Note)
        return None

    def _judge(self, chip: float | None) -> Basis | None:
        """Return why a clock that is not synchronised may be believed."""
        note = self._note
        if note.booted_at is not None:
            return "console"
        if note.vouched:
            return note.vouched
        if note.is_disputed:
            return None
        if self._machine.is_pc():
            return "pc"
        if self._has_kept_time(chip):
            return "battery"
        return "agreed" if note.is_agreed else None

    def _has_kept_time(self, chip: float | None) -> bool:
        since = self._note.chip_was_right_at
        if chip is None or since is None:
            return False
        return chip >= since and abs(chip - self._machine.time()) <= CLOSE_ENOUGH

    def _chip_was_right_at(self, chip: float | None) -> float | None:
        """Return a moment since which the chip has been right. One that lost power is before it."""
        earlier = self._note.chip_was_right_at
        if chip is None:
            return earlier  # its driver may be yet to load
        if earlier is not None and chip < earlier:
            earlier = None
        if self._basis in (None, "agreed"):
            return earlier
        if abs(chip - self._time()) > CLOSE_ENOUGH:
            return None
        return chip - CLOSE_ENOUGH if earlier is None else earlier

    def _time(self) -> float:
        own = self._machine.time()
        if self._basis != "console" or self._note.booted_at is None:
            return own
        consoles = self._note.booted_at + self._machine.uptime()
        return own if abs(consoles - own) < JITTER else consoles


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@cache
def _boot_id() -> str:
    """Where the system names no boot, nothing that is learnt outlives this process."""
    return _text("/proc/sys/kernel/random/boot_id").strip() or secrets.token_hex(16)


@cache
def _is_pc() -> bool:
    processor = _text("/proc/cpuinfo")  # a container sees this, and not the device tree
    if "Raspberry Pi" in processor + _text("/proc/device-tree/model"):
        return False
    if sys.platform != "linux" or platform.machine() in PC_PROCESSORS:
        return True
    # Of ARM machines, small boards have a device tree, and servers and laptops have ACPI.
    return APPLE in processor or Path("/sys/bus/acpi/devices").exists()


def _text(path: str) -> str:
    try:
        return Path(path).read_text("utf-8", "replace")
    except OSError:
        return ""
