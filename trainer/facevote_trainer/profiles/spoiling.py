"""Covered, dimmed and blurred copies of an aligned 112 x 112 face."""

import cv2
import numpy as np
from numpy.random import Generator

from facevote.media.pictures import Array


def sunglasses(face: Array, random: Generator) -> Array:
    copy, shade = face.copy(), random.uniform(0, 60, 3).tolist()
    radii = int(random.integers(14, 19)), int(random.integers(9, 15))
    for x in (37, 75):
        cv2.ellipse(copy, (x, 53), radii, 0, 0, 360, shade, cv2.FILLED, cv2.LINE_AA)
    return cv2.line(copy, (14, 47), (98, 47), shade, 3)


def mask(face: Array, random: Generator) -> Array:
    top = int(random.integers(60, 69))
    outline = [(18, top + 6), (56, top - 2), (94, top + 6), (90, 100), (56, 122), (22, 100)]
    return cv2.fillPoly(face.copy(), [np.array(outline)], random.uniform(0, 255, 3).tolist())


def dimmed(face: Array, random: Generator) -> Array:
    dark = face * random.uniform(0.1, 0.4) + random.normal(0, 3, face.shape)
    return dark.clip(0, 255).astype(np.uint8)


def blurred(face: Array, random: Generator) -> Array:
    return cv2.GaussianBlur(face, (0, 0), random.uniform(1.5, 3.5))


def spoiled(face: Array) -> Array:
    """One of the four, the same each time for the same face."""
    random = np.random.default_rng(int(face.sum()))
    return (sunglasses, mask, dimmed, blurred)[random.integers(4)](face, random)
