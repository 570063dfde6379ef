"""Noticing that someone else took a turn before the camera while photos were taken."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from facevote.faces.quality import appearance
from facevote.faces.two_people import APART_BY_CODES, Apart, are_two_people
from facevote.media.pictures import Array

# A turned head changes the pixels nearly as much as another face does. So no score tells by
# itself, and neither does a moment.
APART_BY_PIXELS = Apart(two=-1, maybe_two=0.45, gap=0.35)
FEWEST_BY_PIXELS = 3


def is_one_person(faces: Sequence[Array], cells: Sequence[Array]) -> bool:
    """Whether no run of these aligned faces, in the order taken, shows someone else.

    `cells` has a deep model's cells for each face. With no such model, the pixels must do.
    """
    if cells:
        codes = np.sum(cells, axis=1, dtype=np.float32)
        looks = codes / np.linalg.norm(codes, axis=1, keepdims=True)
        limits, fewest = APART_BY_CODES, 1
    else:
        looks = np.array([appearance(face) for face in faces])
        limits, fewest = APART_BY_PIXELS, FEWEST_BY_PIXELS
    scores, order = looks @ looks.T, np.arange(len(faces))
    return not any(
        are_two_people(scores, (start <= order) & (order < end), limits)
        for start, end in combinations(range(len(faces)), 2)
        if fewest <= end - start <= len(faces) - fewest
    )
