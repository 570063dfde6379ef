"""Comparing two grey pictures cell by cell, whatever their light."""

from typing import NamedTuple

import cv2
import numpy as np

from facevote.media.pictures import Array, shrink, to_grey

SIDE = 640  # the longest that a scene is kept at
STEP = 6  # pixels between cells, which are twice as wide
# Deviations of a cell's gradient, in grey levels a pixel. A sensor's noise gives about 0.2.
MARKED, STRIKING = 0.45, 1.5
ALIKE, UNLIKE = 0.7, 0.4  # correlations
LEAST_MARKS = 10  # cells, in each direction
FEW_MARKS = 0.1  # of the cells
GLARE = 250  # grey level; an exposure that rose this far hides the scene


def reduced(pixels: Array) -> Array:
    """A frame as scenes are kept."""
    return to_grey(shrink(pixels, min(1.0, SIDE / max(pixels.shape[:2]))))


class Cells(NamedTuple):
    """Each is 2 x rows x columns: for upright edges, and for level ones.

    An edge still matches itself after a shift along it, so only the two together prove a match.
    """

    seen: Array  # the scene has marks here, and the view shows them
    hidden: Array  # it has marks, and the view does not show them
    foreign: Array  # the view has strong marks that the scene lacks

    def share(self, where: Array | bool = True) -> float:
        """Of the scene's marks that are seen, in the worse direction."""
        seen, hidden = ((each & where).sum((1, 2)) for each in (self.seen, self.hidden))
        return float((seen / np.maximum(seen + hidden, 1)).min())


def gradients(grey: Array) -> tuple[Array, Array]:
    soft = cv2.GaussianBlur(grey.astype(np.float32), (7, 7), 1.2)
    return cv2.Sobel(soft, -1, 1, 0, ksize=1, scale=0.5), cv2.Sobel(
        soft, -1, 0, 1, ksize=1, scale=0.5
    )


def _by_cell(values: Array) -> Array:
    rows, columns = max(2, values.shape[0] // STEP), max(2, values.shape[1] // STEP)
    blocks = cv2.resize(
        values[: rows * STEP, : columns * STEP], (columns, rows), interpolation=cv2.INTER_AREA
    )
    return (blocks[1:, 1:] + blocks[1:, :-1] + blocks[:-1, 1:] + blocks[:-1, :-1]) / 4


def centres(cells: Cells) -> tuple[Array, Array]:
    """The pixel x of each column of cells, and the y of each row, to broadcast."""
    rows, columns = cells.seen.shape[1:]
    return STEP * (np.arange(columns) + 1.0), STEP * (np.arange(rows)[:, None] + 1.0)


def compare(scene: Array, view: Array) -> Cells:
    is_visible = _by_cell((view >= GLARE).astype(np.float32)) < 0.5
    gain = min(4.0, (view.mean() + 1) / (scene.mean() + 1))
    parts = []
    for a, b in zip(gradients(scene), gradients(view)):
        mean_a, mean_b = _by_cell(a), _by_cell(b)
        spread_a = np.sqrt(np.maximum(_by_cell(a * a) - mean_a**2, 1e-6))
        spread_b = np.sqrt(np.maximum(_by_cell(b * b) - mean_b**2, 1e-6))
        likeness = (_by_cell(a * b) - mean_a * mean_b) / (spread_a * spread_b)
        is_marked, is_unlike = spread_a * min(1.0, gain) > MARKED, likeness < UNLIKE
        is_strong = spread_b > np.maximum(STRIKING, 3 * gain * spread_a)
        parts.append(
            (
                is_marked & (likeness > ALIKE),
                is_marked & is_unlike & is_visible,
                ~is_marked & is_unlike & is_strong,
            )
        )
    return Cells(*map(np.array, zip(*parts)))


def likeness(scene: Array, view: Array) -> float:
    """The share of a whole scene's marks that a view shows."""
    return compare(shrink(scene, 0.5), shrink(view, 0.5)).share()


def is_plain(view: Array) -> bool:
    """Too few marks, above where shoulders come, to tell it from a picture of a wall."""
    return bool(_marks(view).sum((1, 2)).min() < LEAST_MARKS)


def is_mostly_plain(view: Array) -> bool:
    """So few marks that a visitor may hide them all, or stand far from them."""
    return bool(_marks(view).mean((1, 2)).min() < FEW_MARKS)


def _marks(view: Array) -> Array:
    upper = shrink(view[: len(view) * 3 // 4], 0.5)
    return compare(upper, upper).seen
