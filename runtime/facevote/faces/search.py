"""YuNet's coarse search for faces, in onnxruntime, which runs it about three times as fast."""

from functools import lru_cache

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote.session import open_session

STRIDES = (8, 16, 32)
OVERLAP = 0.3  # as OpenCV has it


class Searcher:
    def __init__(self, network: bytes, threads: int) -> None:
        self._session = open_session(network, threads)

    def boxes(self, pixels: Array, least: float) -> Array:
        """faces x (x, y, width, height, confidence). Both sides are multiples of 32."""
        scores, offsets = self._session.run(None, {"picture": pixels})
        likely = np.flatnonzero(scores >= least)
        places, offsets, scores = (
            _places(*pixels.shape[:2])[likely],
            offsets[likely],
            scores[likely, 0],
        )
        sizes = np.exp(offsets[:, 2:]) * places[:, 2:]
        boxes = np.hstack([(places[:, :2] + offsets[:, :2]) * places[:, 2:] - sizes / 2, sizes])
        kept = cv2.dnn.NMSBoxes(boxes.astype(int).tolist(), scores.tolist(), 0, OVERLAP)
        return np.column_stack([boxes, scores])[list(kept)]


@lru_cache(maxsize=8)
def _places(height: int, width: int) -> Array:
    """The column, row and stride of each output."""
    grids = (np.indices((height // each, width // each))[::-1].reshape(2, -1).T for each in STRIDES)
    rows = [np.column_stack([grid, np.full(len(grid), x)]) for grid, x in zip(grids, STRIDES)]
    return np.concatenate(rows).astype(np.float32)
