"""One frame, as the stages of vision share it."""

from typing import NamedTuple

import cv2
import numpy as np

from facevote.media.pictures import Array


class Sight(NamedTuple):
    pixels: Array  # height x width x BGR
    small: Array  # its thumbnail
    time: float


def thumbnail(pixels: Array) -> Array:
    """The green of a few thousand pixels: enough to see change, for next to no work."""
    return cv2.resize(pixels, (80, 60), interpolation=cv2.INTER_LINEAR)[:, :, 1].astype(np.int16)
