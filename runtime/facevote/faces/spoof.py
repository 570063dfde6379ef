"""The spoof check: MiniFASNet judges a face together with its surroundings."""

from collections.abc import Iterable

import cv2
import numpy as np

from facevote.faces.alignment import Detection, transform
from facevote.media.pictures import Array
from facevote.session import open_session

SIDE = 80
CONTEXT = 2.7  # face sizes across, as the network was trained
LOWER = 0.06  # face sizes; its own detector's square boxes sit this much lower
LIVE = 1  # its output for a live face


class SpoofCheck:
    def __init__(self, network: bytes, threads: int = 1) -> None:
        self._session = open_session(network, threads)

    def liveness(
        self,
        pixels: Array,
        face: Detection,
        others: Iterable[Detection] = (),
        context: float = CONTEXT,
    ) -> float:
        """From 0 to 1. `others` are blanked, so a live face cannot vouch for a photo beside it."""
        extent = np.array(pixels.shape[1::-1])
        side = min(context * face.size, *(extent - 1))
        middle = np.clip(
            np.add(face.centre, (0, LOWER * face.size)), side / 2, extent - 1 - side / 2
        )
        matrix = cv2.getRotationMatrix2D((0, 0), face.lean, SIDE / side)
        matrix[:, 2] = (SIDE - 1) / 2 - transform(middle, matrix)
        # It judges fine grain, so the picture is sampled and not smoothed.
        view = cv2.warpAffine(pixels, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)

        def area(found: Detection) -> tuple[slice, slice]:
            corners = (
                transform(found.centre, matrix) + np.outer((-0.5, 0.5), found.box[2:]) * SIDE / side
            )
            (x0, y0), (x1, y1) = corners.clip(0, SIDE).astype(int)
            return slice(y0, y1), slice(x0, x1)

        own = view[area(face)].copy()
        for other in others:
            view[area(other)] = view.mean(axis=(0, 1))
        view[area(face)] = own
        batch = view.transpose(2, 0, 1)[None].astype(np.float32)
        logits = self._session.run(None, {"input": batch})[0][0]
        odds = np.exp(logits - logits.max())
        return float(odds[LIVE] / odds.sum())
