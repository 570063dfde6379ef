"""Before a plain wall, an unbroken arrival stands in for the scene.

A screen that shows a like wall looks the same once it is in place, but it has to get there. On its
way it covers the view, draws an edge across it, or changes the whole wall at once.
"""

from typing import Literal

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.scene.ring import beyond_head, sides_of

Arrival = Literal["walked in", "unseen", "no wall", "distrusted"]

SIZE = 80, 60  # cells, across and down
TOLERANCE = 3.0  # grey levels by which a cell may differ and still be the wall
STIRRED, HEARTBEAT = 3.0, 4.0  # grey levels and seconds: a frame that brings less is not compared
LEARNING = 0.3  # how fast the wall follows a slow change of light
# Shares of the view that are not the wall.
EMPTY, MERGED, COVERED = 0.01, 0.06, 0.75
JUMP = 0.025  # of the wall's brightness, from one frame to the next
AGREEING = 0.75  # of the wall that must change alike, as it does with a camera's exposure
LONG_EDGE = 0.8, 0.6  # of the view's height, and of its width
STRIDE, SUDDEN = 0.09, 0.85  # so many seconds may not bring this share of a visitor into view
SIDE = 0.2  # of the view's width
RING, RING_SHARE = (0.15, 0.8), 0.5  # face sizes round the head, and how much of that is the wall
LEFT_THERE = 10.0  # seconds after which a still thing with no face is part of the wall
LONGEST_GAP = 2.0  # seconds with no picture
DISTRUST, LONG_DISTRUST = 60.0, 600.0  # seconds, if the wall then looks as it did; and if not
DARKEST = 12  # grey levels

WAS_COVERED = "the view was covered"
WAS_CROSSED = "a straight edge crossed the view"
HAS_JUMPED = "the whole view changed at once"
APPEARED = "a face appeared without walking in"
WAS_LOST = "the picture was lost"


