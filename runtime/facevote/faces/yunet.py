"""The deep finder: YuNet over the picture, then OpenCV's again on each face for its landmarks."""

from collections.abc import Sequence
from functools import lru_cache
from math import copysign
from typing import Literal

import cv2
import numpy as np

from facevote.faces.alignment import (
    Detection,
    check_count,
    distinct,
    is_portrait,
    others,
    transform,
    warp,
)
from facevote.faces.search import Searcher
from facevote.media.pictures import Array, shrink

SEARCH_SIDE = 192
GROUP_SIDES = (320, 960)  # a second search at half size, within these, finds the smaller faces
LARGE_PICTURE = 1000  # longer than this, even a portrait gets the second search
SMALLEST_SEEN = 20  # pixels at which YuNet finds a face reliably
# Landmarks are best on a face of this size: it halves the misses with sunglasses.
WINDOW, WINDOW_FACE = 128, 80
MIDDLE = (WINDOW - 1) / 2
PROPOSED, ACCEPTED = 0.5, 0.6
SURE = 0.92  # below this the landmarks are averaged with those of the mirror image
MIRRORED_LANDMARKS = [1, 0, 2, 4, 3]
# On a tilted or sideways face YuNet draws upright landmarks, and all faces so misaligned look
# alike. It is then a little less confident, so below this the window is tried at other turns.
UPRIGHT = 0.905
TURNS: tuple[float, ...] = (28, -28, 90, -90, 180)
TILTED = 7  # degrees; YuNet reports only a part of a tilt, so this may mean four times as much

# A camera's next frame is a cheaper second try, and a face that is to be enrolled deserves most.
Effort = Literal["quick", "usual", "careful"]


