"""Which of a face's cells are covered, as the deep profile's vote saw it."""

from collections.abc import Sequence

import numpy as np

from facevote.media.pictures import Array
from facevote_models.schema import Metadata

SET_ASIDE = 0.5  # of its usual weight
EYES = np.s_[3, 1:6]  # the deep profile's cells from one temple to the other
EYES_SHOWN = 0.7  # sunglasses keep about 0.25 of these cells' weight, and clear glasses about 1


def visibility(weights: Sequence[float], metadata: Metadata) -> Array:
    """Return the share of its usual weight that each cell kept, given one face's weights."""
    own, usual = np.array([weights, metadata.weights])[:, : metadata.grid**2]
    kept = own / np.maximum(usual, 1e-9)
    return kept / kept.max()


def has_covered_eyes(weights: Sequence[float], metadata: Metadata) -> bool:
    """Whether the cells across the eyes count for little, as they do behind sunglasses."""
    if metadata.profile != "deep":
        return False
    return not visibility(weights, metadata).reshape(metadata.grid, -1)[EYES].mean() >= EYES_SHOWN
