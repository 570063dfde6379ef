"""Simulating a turn: a still picture is given depth, and rendered from another side.

Lengths are in eye distances. `x` runs to the right and `y` down, from between the eyes, and depth
is towards the camera.
"""

from collections.abc import Callable

import cv2
import numpy as np

from facevote.faces.alignment import similarity, transform
from facevote.media.pictures import Array

Shape = Callable[[Array, Array], Array]  # the depth at x, y

EYES = np.array([[-0.5, 0.0], [0.5, 0.0]])
CAMERA = 10.0  # how far away it stands
NECK = -1.0  # the depth of what the head turns about
LAYERS = 24  # in which each ray looks for the surface


def bump(x: Array, y: Array, at: tuple[float, float], spread: tuple[float, float]) -> Array:
    return np.exp(-(((x - at[0]) / spread[0]) ** 2 + ((y - at[1]) / spread[1]) ** 2) / 2)


def head(x: Array, y: Array) -> Array:
    """A rounded face, with a nose, lips, brows and sockets of an adult's usual sizes."""
    skull = 1.3 * np.sqrt((1 - (x / 1.35) ** 2 - ((y - 0.2) / 2.4) ** 2).clip(0.02)) - 1.3
    nose = 0.3 * bump(x, y, (0, 0.55), (0.16, 0.17)) + 0.1 * bump(x, y, (0, 0.2), (0.1, 0.2))
    sockets = 0.2 * bump(abs(x), y, (0.47, 0.03), (0.26, 0.16))
    bridge, lips = 0.1 * bump(x, y, (0, 0), (0.3, 0.14)), 0.12 * bump(x, y, (0, 1.1), (0.3, 0.22))
    return skull + nose + lips - sockets - bridge


class Relief:
    """A picture, with the depth of each pixel. `eyes` are where its eyes are."""

    def __init__(self, picture: Array, eyes: Array, shape: Shape) -> None:
        self._picture, self._to_face = picture, similarity(eyes, EYES)
        pixels = np.dstack(np.meshgrid(range(picture.shape[1]), range(picture.shape[0])))
        self._places = transform(pixels, self._to_face).astype(np.float32)
        self._depth = shape(self._places[..., 0], self._places[..., 1]).astype(np.float32)

    def turned(self, yaw: float, pitch: float = 0.0) -> Array:
        """After a turn of so many degrees. The place between the eyes stays where it was."""
        turn = cv2.Rodrigues(np.radians([pitch, yaw, 0.0]))[0]
        camera = np.array([0, 0, CAMERA]) @ turn
        rays = np.dstack([self._places, np.full_like(self._depth, -CAMERA)]) @ turn
        slopes = rays[..., :2] / rays[..., 2:]
        to_picture = cv2.invertAffineTransform(self._to_face)
        at_zero = transform(camera[:2] - camera[2] * slopes, to_picture).astype(np.float32)
        slopes = (slopes @ to_picture[:, :2].T).astype(np.float32)
        places = at_zero + self._first_hit(at_zero, slopes)[..., None] * slopes
        return cv2.remap(self._picture, places, np.empty(0), cv2.INTER_LINEAR)

    def _first_hit(self, at_zero: Array, slopes: Array) -> Array:
        """The depth at which each ray first meets the surface, so near parts hide far ones."""
        levels = np.linspace(self._depth.min() - 1e-3, self._depth.max() + 1e-3, LAYERS)
        step, hit = float(levels[1] - levels[0]), np.zeros_like(self._depth)
        behind = np.zeros_like(hit)
        for level in levels.tolist():
            places, edge = at_zero + level * slopes, cv2.BORDER_REPLICATE
            gap = cv2.remap(self._depth, places, np.empty(0), cv2.INTER_LINEAR, None, edge) - level
            crosses = (behind > 0) & (gap <= 0)
            hit[crosses] = level + step * gap[crosses] / (behind - gap)[crosses]
            behind = gap
        return hit
