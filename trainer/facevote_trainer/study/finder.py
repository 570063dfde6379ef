"""Hoo's sliding-window eigenface finder, measured against the Haar detector."""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from facevote.batch.table import read_rows
from facevote.faces import haar
from facevote.media.pictures import Array, read_picture, shrink, to_grey
from facevote_models.errors import FacevoteError
from facevote_trainer.study.datasets import resized
from facevote_trainer.study.face_space import FaceSpace
from facevote_trainer.study.protocol import Row, Study

WINDOW = 24
FACE_SHARES = np.geomspace(0.2, 0.7, 10)  # of the picture's shorter side
LEAST_TEXTURE = 0.5  # of that of the median training face


def texture(grey: Array) -> Array:
    """The average absolute gradient in each window, by its top-left corner."""
    gradient = np.abs(np.gradient(grey.astype(np.float32))).sum(0)
    return (
        cv2.matchTemplate(gradient, np.ones((WINDOW, WINDOW), np.float32), cv2.TM_CCORR) / WINDOW**2
    )


class EigenfaceFinder:
    def __init__(self, faces: Array) -> None:
        small = np.array([resized(face, WINDOW) for face in faces])
        self.space = FaceSpace(small, 10)
        self._least_texture = LEAST_TEXTURE * np.median([texture(face) for face in small])

    def distances(self, grey: Array) -> Array:
        """Every window's distance from face space, by correlation and not window by window."""

        def dot(vector: Array) -> Array:
            template = vector.reshape(WINDOW, WINDOW).astype(np.float32)
            match = cv2.matchTemplate(grey.astype(np.float32), template, cv2.TM_CCOEFF_NORMED)
            return match * np.linalg.norm(vector)

        mean = self.space.mean
        inside = sum((dot(axis) - mean @ axis) ** 2 for axis in self.space.axes.T)
        return 1 - 2 * dot(mean) + mean @ mean - inside

    def find(self, grey: Array, needs_texture: bool = True) -> Array | None:
        """The box of the window that is nearest to face space."""
        best, box = np.inf, None
        for side in FACE_SHARES * min(grey.shape):
            small = shrink(grey, WINDOW / side)
            distances = self.distances(small)
            if needs_texture:
                distances[texture(small) < self._least_texture] = np.inf
            y, x = np.unravel_index(distances.argmin(), distances.shape)
            if distances[y, x] < best:
                best, box = distances[y, x], np.array([x, y, WINDOW, WINDOW]) * side / WINDOW
        return box


def finder(study: Study) -> Iterator[Row]:
    """How often the best box holds both eyes, in its upper part, at a face's scale."""
    photos = list(_marked(study.photos))
    eigen, classic = (
        EigenfaceFinder(study.data.pixels),
        haar.HaarFinder(haar.EYE_REGRESSION.read_bytes()),
    )
    finders: dict[str, Callable[[Array], Array | None]] = {
        "eigenfaces": lambda grey: eigen.find(grey, needs_texture=False),
        "eigenfaces, texture filter": eigen.find,
        "haar": lambda grey: next((face.box for face in classic.find(grey)), None),
    }
    for name, find in finders.items():
        began = time.perf_counter()
        hits = [
            _is_hit(find(grey), eyes) for grey, eyes in study.progress(photos, name, len(photos))
        ]
        yield {
            "data": study.data.name,
            "finder": name,
            "pictures": len(hits),
            "accuracy": round(float(np.mean(hits)), 4),
            "ms": round(1000 * (time.perf_counter() - began) / len(hits), 1),
        }


def _is_hit(box: Array | None, eyes: Array) -> bool:
    if box is None:
        return False
    places = (eyes - box[:2]) / box[2:]
    return bool((places > 0).all() and (places < (1, 0.6)).all() and np.ptp(places[:, 0]) > 0.25)


def _marked(folder: Path | None) -> Iterator[tuple[Array, Array]]:
    columns = ("image", "left_x", "left_y", "right_x", "right_y")
    if folder is None or not (table := folder / "eyes.csv").is_file():
        listed = ", ".join(columns)
        raise FacevoteError(f"this experiment needs --photos DIR, with an eyes.csv of {listed}")
    if not (rows := list(read_rows(table, columns))):
        raise FacevoteError(f"{table} lists no picture")
    for line, cells, problem in rows:
        numbers = [cells[name].replace(",", ".") for name in columns[1:]]
        if problem or not all(
            re.fullmatch(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?", each) for each in numbers
        ):
            raise FacevoteError(f"{table}, line {line}: {problem or 'an eye is not a number'}")
        picture = read_picture(folder / cells["image"])
        yield to_grey(picture.pixels), np.array(numbers, float).reshape(2, 2) / picture.scale
