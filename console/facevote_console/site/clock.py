"""The console's two times: the calendar for rules and records, and steady seconds for waits."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from facevote.machine_clock import Basis, Machine, MachineClock
from facevote_access.clocks import EARLIEST_TRUE_TIME
from facevote_models.errors import FacevoteError
from facevote_models.private import write_private

NOTE = "clock.json"  # it is about this machine, so it has no place in a backup


class Clock:
    """What it learns is kept in the site's `folder`. With none, that ends with the process."""

    def __init__(self, folder: Path | None = None, machine: Machine | None = None) -> None:
        self._folder, self._machine = folder, machine or Machine()
        self._clock = MachineClock(self._machine, self._load, self._save)

    def stamp(self) -> float:
        """Return the calendar's time, in Unix seconds."""
        return self._machine.time()

    def seconds(self) -> float:
        return time.monotonic()

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.stamp(), UTC)

    def is_known(self) -> bool:
        """Say whether the calendar's time can be trusted."""
        return self.basis() is not None

    def basis(self) -> Basis | None:
        """Return why the time is known, or None if it is not."""
        with suppress(OSError, FacevoteError):  # the time stays known until the console stops
            self._clock.keep()
        return self._clock.read().basis if self.stamp() >= EARLIEST_TRUE_TIME else None

    def confirm(self) -> None:
        """Take an owner's word that the clock is right, until the machine next boots."""
        with suppress(OSError, FacevoteError):  # as above
            self._clock.confirm()

    def _load(self) -> bytes | None:
        return (self._folder / NOTE).read_bytes() if self._folder else None

    def _save(self, note: bytes) -> None:
        if self._folder:
            write_private(self._folder / NOTE, note)


class Stopwatch:
    """It measures the steady seconds from one moment to a later one."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._started: float | None = None

    def restart(self) -> None:
        self._started = self._clock.seconds()

    def elapsed(self) -> float | None:
        """Return the seconds since the last restart, or None before the first."""
        return None if self._started is None else self._clock.seconds() - self._started
