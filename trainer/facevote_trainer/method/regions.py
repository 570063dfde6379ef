"""Cutting grey faces into a grid of normalised regions."""

from functools import cache
from itertools import pairwise, product

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Normalisation

TINY = 1e-6


def unit(vectors: Array) -> Array:
    """Unit length along the last axis; zero stays zero."""
    return vectors / (np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None] + TINY)


@cache
def layout(height: int, width: int, grid: int) -> tuple[Array, Array]:
    """Each region's pixel indices, and a mask that is 0 where a smaller region is padded."""
    pixels = np.arange(height * width).reshape(height, width)
    rows, columns = (pairwise(np.arange(grid + 1) * side // grid) for side in (height, width))
    cells = [pixels[a:b, c:d].ravel() for (a, b), (c, d) in product(rows, columns)]
    sizes = np.array([len(cell) for cell in cells])
    mask = np.arange(sizes.max()) < sizes[:, None]
    indices = np.zeros(mask.shape, np.int64)
    indices[mask] = np.concatenate(cells)
    return indices, mask.astype(np.float32)


def cut(faces: Array, grid: int, normalisation: Normalisation) -> Array:
    """faces x height x width -> regions x faces x pixels.

    In memory the faces come last: a region has too few pixels for NumPy's inner loop.
    """
    indices, mask = layout(*faces.shape[1:], grid)
    regions = cv2.transpose(faces.reshape(len(faces), -1)).take(indices, 0).astype(np.float32)
    padding = mask == 0
    regions[padding] = 0
    if normalisation == "none":
        regions /= 255
    elif normalisation == "sum":
        regions /= regions.sum(1, keepdims=True) + TINY
    elif normalisation == "centred":
        # Scaled up, not averaged: whole numbers stay exact, so a flat region is exactly zero.
        totals = regions.sum(1, keepdims=True)
        regions *= mask.sum(1)[:, None, None]
        regions -= totals
        regions[padding] = 0
    return regions.mT if normalisation in ("none", "sum") else unit(regions.mT)


def shifted(faces: Array, reach: int) -> Array:
    """faces x height x width -> faces x shifts x height x width, repeating the edge pixels."""
    padded = np.pad(faces, ((0, 0), (reach, reach), (reach, reach)), "edge")
    views = np.lib.stride_tricks.sliding_window_view(padded, faces.shape[1:], axis=(1, 2))
    return views.reshape(len(faces), -1, *faces.shape[1:])
