"""Which of a face's cells are covered, as the deep profile's vote saw it."""

from collections.abc import Sequence

import numpy as np

from facevote.media.pictures import Array
from facevote_models.schema import Metadata

SET_ASIDE = 0.5  # of its usual weight


def visibility(weights: Sequence[float], metadata: Metadata) -> Array:
    """Return the share of its usual weight that each cell kept, given one face's weights."""
    own, usual = np.array([weights, metadata.weights])[:, : metadata.grid**2]
    kept = own / np.maximum(usual, 1e-9)
    return kept / kept.max()


def has_covered_eyes(weights: Sequence[float], metadata: Metadata) -> bool:
    """Whether the cells that hold the eyes were set aside, as they are behind sunglasses."""
    if metadata.profile != "deep":
        return False
    eyes = np.array(metadata.alignment.landmarks[:2])
    columns, rows = (eyes * metadata.grid // metadata.alignment.side).astype(int).T
    return not visibility(weights, metadata)[rows * metadata.grid + columns].mean() >= SET_ASIDE
