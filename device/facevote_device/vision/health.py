"""Telling a working picture from a frozen, black or lost one."""

import numpy as np

from facevote.media.pictures import Array
from facevote_device.events import Code, Event

FROZEN: Code = "camera-frozen"
BLACK: Code = "camera-black"
LOST: Code = "camera-lost"
PATIENCE = {FROZEN: 2.0, BLACK: 1.0, LOST: 3.0}  # seconds before each is reported
STARTING = 7.0  # more seconds for the first frame
DARK = 16  # grey levels; almost no pixel of a black picture is brighter


def in_words(fault: Code, cause: str | None = None) -> str:
    return fault.replace("-", " ") + (f": {cause}" if cause else "")


class Health:
    def __init__(self, now: float) -> None:
        self.fault: Code | None = None
        self.trouble: Code | None = LOST
        self._since = now + STARTING
        self._last_frame = now
        self._previous: Array | None = None

    @property
    def is_good(self) -> bool:
        """Whether the latest frame may be used. One bad frame is enough to say no."""
        return self.trouble is None

    def check(self, small: Array | None, now: float, cause: str | None = None) -> list[Event]:
        """`small` is the frame's thumbnail, or None if none came, perhaps for a known `cause`."""
        if small is not None:
            if (trouble := self._judge(small)) != self.trouble:
                self.trouble, self._since = trouble, now
            self._previous, self._last_frame = small, now
        elif self.trouble != LOST and now - self._last_frame >= PATIENCE[LOST]:
            # A slow camera's pauses between frames are no news, good or bad.
            self.trouble, self._since = LOST, self._last_frame
        if self.trouble is None and self.fault:
            ended, self.fault = self.fault, None
            return [Event("recovered", ended, in_words(ended))]
        is_due = self.trouble and now - self._since >= PATIENCE[self.trouble]
        if self.trouble and is_due and self.trouble != self.fault:
            self.fault = self.trouble
            return [Event("fault", self.fault, in_words(self.fault, cause))]
        return []

    def _judge(self, small: Array) -> Code | None:
        if np.count_nonzero(small > DARK) < small.size / 100:
            return BLACK
        # A sensor always has noise, so a picture that repeats exactly is not a live one.
        return (
            FROZEN if self._previous is not None and np.array_equal(small, self._previous) else None
        )
