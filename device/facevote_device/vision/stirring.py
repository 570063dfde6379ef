"""Telling a face that moves from a frozen one, which an encoder redraws a little differently."""

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array
from facevote_device.vision.prepared_frame import PreparedFrame

CELLS = 8  # across a face; an encoder's errors all but cancel in a cell
# The mean change of the cells, in grey levels. Frozen faces reached 2.3 through x264 at CRF 35,
# and the stillest of eleven people who sat at a webcam passed 3 within a second.
STIRRED = 2.5
COUNTS_FOR = 1.0  # seconds


class Stirring:
    """Remembers when one track's face last changed."""

    def __init__(self, face: Detection, prepared: PreparedFrame) -> None:
        self._stirred_at = float("-inf")
        self._box = face.box
        self._before = self._cells(prepared)

    def is_recent(self, face: Detection, prepared: PreparedFrame) -> bool:
        if abs(self._cells(prepared) - self._before).mean() > STIRRED:
            self._stirred_at, self._box = prepared.time, face.box
            self._before = self._cells(prepared)
        return prepared.time - self._stirred_at <= COUNTS_FOR

    def _cells(self, prepared: PreparedFrame) -> Array:
        x, y, width, height = self._box.clip(0).astype(int)
        green = prepared.pixels[y : y + height, x : x + width, 1].astype(np.float32)
        if not green.size:  # the picture has shrunk
            return np.zeros((CELLS, CELLS), np.float32)
        return cv2.resize(green, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
