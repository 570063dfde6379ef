"""The spoof check: MiniFASNet judges a face together with its surroundings."""

from collections.abc import Iterable

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array
from facevote.session import open_session

SIDE = 80
CONTEXT = 2.7  # face boxes across, as the network was trained
LIVE = 1  # its output for a live face


class SpoofCheck:
    def __init__(self, network: bytes, threads: int = 1) -> None:
        self._session = open_session(network, threads)

    def liveness(self, pixels: Array, face: Detection, others: Iterable[Detection] = ()) -> float:
        """From 0 to 1. `others` are blanked, so a live face cannot vouch for a photo beside it."""
        extent = np.array(pixels.shape[1::-1])
        size = face.box[2:] * min(CONTEXT, *((extent - 1) / face.box[2:]))
        start = np.clip(face.centre - size / 2, 0, extent - 1 - size)
        (left, top), (right, bottom) = start.astype(int), (start + size).astype(int)
        view = cv2.resize(pixels[top : bottom + 1, left : right + 1], (SIDE, SIDE))

        def area(found: Detection) -> tuple[slice, slice]:
            corners = np.array([found.box[:2], found.box[:2] + found.box[2:]])
            (x0, y0), (x1, y1) = np.clip((corners - start) / size * SIDE, 0, SIDE).astype(int)
            return slice(y0, y1), slice(x0, x1)

        own = view[area(face)].copy()
        for other in others:
            view[area(other)] = view.mean(axis=(0, 1))
        view[area(face)] = own
        batch = view.transpose(2, 0, 1)[None].astype(np.float32)
        logits = self._session.run(None, {"input": batch})[0][0]
        odds = np.exp(logits - logits.max())
        return float(odds[LIVE] / odds.sum())
