"""Does the camera see its own scene round this head? Round a picture's, it sees the picture."""

from typing import Literal, NamedTuple

import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array, shrink
from facevote_device.vision.scene.texture import LEAST_MARKS, Cells, centres, compare

Verdict = Literal["seen", "plain", "hidden"]

# Lengths are in face sizes.
REACH = 4.0  # of the window round a face
HEAD = 0.75, 0.95  # half the width and height of a head with its hair
RINGS = 0.8, 1.6, 3.2  # outside the head; a wider one is asked only if a narrower one is plain
FINE_BELOW = 48  # pixels; a larger face is judged at half size
LEAST_CELLS = 10  # of evidence, for a side of a ring to speak
SIDE_SHARE, WHOLE_SHARE = 0.5, 0.25  # of the evidence that must be the scene


class Window(NamedTuple):
    """The part of a view round one face."""

    area: tuple[slice, slice]
    zoom: float
    centre: Array  # of the face, in the window's pixels
    size: float

    @classmethod
    def round(cls, face: Detection, scale: float) -> "Window":
        """`scale` takes the frame's pixels to the view's."""
        centre, size = face.centre * scale, face.size * scale
        (left, top), (right, bottom) = (
            (centre + sign * REACH * size).clip(0).astype(int) for sign in (-1, 1)
        )
        zoom = 1.0 if size < FINE_BELOW else 0.5
        return cls(np.s_[top:bottom, left:right], zoom, (centre - (left, top)) * zoom, size * zoom)

    def cut(self, grey: Array) -> Array:
        return shrink(grey[self.area], self.zoom)

    def places(self, x: Array, y: Array) -> tuple[Array, Array]:
        """In face sizes from the face's centre."""
        return (x - self.centre[0]) / self.size, (y - self.centre[1]) / self.size


def beyond_head(across: Array, down: Array) -> Array:
    """How far outside the head these places are; negative on it, and on the body."""
    outside = (np.hypot(across / HEAD[0], (down + 0.1) / HEAD[1]) - 1) * HEAD[0]
    return np.where((down > 0.55) & (abs(across) < 1.7), -1, outside)


def sides_of(across: Array, down: Array) -> tuple[Array, Array, Array]:
    """Which of these places are above the head, which to its left, and which to its right."""
    is_above = -down > abs(across)
    return is_above, ~is_above & (across < 0), ~is_above & (across >= 0)


def judge(scene: Array, view: Array, window: Window) -> Verdict:
    """Both pictures are cut to the window. One side is enough: others may stand behind."""
    cells = compare(scene, view)
    across, down = window.places(*centres(cells))
    distance = beyond_head(across, down)
    verdicts = {_side(cells, np.where(side, distance, -1)) for side in sides_of(across, down)}
    marks = ((cells.seen | cells.hidden) & (distance > 0)).sum((1, 2))
    if marks.min() < LEAST_MARKS:
        return "plain"
    return "seen" if "seen" in verdicts and cells.share(distance > 0) >= WHOLE_SHARE else "hidden"


def _side(cells: Cells, distance: Array) -> Verdict:
    for reach in RINGS:
        seen, hidden, foreign = (
            int((each & (distance > 0) & (distance < reach)).sum()) for each in cells
        )
        if (evidence := seen + hidden + foreign) >= LEAST_CELLS:
            return "seen" if seen >= SIDE_SHARE * evidence else "hidden"
    return "plain"
