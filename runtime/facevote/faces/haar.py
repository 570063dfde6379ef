"""The classic finder: OpenCV's Haar cascade for faces, then HOG regression for the eyes."""

import threading
from collections.abc import Sequence
from pathlib import Path

import cv2
import cv2.data
import numpy as np

from facevote.faces.alignment import (
    Detection,
    check_count,
    distinct,
    is_portrait,
    others,
    similarity,
    transform,
    warp,
)
from facevote.media.pictures import Array, shrink, to_grey
from facevote_models.schema import Alignment

ALIGNMENT = Alignment(side=64, colour=False, landmarks=[(18.5, 23.0), (44.5, 23.0)])
EYE_REGRESSION = Path(__file__).with_name("eyes.bin")  # made by benchmarks.fit_eyes
CASCADE = str(Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml"))
# The cascade only proposes boxes, which the regression corrects, so it can search coarsely.
SCALE_STEP = 1.3
SEARCH_SIDE, GROUP_SIDE = 160, 480  # the second search is skipped for a portrait
MARGIN = 16  # round the second search, so that the cascade sees a face that fills the picture
CASCADE_SIDE = 20

WINDOW = 64
WINDOW_EYES = np.array([[19.5, 24.0], [43.5, 24.0]])
BOX_EYES = np.array([[0.31, 0.39], [0.69, 0.39]])  # mean place of the eyes in the cascade's box
HOG = cv2.HOGDescriptor((WINDOW, WINDOW), (16, 16), (8, 8), (8, 8), 9)
FEATURES = HOG.getDescriptorSize() + 1


def window_features(grey: Array, eyes: Array) -> tuple[Array, Array]:
    """HOG features (and a bias) round a guess at the eyes, and the map back to the picture."""
    matrix = similarity(eyes, WINDOW_EYES)
    features = np.append(HOG.compute(warp(grey, matrix, WINDOW)), np.float32(1))
    return features, cv2.invertAffineTransform(matrix)


class HaarFinder:
    """`regression` is float16, steps x FEATURES x 5: a move for each eye, and a face score."""

    def __init__(self, regression: bytes) -> None:
        self._steps = np.frombuffer(regression, "<f2").reshape(-1, FEATURES, 5).astype(np.float32)
        self._local = threading.local()

    def find(
        self,
        pixels: Array,
        smallest: float = 0,
        careful: bool = False,
        known: Sequence[Detection] = (),
        scale: float = 1,
    ) -> list[Detection]:
        grey, longest = to_grey(pixels), max(pixels.shape[:2])
        faces = self._search(grey, zoom := min(1.0, SEARCH_SIDE / longest), smallest)
        if not is_portrait(faces, longest):
            finer = min(1.0, GROUP_SIDE / longest, CASCADE_SIDE / (smallest or 1e-9))
            if finer > zoom or not faces:
                faces = distinct(faces + self._search(grey, max(zoom, finer), smallest, MARGIN))
        return others(faces, known)

    def follow(self, pixels: Array, face: Detection) -> Detection | None:
        return self._refine(to_grey(pixels), face.landmarks)

    def _search(
        self, grey: Array, zoom: float, smallest: float, margin: int = 0
    ) -> list[Detection]:
        if not hasattr(self._local, "cascade"):
            self._local.cascade = cv2.CascadeClassifier(CASCADE)
        small = cv2.copyMakeBorder(
            shrink(grey, zoom), margin, margin, margin, margin, cv2.BORDER_REPLICATE
        )
        least = int(max(CASCADE_SIDE, smallest * zoom))
        found = self._local.cascade.detectMultiScale(small, SCALE_STEP, 1, minSize=(least, least))
        check_count(len(found))
        boxes = (np.reshape(found, (-1, 4)) - (margin, margin, 0, 0)) / zoom
        return distinct(
            filter(None, (self._refine(grey, box[:2] + BOX_EYES * box[2:]) for box in boxes))
        )

    def _refine(self, grey: Array, eyes: Array) -> Detection | None:
        for step in self._steps:
            features, back = window_features(grey, eyes)
            outcome = features @ step
            eyes = transform(WINDOW_EYES + outcome[:4].reshape(2, 2), back)
        if outcome[4] < 0.5:
            return None
        side = np.linalg.norm(eyes[1] - eyes[0]) / (BOX_EYES[1, 0] - BOX_EYES[0, 0])
        corner = eyes.mean(0) - BOX_EYES.mean(0) * side
        return Detection(np.array([*corner, side, side]), eyes, float(outcome[4]))
