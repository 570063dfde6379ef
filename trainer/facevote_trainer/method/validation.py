"""Scoring each enrolled photo with that photo held out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.space import Space, compare
from facevote_trainer.method.weights import folds

# Enough for 50 or 64 weights, and it keeps the folds' cost level however large the gallery is.
MAX_PEOPLE, MAX_PHOTOS, MAX_FOLDS = 150, 8, 5


class HeldOut(NamedTuple):
    similarity: Array  # probes x people x regions
    truth: Array
    photos: Array  # the number of the photo that each probe is


def hold_out(
    faces: Array, labels: Array, regions: int, learn: Callable[[Array, Array], Space]
) -> HeldOut:
    nothing = np.empty(0, int)
    parts = [(np.empty((0, labels.max() + 1, regions), np.float32), nothing, nothing)]
    for held in folds(labels, MAX_FOLDS):
        rest = faces[~held], labels[~held]
        parts.append(
            (compare(learn(*rest), faces[held], *rest), labels[held], np.flatnonzero(held))
        )
    return HeldOut(*map(np.concatenate, zip(*parts)))
