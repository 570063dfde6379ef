"""Sunglasses and masks for testing. The trainer never sees these shapes or colours."""

import cv2
import numpy as np

from facevote.faces.alignment import similarity, transform
from facevote_trainer.profiles.deep import ALIGNMENT

# Outlines of the picture-left half, on the aligned 112 x 112 face.
LENSES = {
    "aviator": [(22, 45), (36, 42), (51, 45), (52, 52), (44, 64), (32, 67), (23, 60)],
    "wayfarer": [(18, 42), (52, 44), (50, 58), (44, 62), (27, 62), (22, 57)],
    "cat-eye": [(15, 39), (34, 43), (52, 48), (47, 60), (33, 63), (23, 56)],
    "visor": [(16, 43), (56, 42), (56, 54), (46, 62), (22, 61)],
}
MASKS = {
    "pleated": [(20, 66), (56, 62), (56, 114), (34, 112), (21, 98)],
    "cup": [(26, 82), (44, 66), (56, 58), (56, 118), (40, 114), (27, 98)],
    "bandana": [(14, 64), (56, 63), (56, 140), (18, 100)],
}
TINTS = [(15, 15, 15), (20, 45, 80), (35, 70, 30), (130, 70, 20), (70, 30, 110)]
CLOTHS = [(235, 205, 160), (240, 240, 240), (25, 25, 25), (170, 200, 140), (60, 50, 170)]


def covered(pixels, landmarks, kind, random):
    """The picture with sunglasses or a mask drawn on it, in a random style, size and place."""
    back = similarity(np.array(ALIGNMENT.landmarks), landmarks)
    shapes, colours = (LENSES, TINTS) if kind == "sunglasses" else (MASKS, CLOTHS)
    half = np.array(shapes[random.choice(list(shapes))], float)
    colour = np.array(colours[random.integers(len(colours))]) + random.uniform(-15, 15, 3)
    scale, shift, result = random.uniform(0.95, 1.08), random.uniform(-1.5, 1.5, 2), pixels.copy()

    def fill(outline, shade):
        points = transform((np.array(outline) - 56) * scale + 56 + shift, back)
        cv2.fillPoly(result, [np.int32(points * 16)], shade.clip(0, 255).tolist(), cv2.LINE_AA, 4)

    mirror = half[::-1] * (-1, 1) + (112, 0)
    if kind == "sunglasses":
        fill([(12, 45), (100, 45), (100, 48), (12, 48)], colour / 3)
        fill(half, colour)
        fill(mirror, colour)
    else:
        fill(half, colour)
        fill(mirror, colour * 0.93)
        for y in (82, 91, 100):
            fill([(34, y), (78, y), (78, y + 1), (34, y + 1)], colour * 0.75)
    return result
