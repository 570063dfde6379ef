"""Telling a working picture from a frozen, black or lost one."""

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_device.events import Event

FROZEN, BLACK, LOST = "camera frozen", "camera black", "camera lost"
PATIENCE = {FROZEN: 2.0, BLACK: 1.0, LOST: 3.0}  # seconds before each is reported
STARTING = 7.0  # more seconds for the first frame
DARK = 16  # grey levels; almost no pixel of a black picture is brighter


def thumbnail(pixels: Array) -> Array:
    """The green of a few thousand pixels: enough to see change, for next to no work."""
    return cv2.resize(pixels, (80, 60), interpolation=cv2.INTER_LINEAR)[:, :, 1].astype(np.int16)


class Health:
    def __init__(self, now: float) -> None:
        self.fault: str | None = None
        self._trouble: str | None = LOST
        self._since = now + STARTING
        self._last_frame = now
        self._previous: Array | None = None

    @property
    def is_good(self) -> bool:
        """Whether the latest frame may be used. One bad frame is enough to say no."""
        return self._trouble is None

    def check(self, small: Array | None, now: float) -> list[Event]:
        """`small` is the frame's thumbnail, or None if no frame came."""
        trouble = LOST if small is None else self._judge(small)
        if trouble != self._trouble:
            self._trouble, self._since = trouble, self._last_frame if trouble == LOST else now
        if small is not None:
            self._previous, self._last_frame = small, now
        if trouble is None and self.fault:
            ended, self.fault = self.fault, None
            return [Event("recovered", ended)]
        if trouble and trouble != self.fault and now - self._since >= PATIENCE[trouble]:
            self.fault = trouble
            return [Event("fault", trouble)]
        return []

    def _judge(self, small: Array) -> str | None:
        if np.count_nonzero(small > DARK) < small.size / 100:
            return BLACK
        # A sensor always has noise, so a picture that repeats exactly is not a live one.
        return (
            FROZEN if self._previous is not None and np.array_equal(small, self._previous) else None
        )
