"""How things moved between two grey pictures."""

from typing import Literal

import cv2
import numpy as np

from facevote.media.pictures import Array, shrink
from facevote_device.vision.scene.ring import Window, beyond_head

Motion = Literal["apart", "together", "still"]

# Pixels of a window: more than noise moves a still picture's points, and more than a sway.
MOVED, SHAKEN = 0.12, 0.3
MOST_ZOOM, MOST_TURN = 0.015, 4.0  # of a nudge; the turn is in degrees
FEATURES = 0.25 * np.array([(-1, -0.5), (1, -0.5), (0, 0.3), (-0.7, 1), (0.7, 1)])  # in face sizes


def _flow(before: Array, after: Array, points: Array, levels: int) -> tuple[Array, Array]:
    """The points that could be followed, and their moves."""
    after = cv2.convertScaleAbs(after, alpha=(before.mean() + 1) / (after.mean() + 1))
    ends, is_found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(15, 15), maxLevel=levels
    )
    kept = is_found.ravel() == 1
    return points[kept], (ends - points)[kept]


def _corners(grey: Array, count: int, mask: Array | None = None) -> Array:
    found = cv2.goodFeaturesToTrack(grey, count, 0.02, 8, mask=mask)
    return np.empty((0, 2), np.float32) if found is None else found[:, 0]


def relative_motion(before: Array, after: Array, window: Window) -> Motion:
    """Of a face and what surrounds it. A picture's two move as one."""
    height, width = before.shape
    coarse = beyond_head(
        *window.places(np.arange(0, width, 8.0), np.arange(0, height, 8.0)[:, None])
    )
    mask = cv2.resize(
        (coarse > 0.2).astype(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST
    )
    on_face = (window.centre + window.size * FEATURES).astype(np.float32)
    points, moves = _flow(before, after, np.vstack([on_face, _corners(before, 20, mask)]), 2)
    is_face = beyond_head(*window.places(*points.T)) < 0
    if not is_face.any() or is_face.all():
        return "apart"  # too much has changed to follow, which no still picture does
    around = np.median(moves[~is_face], axis=0)
    own, apart = (
        float(np.median(np.linalg.norm(moves[is_face] - base, axis=1))) for base in (0, around)
    )
    if (shake := float(np.linalg.norm(around))) > SHAKEN and apart < shake / 2:
        return "together"
    return "apart" if min(own, apart) > MOVED else "still"


def find_nudge(scene: Array, view: Array, reach: float) -> Array | None:
    """The 2 x 3 matrix by which the camera turned, if by less than `reach` of the view's width.

    A camera that is knocked does not zoom, and a picture of its view nearly always does.
    """
    before, after = shrink(scene, 0.5), shrink(view, 0.5)
    if len(corners := _corners(before, 60)) < 6:
        return None
    points, moves = _flow(before, after, corners, 3)
    if len(points) < 6:
        return None
    matrix, _ = cv2.estimateAffinePartial2D(
        2 * points, 2 * (points + moves), ransacReprojThreshold=1.5
    )
    if matrix is None:
        return None
    zoom, turn = np.hypot(*matrix[0, :2]), np.degrees(np.arctan2(*matrix[0, 1::-1]))
    if abs(zoom - 1) > MOST_ZOOM or abs(turn) > MOST_TURN:
        return None
    return matrix if farthest_move(matrix, scene) < reach * scene.shape[1] else None


def farthest_move(matrix: Array, picture: Array) -> float:
    corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * picture.shape[::-1]
    return float(np.linalg.norm(corners @ matrix[:, :2].T + matrix[:, 2] - corners, axis=1).max())


def nudged(scene: Array, matrix: Array) -> Array:
    size = scene.shape[1], scene.shape[0]
    return cv2.warpAffine(
        scene, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
