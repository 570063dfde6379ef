"""Judging a face's picture: is it sharp, frontal, and no copy of another?"""

from collections.abc import Sequence

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array, shrink, to_grey

# Real photos measure 0.34 or more; blurred by a tenth of the eye distance, about 0.25.
BLURRED_BELOW = 0.31
# A resaved face correlates above this with its original, and two shots in a row stay below.
DUPLICATE_ABOVE = 0.993
APPEARANCE_SIDE = 28


def sharpness(aligned: Array) -> float:
    """Fine detail over coarse detail in the middle of a face, so light does not matter."""
    grey = shrink(to_grey(aligned), 64 / len(aligned))[10:54, 10:54].astype(np.float32)
    soft = cv2.GaussianBlur(grey, (0, 0), 1)
    return float((grey - soft).std() / ((soft - cv2.GaussianBlur(grey, (0, 0), 3)).std() + 0.1))


def is_facing(face: Detection, pixels: Array) -> bool:
    """All landmarks are in the picture and, where the nose is known, it is between the eyes."""
    if (face.landmarks < 0).any() or (face.landmarks >= pixels.shape[1::-1]).any():
        return False
    left, right, *rest = face.landmarks
    return not rest or bool(0 < (rest[0] - left) @ (right - left) < (right - left) @ (right - left))


def appearance(pixels: Array) -> Array:
    """A unit vector; the dot product of two is the correlation of their pictures."""
    small = cv2.resize(to_grey(pixels), (APPEARANCE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    small = small.astype(np.float32).ravel()
    small -= small.mean()
    return small / (np.linalg.norm(small) + 1e-6)


def pick_varied(faces: Sequence[Array], count: int) -> list[int]:
    """From the sharper faces, the sharpest and then each time the one least like those chosen."""
    sharp = np.array([sharpness(face) for face in faces])
    looks = np.array([appearance(face) for face in faces])
    chosen = [int(sharp.argmax())]
    likeness = np.where(sharp >= 0.8 * np.median(sharp), looks @ looks[chosen[0]], np.inf)
    while len(chosen) < count and likeness.min() < DUPLICATE_ABOVE:
        chosen.append(int(likeness.argmin()))
        likeness = np.maximum(likeness, looks @ looks[chosen[-1]])
        likeness[chosen] = np.inf
    return sorted(set(chosen))
