"""Where a face is, and the one alignment that the trainer and the runtime share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from facevote.limits import MAX_FACES
from facevote.media.pictures import Array, shrink, to_grey
from facevote_models.errors import PictureError
from facevote_models.schema import Alignment

UPRIGHT_WITHIN = 12  # degrees


@dataclass(frozen=True, eq=False)
class Detection:
    box: Array  # x, y, width, height
    landmarks: Array  # points x 2; the eyes come first, picture-left then picture-right
    confidence: float

    @property
    def centre(self) -> Array:
        return self.box[:2] + self.box[2:] / 2

    @property
    def size(self) -> float:
        """The side of a square of the box's area."""
        return float(np.sqrt(self.box[2] * self.box[3]))

    @property
    def lean(self) -> float:
        """Degrees clockwise, by the eyes; 0 for a head that is as good as upright."""
        across, down = self.landmarks[1] - self.landmarks[0]
        degrees = float(np.degrees(np.arctan2(down, across)))
        return degrees if abs(degrees) > UPRIGHT_WITHIN else 0.0

    def shifted(self, by: Array) -> "Detection":
        return Detection(self.box + np.append(by, (0, 0)), self.landmarks + by, self.confidence)

    def overlap(self, other: "Detection") -> float:
        """The share of the smaller box that lies inside the other."""
        start = np.maximum(self.box[:2], other.box[:2])
        end = np.minimum(self.box[:2] + self.box[2:], other.box[:2] + other.box[2:])
        return float(np.prod(np.maximum(end - start, 0))) / min(self.size, other.size) ** 2


class Finder(Protocol):
    """Finds faces and their eyes. Safe to call from several threads."""

    def find(
        self,
        pixels: Array,
        smallest: float = 0,
        careful: bool = False,
        known: Sequence[Detection] = (),
        scale: float = 1,
    ) -> list[Detection]:
        """Every face but the `known`, largest first. `smallest` saves work; `careful` adds some.

        `scale` is that of a reduced picture, which is searched as its original would be.
        """

    def follow(self, pixels: Array, face: Detection) -> Detection | None:
        """Look again in a small window round where a face was."""


def distinct(faces: Iterable[Detection]) -> list[Detection]:
    """Drop the less certain of any two detections of one face; largest first."""
    kept: list[Detection] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if all(face.overlap(other) < 0.6 for other in kept):
            kept.append(face)
    return sorted(kept, key=lambda face: -face.size)


def others(faces: Iterable[Detection], known: Sequence[Detection]) -> list[Detection]:
    def is_same(a: Detection, b: Detection) -> bool:
        return a.overlap(b) > 0.6 and 2 / 3 < a.size / b.size < 3 / 2

    return [face for face in faces if not any(is_same(face, each) for each in known)]


def is_portrait(faces: list[Detection], longest_side: int) -> bool:
    """Beside a face this large, faces that a coarse search misses are background."""
    return any(face.size > longest_side / 5 for face in faces)


def check_count(faces: int) -> None:
    if faces > MAX_FACES:
        raise PictureError(f"the picture has more than the limit of {MAX_FACES} faces")


def similarity(points: Array, target: Array) -> Array:
    """The 2x3 rotation, scale and shift that best maps `points` onto `target`."""
    source, goal = points @ (1, 1j), target @ (1, 1j)
    source_mean, goal_mean = source.sum() / len(source), goal.sum() / len(goal)
    centred = source - source_mean
    turn = np.vdot(centred, goal) / max(np.vdot(centred, centred).real, 1e-9)
    shift = goal_mean - turn * source_mean
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def transform(points: Array, matrix: Array) -> Array:
    return points @ matrix[:, :2].T + matrix[:, 2]


def warp(pixels: Array, matrix: Array, side: int) -> Array:
    """A square view through a similarity. A large face is shrunk first, so it does not alias."""
    zoom = float(np.hypot(*matrix[0, :2]))
    if 0 < zoom < 0.6:
        square = np.array([[0, 0], [side, 0], [0, side], [side, side]])
        corners = transform(square, cv2.invertAffineTransform(matrix))
        extent = np.array(pixels.shape[1::-1])
        start = np.clip(corners.min(0) - 2, 0, extent - 1).astype(int)
        end = np.clip(corners.max(0) + 3, start + 1, extent).astype(int)
        pixels = shrink(pixels[start[1] : end[1], start[0] : end[0]], 2.0 ** round(np.log2(zoom)))
        step = (end - start) / pixels.shape[1::-1]
        origin = transform(start + (step - 1) / 2, matrix)
        matrix = np.column_stack([matrix[:, :2] * step, origin])
    return cv2.warpAffine(pixels, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def align(pixels: Array, face: Detection, alignment: Alignment) -> Array:
    """The graph's input: side x side, BGR or grey."""
    matrix = similarity(face.landmarks, np.array(alignment.landmarks))
    view = warp(pixels, matrix, alignment.side)
    return view if alignment.colour else to_grey(view)
