"""Following one face's surface from frame to frame, to see it turn."""

from collections import deque
from typing import NamedTuple

import numpy as np

from facevote.faces.alignment import Detection, transform, warp
from facevote.media.pictures import Array
from facevote_device.vision.turn.flow import Patch, follow
from facevote_device.vision.turn.parallax import Parallax, measure
from facevote_device.vision.turn.solidity import best_swing

SHORTEST_STEP, LONGEST_STEP = 0.03, 0.55  # seconds; a faster camera adds only work
SWING_WITHIN = 3.0  # seconds
PORTRAIT_SIDE, PORTRAIT_FACE = 160, 96  # pixels


class Portrait(NamedTuple):
    """As much of a frame as it takes to say who a face is."""

    pixels: Array
    face: Detection

    @classmethod
    def of(cls, pixels: Array, face: Detection) -> "Portrait":
        zoom = min(1.0, PORTRAIT_FACE / face.size)
        shift = (PORTRAIT_SIDE / 2 - zoom * face.centre).round()
        matrix = np.column_stack([zoom * np.eye(2), shift])
        box = np.append(transform(face.box[:2], matrix), zoom * face.box[2:])
        moved = Detection(box, transform(face.landmarks, matrix), face.confidence)
        return cls(warp(pixels, matrix, PORTRAIT_SIDE), moved)


class _Step(NamedTuple):
    time: float
    parallax: Parallax
    portrait: Portrait  # from before the step


class Turn:
    """What a face has shown since it was last lost, covered or swapped."""

    def __init__(self) -> None:
        self.followed_since = float("inf")
        self.proof: Portrait | None = None  # the face, halfway through a turn that was enough
        self._steps: deque[_Step] = deque()
        self._shares: deque[tuple[float, float]] = deque()
        self._last: tuple[float, Patch, Portrait] | None = None

    def share(self, now: float) -> float:
        """How much of the needed turn it has lately shown; 1 is enough."""
        return max((share for time, share in self._shares if now - time <= SWING_WITHIN), default=0)

    def see(self, pixels: Array, face: Detection, now: float) -> None:
        if self._last and now - self._last[0] < SHORTEST_STEP:
            return
        patch, last = Patch.of(pixels, face), self._last
        self._last = now, patch, Portrait.of(pixels, face)
        if last and now - last[0] <= LONGEST_STEP and (flow := follow(last[1], patch)):
            self._add(_Step(now, measure(flow, last[1].nose), last[2]))
        else:
            self.followed_since = now
            self.start_over()

    def start_over(self) -> None:
        """Forget the turn, which was not good enough after all."""
        self.proof = None
        self._steps.clear()

    def _add(self, step: _Step) -> None:
        self._steps.append(step)
        while step.time - self._steps[0].time > SWING_WITHIN:
            self._steps.popleft()
        swing = best_swing(np.array([each.parallax for each in self._steps]))
        self._shares.append((step.time, swing.share))
        while step.time - self._shares[0][0] > SWING_WITHIN:
            self._shares.popleft()
        if swing.share >= 1 and self.proof is None:
            self.proof = self._steps[swing.halfway].portrait