class YunetFinder:
    def __init__(self, network: bytes, searcher: bytes | None = None, threads: int = 1) -> None:
        """Without a `searcher`, as in a model of format 1, OpenCV does the search too."""
        self._searcher = Searcher(searcher, threads) if searcher else None
        self._network = np.frombuffer(network, np.uint8)
        # By size, since OpenCV replans at each change. A detector serves one thread at a time.
        self._idle = lru_cache(maxsize=6)(lambda _size: list[cv2.FaceDetectorYN]())

    def find(
        self,
        pixels: Array,
        smallest: float = 0,
        careful: bool = False,
        known: Sequence[Detection] = (),
        scale: float = 1,
    ) -> list[Detection]:
        longest = max(pixels.shape[:2])
        finest = min(1.0, SMALLEST_SEEN / smallest if smallest else 1.0)
        proposals = self._propose(pixels, zoom := min(finest, SEARCH_SIDE / longest))
        finer = min(finest, float(np.clip(longest * scale / 2, *GROUP_SIDES)) / longest)
        if finer > zoom and (
            longest * scale > LARGE_PICTURE or not is_portrait(proposals, longest)
        ):
            proposals = distinct(proposals + self._propose(pixels, finer))
        check_count(len(proposals))
        effort: Effort = "careful" if careful else "quick" if smallest else "usual"
        wanted = (face for face in others(proposals, known) if face.size >= smallest / 2)
        return distinct(filter(None, (self._settle(pixels, face, effort) for face in wanted)))

    def follow(self, pixels: Array, face: Detection) -> Detection | None:
        return self._look(pixels, face, _tilt(face))

    def _settle(self, pixels: Array, proposal: Detection, effort: Effort) -> Detection | None:
        """Find the turn at which the face is upright, and its landmarks there."""
        if (face := self._look(pixels, proposal, 0)) is None:
            return None
        gain = 0.003
        if effort == "careful" or (effort == "usual" and face.confidence < UPRIGHT):
            turns = TURNS if face.confidence < UPRIGHT else TURNS[:2]
        elif abs(_tilt(face)) > TILTED:
            turns = (copysign(TURNS[0], _tilt(face)),)
        else:  # it seems upright, so only a clear gain counts
            turns = (copysign(TURNS[0], _tilt(face)),) if face.confidence < SURE else ()
            gain = 0.013
        turn, best = 0.0, face.confidence
        for other in turns:
            row = _middle(self._boxes(warp(pixels, _window(proposal, other), WINDOW)))
            if row is not None and row[-1] > best + gain:
                turn, best = other, row[-1]
        if turn:
            face = self._look(pixels, proposal, turn) or face
            face, turn = self.follow(pixels, face) or face, _tilt(face)
        if face.confidence < SURE and (mirror := self._look(pixels, face, turn, mirrored=True)):
            return Detection(face.box, (face.landmarks + mirror.landmarks) / 2, face.confidence)
        return face

    def _look(
        self, pixels: Array, near: Detection, turn: float, mirrored: bool = False
    ) -> Detection | None:
        matrix = _window(near, turn, mirrored)
        if (row := _middle(self._detect(warp(pixels, matrix, WINDOW)))) is None:
            return None
        back, zoom = cv2.invertAffineTransform(matrix), _zoom(near)
        landmarks = transform(row[4:14].reshape(5, 2), back)
        size = (row[2:4] if abs(turn % 180 - 90) > 45 else row[3:1:-1]) / zoom
        box = np.append(transform(row[:2] + row[2:4] / 2, back) - size / 2, size)
        face = Detection(
            box, landmarks[MIRRORED_LANDMARKS] if mirrored else landmarks, float(row[14])
        )
        return face if face.confidence >= ACCEPTED else None

    def _propose(self, pixels: Array, zoom: float) -> list[Detection]:
        """Boxes with no landmarks."""
        small = shrink(pixels, zoom)
        below, beside = (-side % 32 for side in small.shape[:2])
        padded = cv2.copyMakeBorder(small, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        rows = self._boxes(padded)
        return [Detection(row[:4] / zoom, np.empty((0, 2)), float(row[-1])) for row in rows]

    def _boxes(self, pixels: Array) -> Array:
        """Rows that start with a box and end with its confidence."""
        searcher = self._searcher
        return _solid(searcher.boxes(pixels, PROPOSED)) if searcher else self._detect(pixels)

    def _detect(self, pixels: Array) -> Array:
        idle = self._idle(size := pixels.shape[1::-1])
        try:
            detector = idle.pop()
        except IndexError:
            detector = self._create(size)
        rows = detector.detect(pixels)[1]
        idle.append(detector)
        return np.empty((0, 15)) if rows is None else _solid(rows)

    def _create(self, size: tuple[int, int]) -> cv2.FaceDetectorYN:
        return cv2.FaceDetectorYN.create(
            "onnx", self._network, np.empty(0, np.uint8), size, PROPOSED
        )


def _zoom(near: Detection) -> float:
    return WINDOW_FACE / near.box[2:].max()


def _window(near: Detection, turn: float, mirrored: bool = False) -> Array:
    """The map from the picture to a window with this face in its middle."""
    matrix = cv2.getRotationMatrix2D((0, 0), turn, _zoom(near)) * [[-1 if mirrored else 1], [1]]
    matrix[:, 2] = MIDDLE - transform(near.centre, matrix)
    return matrix


def _middle(rows: Array) -> Array | None:
    """The face in the middle of a window; a neighbour at its edge never stands in."""
    offsets = np.abs(rows[:, :2] + rows[:, 2:4] / 2 - MIDDLE).max(1)
    return rows[offsets.argmin()] if len(rows) and offsets.min() <= 0.4 * WINDOW_FACE else None


def _solid(rows: Array) -> Array:
    return rows[(rows[:, 2:4] > 2).all(1)]


def _tilt(face: Detection) -> float:
    """Degrees clockwise, from the line of the eyes and that of the mouth."""
    across, down = face.landmarks[[1, 4]].sum(0) - face.landmarks[[0, 3]].sum(0)
    return float(np.degrees(np.arctan2(down, across)))