class Wall:
    def __init__(self) -> None:
        self.distrust: str | None = None  # why no arrival counts just now
        self._wall: Array | None = None
        self._trusted: Array | None = None  # the wall before it was distrusted
        self._figure = np.zeros(SIZE[::-1], bool)  # what stands before it
        self._view = np.zeros((*SIZE[::-1], 3), np.float32)  # the last that was compared
        self._largest_entry = 0.0  # that one stride has added, since the view was last empty
        self._stride = float("-inf"), 0.0  # when the last one ended, and the figure's area then
        self._coarse: Array | None = None
        self._seen_at = self._busy_at = self._learnt_at = 0.0

    def observe(self, prepared: PreparedFrame, has_face: bool) -> None:
        now, coarse = prepared.time, _cells(prepared.small.astype(np.float32), (20, 15))
        if self._wall is not None and now - self._seen_at > LONGEST_GAP:
            self.suspect(WAS_LOST)
        is_stirring = self._coarse is None or abs(coarse - self._coarse).max() > STIRRED
        self._seen_at = now
        if has_face:
            self._busy_at = now
        if self._wall is None and has_face:
            return  # it is learnt once they have gone
        if self._wall is None or is_stirring or now - self._stride[0] >= HEARTBEAT:
            self._coarse = coarse
            self._compare(_cells(cv2.resize(prepared.pixels, (320, 240))).astype(np.float32), now)

    @property
    def is_clear(self) -> bool:
        return self._wall is not None and not self.distrust and self._figure.mean() <= EMPTY

    def suspect(self, why: str) -> None:
        if not self.distrust:
            self._trusted = self._wall
        self.distrust, self._wall, self._figure[:] = self.distrust or why, None, False

    def arrival(self, face: Detection, prepared: PreparedFrame) -> Arrival:
        """Someone who came from nowhere was a picture, so what shows it may still be there."""
        if not self.distrust and self._largest_entry > SUDDEN * self._figure.mean():
            self.suspect(APPEARED)
        if self.distrust:
            return "distrusted"
        height, width = prepared.pixels.shape[:2]
        across = ((np.arange(SIZE[0]) + 0.5) * width / SIZE[0] - face.centre[0]) / face.size
        down = ((np.arange(SIZE[1])[:, None] + 0.5) * height / SIZE[1] - face.centre[1]) / face.size
        distance = beyond_head(across, down)
        if not (self._figure[distance < 0].any() and self._figure[-2:].any()):
            return "unseen"  # they were there all along, or have no body
        ring = (distance > RING[0]) & (distance < RING[1])
        parts = (self._figure[ring & side] for side in sides_of(across, down))
        shown = sum(part.size > 0 and 1 - part.mean() >= RING_SHARE for part in parts)
        return "walked in" if shown >= 2 else "no wall"

    def _compare(self, view: Array, now: float) -> None:
        if self._wall is None:
            self._wall, self._learnt_at = view, now
        gain = self._gain(self._wall, view)
        wall = self._wall * gain
        figure = _differs(wall, view, TOLERANCE + 0.1 * abs(wall - self._wall))
        if why := self._suspicion(view, figure, float(abs(gain - 1).max())):
            self.suspect(why)
            return
        if (figure != self._figure).mean() > EMPTY:
            self._busy_at = now
        self._wall, self._figure = wall + LEARNING * (view - wall) * ~figure[..., None], figure
        self._view = view
        if now - self._busy_at > LEFT_THERE:
            self._wall, self._figure[:] = view, False
        self._note_entry(self._figure, now)
        if self.distrust and now - self._learnt_at >= self._distrust_lasts(view):
            self.distrust = None

    def _gain(self, wall: Array, view: Array) -> Array:
        """By how much the camera's exposure changed, in each colour."""
        before, after = wall[~self._figure][::3], view[~self._figure][::3]
        gain = np.median((after + 1) / (before + 1), axis=0)
        differs = _differs(before * gain, after, TOLERANCE + 0.1 * abs(before * (gain - 1)))
        return gain if 1 - differs.mean() >= AGREEING else np.ones(3, np.float32)

    def _suspicion(self, view: Array, figure: Array, jump: float) -> str | None:
        if figure.mean() > COVERED or view.mean() < DARKEST:
            return WAS_COVERED
        # The exposure may jump for a visitor, who is then there both before and after.
        both, either = (figure & self._figure).mean(), (figure | self._figure).mean()
        if jump > JUMP and both <= max(EMPTY, either / 3):
            return HAS_JUMPED
        # A screen that has slid over most of the wall would then be taken for a change of exposure.
        merged = self._figure & ~figure & ~_differs(self._view, view, TOLERANCE)
        if merged.mean() > MERGED:
            return HAS_JUMPED
        return WAS_CROSSED if figure.mean() > EMPTY and _has_long_edge(figure) else None

    def _note_entry(self, figure: Array, now: float) -> None:
        """At the side of the view, a brisk step may bring any share of a visitor into it."""
        (then, area_then), area = self._stride, float(figure.mean())
        if area <= EMPTY:
            self._largest_entry = 0.0
        elif SIDE < figure.nonzero()[1].mean() / SIZE[0] < 1 - SIDE:
            self._largest_entry = max(self._largest_entry, area - area_then)
        if now - then >= STRIDE:
            self._stride = now, area

    def _distrust_lasts(self, view: Array) -> float:
        if self._trusted is None or _differs(self._trusted, view, 2 * TOLERANCE).mean() < 0.2:
            return DISTRUST
        return LONG_DISTRUST


def _cells(pixels: Array, size: tuple[int, int] = SIZE) -> Array:
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _differs(wall: Array, view: Array, tolerance: Array | float) -> Array:
    return (abs(view - wall) - tolerance).max(-1) > 0


def _has_long_edge(figure: Array) -> bool:
    """Whether its outline runs straight for most of the view's height or width."""
    for mask, share in zip((figure, figure.T), LONG_EDGE):
        steps = np.ascontiguousarray(mask[:, 1:] != mask[:, :-1], np.uint8)
        wide = cv2.dilate(steps, np.ones((1, 2), np.uint8))
        lines = cv2.HoughLines(
            wide, 1, np.radians(1), int(share * len(mask)), min_theta=-0.6, max_theta=0.6
        )
        if lines is not None:
            return True
    return False
