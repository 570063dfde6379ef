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
MOST_ASIDE = 14.0  # pixels of a patch, or about 35 degrees
PORTRAIT_SIDE, PORTRAIT_FACE = 160, 96  # pixels


class Portrait(NamedTuple):
    """As much of a frame as it takes to say who a face is."""

    pixels: Array
    face: Detection
    aside: float  # how far its nose lies off the middle

    @classmethod
    def of(cls, pixels: Array, face: Detection, patch: Patch) -> "Portrait":
        zoom = min(1.0, PORTRAIT_FACE / face.size)
        shift = (PORTRAIT_SIDE / 2 - zoom * face.centre).round()
        matrix = np.column_stack([zoom * np.eye(2), shift])
        box = np.append(transform(face.box[:2], matrix), zoom * face.box[2:])
        moved = Detection(box, transform(face.landmarks, matrix), face.confidence)
        return cls(warp(pixels, matrix, PORTRAIT_SIDE), moved, abs(float(patch.nose[0])))


class _Step(NamedTuple):
    time: float
    parallax: Parallax
    portrait: Portrait  # from before the step


class Turn:
    """What a face has shown since it was last lost, covered or swapped."""

    def __init__(self) -> None:
        self.followed_since = float("inf")
        self.proof: Portrait | None = None  # the face, in the midst of a turn that was enough
        self._steps: deque[_Step] = deque()
        self._shares: deque[tuple[float, float]] = deque()
        self._last: tuple[float, Patch, Portrait] | None = None

    def share(self, now: float) -> float:
        """How much of the needed turn it has lately shown; 1 is enough."""
        return max((share for time, share in self._shares if now - time <= SWING_WITHIN), default=0)

    def is_followed(self, now: float) -> bool:
        return self._last is not None and now - self._last[0] <= LONGEST_STEP

    def is_shown(self, now: float) -> bool:
        """A proof lasts only while the face is followed, since it could be swapped unseen."""
        return self.proof is not None and self.is_followed(now)

    def see(self, pixels: Array, face: Detection, now: float) -> None:
        if self._last and now - self._last[0] < SHORTEST_STEP:
            return
        patch, last = Patch.of(pixels, face), self._last if self.is_followed(now) else None
        self._last = now, patch, Portrait.of(pixels, face, patch)
        if last and (flow := follow(last[1], patch)):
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
        if swing.share >= 1:
            portraits = [self._steps[at].portrait for at in swing.midway]
            # The more frontal it is, the surer it is to be recognised.
            best = min(filter(None, [self.proof, *portraits]), key=lambda each: each.aside)
            self.proof = best if best.aside <= MOST_ASIDE else None
