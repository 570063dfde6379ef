"""Adding up a face's parallax until it has shown that it is solid.

It must be round and have a nose, and then show either its bones or its curve, since faces differ.
The amounts lie between real turns and composed paper masks: see `benchmarks.turns`.
"""

from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_device.vision.turn.parallax import Parallax

MOST_BACKWARD = 0.25  # of a swing's way; else the noise of a wobble could add up


def _at_least(amount: float, **weights: float) -> Array:
    """A weighted sum of the measures, scaled so that 1 is enough. Twist counts either way round."""
    sums = weights, weights | {"twist": -weights.get("twist", 0.0)}
    return np.array([[each.get(name, 0.0) / amount for name in Parallax._fields] for each in sums])


_IS_ROUND_WITH_A_NOSE = [
    _at_least(2.0, roundness=1),
    # A sheet that is folded, bent aslant or bent about a level line can seem round too.
    _at_least(0.5, roundness=0.75, crease=-1),
    _at_least(1.0, roundness=1, twist=-0.5),
    _at_least(0.8, roundness=1, dome=-0.35),
    _at_least(1.0, nose=1, roundness=-0.1),
]
# A little of a large nose or a deep fold leaks into the finer measures, and is taken off again.
_BONES = _at_least(
    0.7, bridge=0.9, inner_bridge=0.45, cheeks=0.65, dome=0.22,
    roundness=-0.2, nose=-0.22, crease=-0.2,
)  # fmt: skip
_CURVE = _at_least(
    0.7, dome=1, inner_dome=0.4, jaw=0.3,
    roundness=-0.25, nose=-0.1, crease=-0.2, inner_bridge=-0.4, twist=-0.2,
)  # fmt: skip
PROOFS = [np.vstack([*_IS_ROUND_WITH_A_NOSE, shape]) for shape in (_BONES, _CURVE)]


class Swing(NamedTuple):
    """A turn in one direction that ends with the latest step."""

    share: float  # of the evidence that is needed
    midway: list[int]  # the steps that begin at about a quarter, a half and three quarters of it


def best_swing(steps: Array) -> Swing:
    """`steps` has a row of parallax for each frame, oldest first."""
    swings = (
        _best(direction * steps[::-1], conditions) for direction in (1, -1) for conditions in PROOFS
    )
    share, steps_back = max(swings)
    return Swing(share, [len(steps) - 1 - each for each in steps_back])


def _best(newest_first: Array, conditions: Array) -> tuple[float, list[int]]:
    gains = newest_first @ conditions.T
    # Two photos that are swapped differ as a turn does, but in one step. So that one never counts.
    totals = gains.cumsum(0) - np.maximum.accumulate(gains).clip(0)
    way = newest_first[:, 0]
    is_one_way = (-way).clip(0).cumsum() <= MOST_BACKWARD * way.clip(0).cumsum()
    shares = totals.min(1).clip(0) * is_one_way
    # The shortest swing that is enough, or else the best.
    length = int(shares.clip(max=1).argmax()) + 1
    travelled = way[:length].cumsum()
    midway = (travelled >= travelled[-1] * np.array([[0.25], [0.5], [0.75]])).argmax(1)
    # The swing's first frame may show another face, which was swapped for this one.
    return float(shares[length - 1]), midway.clip(max=max(0, length - 2)).tolist()
