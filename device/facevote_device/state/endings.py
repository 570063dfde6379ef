"""What a door has ended, so that it does not stand open for that again after a restart."""

import threading
from secrets import token_hex

import msgspec
from msgspec import Struct

from facevote_access.events import Event, Report
from facevote_access.open_messages import Moment
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError

ENDED = "ended.json"


class Endings(Struct, frozen=True):
    until: Moment | None = None  # no period that starts before this opens
    is_pending: bool = False  # the current period is ended, once the door can tell which that is
    locked_at: Moment | None = None  # the console's latest Lock now, which has been obeyed
    evacuation: Moment | None = None  # the end of one that releases the door no more
    is_release_ended: bool = False  # for the fire input, until that is next seen inactive
    release_until: Moment | None = None  # the same input's latest end, which no restart puts off
    # Nobody counts as the first person. The name is vague, so that the file betrays no duress PIN.
    is_settling: bool = False


class _Stored(Struct):
    endings: Endings
    nonce: str  # the state skips a write of what it already holds, which would prove nothing


class EndingsFile:
    """Any thread may set `value` and `keep` it. A replay has no `state`, and stores nothing."""

    def __init__(self, state: DoorState | None, report: Report) -> None:
        self._state, self._report = state, report
        self.value, self.is_failing = self._load(), False
        self._kept = None if self.value.is_pending else self.value
        self._writing = threading.Lock()

    def keep(self) -> None:
        """Store what has changed. After a failure, it tries again."""
        if self.value != self._kept or self.is_failing:
            self._write()

    def prove_writable(self) -> None:
        """A door must not open on a disk that could not take the ending."""
        self._write()

    def _write(self) -> None:
        with self._writing:
            value = self.value
            try:
                if self._state:
                    self._state.write(ENDED, msgspec.json.encode(_Stored(value, token_hex(4))))
            except (OSError, FacevoteError) as error:
                if not self.is_failing:
                    reason = f"the door cannot stand open, as it cannot write its state: {error}"
                    self._report(Event("fault", "state", reason))
                self.is_failing = True
                return
            if self.is_failing:
                self._report(Event("recovered", "state", "the door can write its state again"))
            self._kept, self.is_failing = value, False

    def _load(self) -> Endings:
        try:
            data = self._state.read(ENDED) if self._state else None
            return Endings() if data is None else msgspec.json.decode(data, type=_Stored).endings
        except (FacevoteError, ValueError, msgspec.DecodeError):
            reason = f"{ENDED} cannot be read, so this period of open hours is ended"
            self._report(Event("fault", "state", reason))
            return Endings(is_pending=True, is_settling=True)
