"""The deep finder: OpenCV's YuNet over the picture, then again on each face for its landmarks."""

import threading
from functools import lru_cache

import cv2
import numpy as np

from facevote.alignment import Detection, check_count, distinct, warp
from facevote.pictures import Array, shrink

SEARCH_SIDE = 320
GROUP_SIDE = 960  # larger pictures are also searched at this size, for their small faces
SMALLEST_SEEN = 20  # pixels at which YuNet finds a face reliably
# Landmarks are best on a face of this size: it halves the misses with sunglasses.
WINDOW, WINDOW_FACE = 128, 80
PROPOSED, ACCEPTED = 0.5, 0.6
SURE = 0.92  # below this the landmarks are averaged with those of the mirror image
MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]


class YunetFinder:
    def __init__(self, network: bytes) -> None:
        self._network = np.frombuffer(network, np.uint8)
        self._local = threading.local()

    def find(self, pixels: Array, smallest: float = 0) -> list[Detection]:
        longest = max(pixels.shape[:2])
        enough = SMALLEST_SEEN / smallest if smallest else np.inf
        proposals = self._propose(pixels, min(1.0, SEARCH_SIDE / longest, enough))
        if longest > GROUP_SIDE and enough > SEARCH_SIDE / longest:
            proposals = distinct(
                proposals + self._propose(pixels, min(GROUP_SIDE / longest, enough))
            )
        check_count(len(proposals))
        found = (self.follow(pixels, face) for face in proposals if face.size >= smallest / 2)
        return distinct(filter(None, found))

    def follow(self, pixels: Array, face: Detection) -> Detection | None:
        zoom = WINDOW_FACE / face.box[2:].max()
        shift = WINDOW / 2 - zoom * face.centre
        window = warp(pixels, np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]]), WINDOW)
        row = self._central(window)
        if row is None or row[14] < ACCEPTED:
            return None
        landmarks = row[4:14].reshape(5, 2)
        if row[14] < SURE and (mirror := self._central(cv2.flip(window, 1))) is not None:
            flipped = mirror[4:14].reshape(5, 2)[MIRRORED_LANDMARKS] * (-1, 1) + (WINDOW - 1, 0)
            landmarks = (landmarks + flipped) / 2
        box = np.concatenate([row[:2] - shift, row[2:4]]) / zoom
        return Detection(box, (landmarks - shift) / zoom, float(row[14]))

    def _propose(self, pixels: Array, zoom: float) -> list[Detection]:
        return [
            Detection(row[:4] / zoom, row[4:14].reshape(5, 2) / zoom, float(row[14]))
            for row in self._detect(shrink(pixels, zoom))
        ]

    def _central(self, window: Array) -> Array | None:
        """The face in the middle of a window; a neighbour at its edge never stands in."""
        rows = self._detect(window)
        offsets = np.abs(rows[:, :2] + rows[:, 2:4] / 2 - WINDOW / 2).max(1)
        return rows[offsets.argmin()] if len(rows) and offsets.min() < WINDOW_FACE * 0.4 else None

    def _detect(self, pixels: Array) -> Array:
        # OpenCV replans its network at each change of size, so each size keeps a detector.
        if not hasattr(self._local, "sized"):
            self._local.sized = lru_cache(maxsize=6)(self._create)
        below, beside = (-side % 32 for side in pixels.shape[:2])
        padded = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        rows = self._local.sized(padded.shape[1::-1]).detect(padded)[1]
        return np.empty((0, 15)) if rows is None else rows[(rows[:, 2:4] > 2).all(1)]

    def _create(self, size: tuple[int, int]) -> cv2.FaceDetectorYN:
        return cv2.FaceDetectorYN.create(
            "onnx", self._network, np.empty(0, np.uint8), size, PROPOSED
        )
