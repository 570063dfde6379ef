"""How each part of a face moved from one frame to the next.

Lengths are in the pixels of a patch, in which the eyes are 35 apart.
"""

from typing import NamedTuple

import cv2
import numpy as np

from facevote.faces.alignment import Detection, similarity, transform, warp
from facevote.media.pictures import Array, to_grey

SIDE, MIDDLE = 120, 56
LANDMARKS = np.array([(38.3, 51.6), (73.7, 51.6), (56.0, 71.7), (41.4, 92.3), (70.6, 92.3)])
NOSE, OTHERS = 2, [0, 1, 3, 4]
POINTS = np.mgrid[26:87:5, 32:113:5].reshape(2, -1).T.astype(np.float32, order="C")
WINDOW = 9  # round each point; a wider one would smear the nose into the cheeks
FARTHEST = 3.0  # that a point may move once the face's overall move is undone
ALIKE = 0.7  # the correlation at which a point's window is the same in both frames
LEAST_FOLLOWED = 0.38  # of the points; with fewer, this is not the surface that it was
LEAST_VARIANCE, NOISE, GRAIN = 0.06, 0.05, 20  # of a point's move; fitted to real turns


class Patch(NamedTuple):
    """A face with its eyes and mouth in their usual places, and its light evened out."""

    pixels: Array
    nose: Array  # how far it lies from its usual place; zero if the finder gives only eyes

    @classmethod
    def of(cls, pixels: Array, face: Detection) -> "Patch":
        if len(face.landmarks) == len(LANDMARKS):
            found = np.column_stack([face.landmarks[OTHERS], np.ones(len(OTHERS))])
            matrix = np.linalg.lstsq(found, LANDMARKS[OTHERS])[0].T
            nose = transform(face.landmarks[NOSE], matrix) - LANDMARKS[NOSE]
        else:
            matrix, nose = similarity(face.landmarks, LANDMARKS[:2]), np.zeros(2)
        grey = to_grey(warp(pixels, matrix, SIDE)).astype(np.float32)
        detail = _blurred(grey, 0.6) - _blurred(grey, 4)
        contrast = np.sqrt(_blurred(detail**2, 6)) + 2
        return cls((128 + 32 * detail / contrast).clip(0, 255).astype(np.uint8), nose)


class Flow(NamedTuple):
    """One value for each of the POINTS."""

    across: Array  # its move to the right
    weights: Array  # one over that move's variance; zero if the point was lost


def follow(before: Patch, after: Patch) -> Flow | None:
    """None if too little of the face can be found again."""
    overall = _overall_move(before.pixels, after.pixels)
    steadied = _sampled(after.pixels, overall, cv2.INTER_CUBIC)
    ends, is_found = _track(before.pixels, steadied, POINTS, WINDOW, levels=0)
    first, second = _windows(before.pixels, POINTS), _windows(steadied, ends)
    likeness = _mean(first * second) / np.sqrt(_mean(first**2) * _mean(second**2) + 1e-6)
    is_followed = is_found & (likeness > ALIKE) & (abs(ends - POINTS).max(1) < FARTHEST)
    if is_followed.mean() < LEAST_FOLLOWED:
        return None
    mismatch = _mean((first - second) ** 2) + GRAIN
    variance = LEAST_VARIANCE + NOISE * mismatch / (_upright_edges((first + second) / 2) + 1)
    across = _sampled(overall, ends[:, None])[:, 0, 0] - POINTS[:, 0]
    return Flow(across, is_followed / variance)


def fit(shapes: Array, moves: Array, weights: Array, outlier: float, rounds: int = 3) -> Array:
    """The amount of each shape (a column) in the moves. Misses beyond `outlier` count for less."""
    trust, steadying = weights, 0.01 * np.eye(shapes.shape[1])
    for _ in range(rounds):
        weighted = shapes.T * trust
        amounts = np.linalg.solve(weighted @ shapes + steadying, weighted @ moves)
        misses = (moves - shapes @ amounts).reshape(len(moves), -1)
        trust = weights / (1 + (misses**2).sum(1) / outlier**2)
    return amounts


def quadratics(places: Array) -> Array:
    """1, x, y, x², xy and y² at each place. They hold any move of a flat sheet."""
    x, y = np.moveaxis((places - (MIDDLE, 70)) / 35, -1, 0)
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], -1).astype(np.float32)


_PIXELS = np.dstack(np.meshgrid(range(SIDE), range(SIDE))).astype(np.float32)
_FEW = np.ascontiguousarray(POINTS[::3])
_AT_PIXELS, _AT_FEW = quadratics(_PIXELS), quadratics(_FEW)
_AROUND = _PIXELS[: WINDOW + 2, : WINDOW + 2].reshape(-1, 2).T.copy() - (WINDOW + 1) / 2


def _overall_move(before: Array, after: Array) -> Array:
    """Where each pixel went, if the face were a smooth sheet."""
    ends, is_found = _track(before, after, _FEW, 13, levels=2)
    amounts = fit(_AT_FEW, ends - _FEW, is_found, outlier=1.0, rounds=4)
    return _PIXELS + _AT_PIXELS @ amounts.astype(np.float32)


def _track(
    before: Array, after: Array, points: Array, window: int, levels: int
) -> tuple[Array, Array]:
    enough = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02
    ends, is_found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), None, None, (window, window), levels, enough
    )
    return ends, is_found.ravel() == 1


def _windows(pixels: Array, points: Array) -> Array:
    """The square round each point, less its mean."""
    across, down = (points[:, axis, None] + _AROUND[axis] for axis in (0, 1))
    edge = cv2.BORDER_REPLICATE
    squares = cv2.remap(pixels.astype(np.float32), across, down, cv2.INTER_LINEAR, None, edge)
    return (squares - squares.mean(1, keepdims=True)).reshape(-1, WINDOW + 2, WINDOW + 2)


def _upright_edges(windows: Array) -> Array:
    """How well each window fixes a move across. A slanting edge could have slid along itself."""
    across = (windows[:, 1:-1, 2:] - windows[:, 1:-1, :-2]) / 2
    down = (windows[:, 2:, 1:-1] - windows[:, :-2, 1:-1]) / 2
    return _mean(across**2) - _mean(across * down) ** 2 / (_mean(down**2) + 1)


def _mean(windows: Array) -> Array:
    return np.einsum("nij->n", windows) / windows[0].size


def _sampled(values: Array, places: Array, method: int = cv2.INTER_LINEAR) -> Array:
    return cv2.remap(values, places, np.empty(0), method, borderMode=cv2.BORDER_REPLICATE)


def _blurred(values: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(values, (0, 0), sigma)
