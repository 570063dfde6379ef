"""Adding up a face's parallax until it has shown that it is solid.

There are two ways to show it, since faces differ: some have a flat bridge, and some a flat outline.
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
    # A sheet that is bent aslant, or about a level line, is a little round from side to side too.
    _at_least(1.0, roundness=1, twist=-0.6),
    _at_least(0.8, roundness=1, dome=-0.5),
    _at_least(0.9, nose=1, roundness=-0.1),
]
# A little of a large nose or a deep fold leaks into the finer measures, and is taken off again.
BY_ITS_BRIDGE = np.vstack(
    [
        *_IS_ROUND_WITH_A_NOSE,
        _at_least(0.3, bridge=1),
        _at_least(
            0.7, bridge=1, jaw=0.15, dome=-0.15, roundness=-0.03, nose=-0.1, crease=-0.4, twist=-0.2
        ),
    ]
)
BY_ITS_CURVE = np.vstack(
    [
        *_IS_ROUND_WITH_A_NOSE,
        _at_least(0.4, roundness=0.55, crease=-1),
        _at_least(0.7, dome=1, bridge=-0.25, roundness=-0.3, nose=-0.12, crease=-0.6, twist=-0.45),
    ]
)


class Swing(NamedTuple):
    """A turn in one direction that ends with the latest step."""

    share: float  # of the evidence that is needed
    midway: list[int]  # the steps that begin at about a quarter, a half and three quarters of it


def best_swing(steps: Array) -> Swing:
    """`steps` has a row of parallax for each frame, oldest first."""
    swings = (
        _best(direction * steps[::-1], conditions)
        for direction in (1, -1)
        for conditions in (BY_ITS_BRIDGE, BY_ITS_CURVE)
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
