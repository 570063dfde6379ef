"""Whether two groups of pictures show two people. Training and `enrol` both judge by it."""

from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array


class Apart(NamedTuple):
    """Limits on the mean score between two groups of pictures."""

    two: float  # below: they show two people
    maybe_two: float  # below: they do, if each group agrees with itself better by `gap`
    gap: float


APART_BY_CODES = Apart(two=0.3, maybe_two=0.45, gap=0.3)  # the deep profile's codes


def are_two_people(scores: Array, side: Array, limits: Apart) -> bool:
    """`scores` is pictures x pictures, and `side` marks those of one group."""
    between = scores[np.ix_(side, ~side)].mean()
    groups = [scores[np.ix_(each, each)] for each in (side, ~side) if each.sum() > 1]
    within = [group[np.triu_indices(len(group), 1)].mean() for group in groups]
    # Look-alikes at one camera reach `maybe_two`, but then each is far more like themselves.
    is_apart = len(within) == 2 and between < min(limits.maybe_two, min(within) - limits.gap)
    return bool(between < limits.two or is_apart)
