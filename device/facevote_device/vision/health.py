"""Telling a working picture from a frozen, black or lost one."""

from collections import deque
from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_access.events import Code

FROZEN: Code = "camera-frozen"
BLACK: Code = "camera-black"
LOST: Code = "camera-lost"
PATIENCE = {FROZEN: 2.0, BLACK: 1.0, LOST: 3.0}  # seconds before each is a fault
STARTING = 7.0  # more seconds for a connection's first frame
ANSWERING = 10.0  # and more again, unless the connection is known to have failed
LONGEST_STILL = 120.0  # seconds; even a "smart codec" sends a new key frame within this
REMEMBERED = 16  # pictures; an encoder makes the same few of a frozen sensor, over and over
DARK = 16  # grey levels; almost no pixel of a black picture is brighter


class Feed(NamedTuple):
    """What a source knows of its own frames."""

    problem: str | None = None  # why none come
    may_repeat: bool = False  # its codec sends only changes, so a still view repeats exactly
    is_behind: bool = False  # they come too late
    received: int | None = None  # how many have come, if the door may miss some


def in_words(fault: Code, cause: str | None = None) -> str:
    return fault.replace("-", " ") + (f": {cause}" if cause else "")


class Health:
    def __init__(self, now: float) -> None:
        self.fault: Code | None = None  # a trouble that has lasted
        self.trouble: Code | None = LOST
        self.has_visitor = False  # a face that has moved is at the door
        self._since = self._last_frame = self._last_new_picture = self._connected_at = now
        self._is_connecting = True
        self._previous: Array | None = None
        self._recent: deque[int] = deque(maxlen=REMEMBERED)

    @property
    def is_good(self) -> bool:
        """Whether the latest frame may be used. One bad frame is enough to say no."""
        return self.trouble is None

    def shows_now(self, feed: Feed) -> bool:
        """Whether the latest frame may be called live. Some codecs repeat a still view exactly."""
        return self.is_good or (self.trouble == FROZEN and feed.may_repeat and not self.fault)

    def see_faces(self, is_any_near: bool, has_any_moved: bool) -> None:
        self.has_visitor = is_any_near and (self.has_visitor or has_any_moved)

    def expect_reconnection(self, now: float) -> None:
        """Give the camera as long to answer as it has at the start."""
        self._is_connecting, self._connected_at = True, now

    def check(self, small: Array | None, now: float, feed: Feed) -> None:
        """`small` is the frame's thumbnail, or None if none came."""
        if small is not None:
            if (trouble := self._judge(small, now, feed)) != self.trouble:
                self.trouble, self._since = trouble, now
            self._previous, self._last_frame, self._is_connecting = small, now, False
            if self._is_due(now, feed):
                self.fault = self.trouble
            elif self.is_good or self.fault == LOST:
                self.fault = None
        elif feed.is_behind:  # frames do come, so the camera is not lost
            self._last_frame = now
            if self.fault == LOST:
                self.fault = None
        elif self._is_lost(now, feed):
            self.trouble = self.fault = LOST

    def _is_lost(self, now: float, feed: Feed) -> bool:
        """A slow camera's pauses between frames are no news, good or bad."""
        if self._is_connecting:
            grace = STARTING if feed.problem else STARTING + ANSWERING
            if now - self._connected_at < PATIENCE[LOST] + grace:
                return False
        return now - self._last_frame >= PATIENCE[LOST]

    def _is_due(self, now: float, feed: Feed) -> bool:
        if self.trouble == FROZEN and feed.may_repeat:
            return self._is_still_too_long(now)
        return self.trouble in PATIENCE and now - self._since >= PATIENCE[self.trouble]

    def _is_still_too_long(self, now: float) -> bool:
        """An empty view may stay the same from one key frame to the next, but a person cannot."""
        patience = PATIENCE[FROZEN] if self.has_visitor else LONGEST_STILL
        return now - self._last_new_picture >= patience

    def _judge(self, small: Array, now: float, feed: Feed) -> Code | None:
        if np.count_nonzero(small > DARK) < small.size / 100:
            return BLACK
        # A sensor always has noise, so a picture that repeats exactly shows nothing of now.
        if self._previous is not None and np.array_equal(small, self._previous):
            return FROZEN
        if feed.may_repeat and (digest := hash(small.tobytes())) not in self._recent:
            self._recent.append(digest)
            self._last_new_picture = now
        return FROZEN if feed.may_repeat and self._is_still_too_long(now) else None
