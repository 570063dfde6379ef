"""What every kind of lock can do."""

from typing import Literal, Protocol

LockState = Literal["locked", "unlocked", "moving", "jammed", "unknown"]


class Lock(Protocol):
    """A lock, which is told to lock when it is made. Any thread may call it.

    Only `wait` may block. A command returns the state that follows it at once, which is "moving"
    for a lock that has yet to answer. A command that raises means that the lock is broken.
    """

    @property
    def state(self) -> LockState:
        """What the lock has confirmed, which need not be what it was last told."""

    def unlock(self, seconds: float) -> LockState:
        """Unlock, and lock again after so long without being told. A repeat renews the time."""

    def lock(self) -> LockState:
        """Lock, and drop any unlock that has not taken effect yet."""

    def wait(self) -> LockState:
        """Return the state once it is not "moving". With no answer in time, it is "unknown"."""


class NoLock:
    """A stand-in for a door with no lock, whose events say what a lock would have done."""

    def __init__(self) -> None:
        self.state: LockState = "locked"

    def unlock(self, seconds: float) -> LockState:
        self.state = "unlocked"
        return self.state

    def lock(self) -> LockState:
        self.state = "locked"
        return self.state

    def wait(self) -> LockState:
        return self.state
