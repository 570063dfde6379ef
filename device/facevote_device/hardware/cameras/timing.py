"""Working out when a live frame was taken, which may be long before it is read."""

import time
from collections import deque
from collections.abc import Callable, Generator
from pathlib import Path
from typing import NamedTuple

from facevote.media.pictures import Array

UNKNOWN = float("-inf")
WAITED = 0.006  # seconds; a shorter wait may have been for Python's own lock
DRIFT = 0.002  # the share by which a camera's clock may run slow; 29.97 for 30 is half of it
PACE = 1.05  # a reader that takes longer than this times the stream's own time is losing ground
JUMP = 1.0  # seconds that a stream's time may gain in one frame; with more, its clock was set
SHORTEST_STEP = 1 / 60  # seconds between the frames of the fastest camera
IDLE_CREDIT = 4  # so a reader that waits for a quarter of its time has no frames queued
USUAL_OVER = 30  # frames
SCHEDULING = Path("/proc/thread-self/schedstat")


class Arrival(NamedTuple):
    """A frame that has been read. Its pixels cost work, so a late one's are never asked for."""

    pixels: Callable[[], Array]  # good until the next frame is read
    taken: float  # on the scale of time.monotonic, or UNKNOWN
    may_repeat: bool = False  # its codec sends only changes, so a still view repeats exactly


Arrivals = Generator[Arrival, None, None]


class StreamClock:
    """Stamps the frames of one connection.

    Each stamp is the one before plus the stream's own step, but never later than the frame came.
    So the quickest frame counts as new, and any delay beyond that one's shows as age.
    """

    def __init__(self) -> None:
        self._taken = UNKNOWN
        self._gained = 0.0  # seconds that the reader has made up on the stream since it began
        self._position: float | None = None
        self._arrivals: deque[float] = deque(maxlen=USUAL_OVER)

    def stamp(self, now: float, waited: float, position: float | None = None) -> float:
        """Return when a frame was taken that came `now`, after the reader `waited` for it.

        `position` is the stream's own time for it, in seconds, if the stream has a true one.
        """
        if not self._arrivals:
            self._taken = now if position is None else UNKNOWN
        else:
            gap = now - self._arrivals[-1]
            step = self._step(gap, waited, position)
            if self._taken != UNKNOWN:
                self._taken = min(now, self._taken + step)
            elif self._has_caught_up(gap, step, waited):
                self._taken = now  # the frames that queued up while connecting are over
                self._arrivals.clear()
        self._position = position
        self._arrivals.append(now)
        return self._taken

    def _has_caught_up(self, gap: float, step: float, waited: float) -> bool:
        """Waiting alone proves nothing, since a reader also waits for a slow network."""
        self._gained += PACE * step - gap
        return self._gained >= 0 and waited >= WAITED and gap >= min(step, JUMP) / 4

    def _step(self, gap: float, waited: float, position: float | None) -> float:
        if position is not None and self._position is not None:
            step = position - self._position
            if 0 < step <= gap + JUMP:
                return step * (1 + DRIFT) if waited >= WAITED else step
        return self._guess_step(waited)

    def _guess_step(self, waited: float) -> float:
        """With no time to go by, only waiting shows that no frames are queued."""
        step = SHORTEST_STEP + IDLE_CREDIT * max(0.0, waited)
        if len(self._arrivals) < USUAL_OVER // 3:
            return step
        # A frame that ends a long wait may have been held up on its way.
        usual = (self._arrivals[-1] - self._arrivals[0]) / (len(self._arrivals) - 1)
        return min(step, max(2 * usual, SHORTEST_STEP))


def seconds_asleep() -> float:
    """Read a clock that runs while this thread neither works nor waits for a processor."""
    try:
        queued = int(SCHEDULING.read_bytes().split()[1]) / 1e9
    except (OSError, IndexError, ValueError):  # only Linux tells
        queued = 0.0
    return time.monotonic() - time.thread_time() - queued
