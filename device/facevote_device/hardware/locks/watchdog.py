"""A small process that shuts a lock which stands open, if the door's process dies or freezes.

A pin keeps its level when its program dies, and not every door is run by a service that relocks.
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

from facevote_device.hardware.locks.gpio import system_pin
from facevote_device.hardware.pins import Output
from facevote_device.settings.schema import Level, Lock
from facevote_models.errors import FacevoteError

FEED_EVERY = 0.5  # seconds
PATIENCE = 10  # seconds of silence
CLAIMS, CLAIM_EVERY = 50, 0.1  # a dying process takes a moment to let go of its pins


class LockWatchdog:
    """The door's side. Its caller keeps threads apart."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._fed_at = float("-inf")

    @property
    def has_died(self) -> bool:
        return self._child is not None and self._child.poll() is not None

    def start(self, lock: Lock) -> bool:
        """Have this lock watched until `stop`, and say whether it is."""
        if self._child and not self.has_died:
            return True
        self.stop()
        arguments = str(os.getpid()), str(lock.pin), lock.unlocks_on
        with suppress(OSError):
            # In a session of its own, it is spared what a terminal does to the door.
            self._child = child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
            assert child.stdin
            os.set_blocking(child.stdin.fileno(), False)
        return self._child is not None

    def feed(self) -> None:
        child, now = self._child, time.monotonic()
        if child and child.stdin and now - self._fed_at >= FEED_EVERY:
            self._fed_at = now
            with suppress(OSError):  # `has_died` tells of that
                child.stdin.write(b".")

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with child:
                child.kill()


def _watch(door: int, pin: int, unlocks_on: Level) -> None:
    """Wait for the door's process to die, or kill it once it is frozen. Then drive the pin."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # a service that stops sends these to all at once
    _wait_while_fed()
    if os.getppid() == door:
        with suppress(ProcessLookupError):
            os.kill(door, signal.SIGKILL)  # it holds the pin for as long as it lives
    os.environ.pop("LG_WD", None)  # the door's may have gone with it
    for _ in range(CLAIMS):
        with suppress(FacevoteError):
            Output(system_pin, pin, unlocks_on)  # which starts off
            return
        time.sleep(CLAIM_EVERY)
    sys.exit(f"the lock's watchdog cannot drive GPIO {pin}")


def _wait_while_fed() -> None:
    # Counting seconds one by one, it does not blame the door when the whole machine was paused.
    silent = 0
    while silent < PATIENCE:
        if not select.select([sys.stdin], [], [], 1)[0]:
            silent += 1
        elif os.read(sys.stdin.fileno(), 4096):
            silent = 0
        else:
            return


if __name__ == "__main__":
    _watch(int(sys.argv[1]), int(sys.argv[2]), "high" if sys.argv[3] == "high" else "low")
