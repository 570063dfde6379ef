"""A live door's clock, which knows what its time is worth and remembers that in the state."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from facevote.machine_clock import LOOK_EVERY, Basis, Machine, MachineClock
from facevote_access.clocks import EARLIEST_TRUE_TIME, LATEST_TRUE_TIME
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

CLOCK = "clock.json"


class DoorClock(Clock):
    """Reading it changes nothing on disk. `tick` stores what it has learnt."""

    def __init__(self, state: DoorState, machine: Machine | None = None) -> None:
        self._machine = machine or Machine()
        load, save = partial(state.read, CLOCK), partial(state.write, CLOCK)
        self._clock = MachineClock(self._machine, load, save)
        self._kept_at = float("-inf")

    def calendar(self) -> datetime:
        return datetime.fromtimestamp(self._clock.read().time, UTC)

    def known_time(self) -> datetime | None:
        reading = self._clock.read()
        if reading.basis is None or reading.time < EARLIEST_TRUE_TIME:
            return None
        return datetime.fromtimestamp(reading.time, UTC)

    def basis(self) -> Basis | None:
        """Return why the time is known, or None if it is not."""
        return self._clock.read().basis if self.known_time() else None

    def is_set(self) -> bool:
        """Say whether the time could be right at all."""
        return self._clock.read().time >= EARLIEST_TRUE_TIME

    def outlasts_a_power_cut(self) -> bool:
        return self._clock.outlasts_a_power_cut()

    def confirm(self) -> None:
        """Take the owner's word that the system's clock is right, until the machine next boots."""
        if self._machine.time() < EARLIEST_TRUE_TIME:
            now = datetime.fromtimestamp(self._machine.time(), UTC)
            raise FacevoteError(f"the clock says {now:%Y-%m-%d}: set it first, with `sudo date -s`")
        self._clock.confirm()

    def hear(self, consoles: float, is_known: bool | None) -> None:
        """Go by a known time. The first console does not say, so it can only agree or not."""
        if is_known is False or not EARLIEST_TRUE_TIME <= consoles <= LATEST_TRUE_TIME:
            self._clock.forget_agreement()
        elif is_known:
            self._clock.follow(consoles)
        else:
            self._clock.compare(consoles)
        self._keep()

    def tick(self) -> None:
        if self.seconds() - self._kept_at >= LOOK_EVERY:
            self._keep()

    def _keep(self) -> None:
        self._kept_at = self.seconds()
        with suppress(OSError, FacevoteError):  # the time stays known until the door stops
            self._clock.keep()
