"""Copies of an aligned 112 x 112 face that nobody could be known by."""

import cv2
import numpy as np

from benchmarks.spoiling import SIDE, misaligned


def blurred(face, random):
    """Out of focus, or enlarged from a few pixels."""
    if random.random() < 0.7:
        return cv2.GaussianBlur(face, (0, 0), random.uniform(3, 7))
    tiny = cv2.resize(face, (int(random.integers(8, 15)),) * 2, interpolation=cv2.INTER_AREA)
    return cv2.resize(tiny, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def shaken(face, random):
    streak, angle = np.zeros((33, 33), np.float32), random.uniform(0, np.pi)
    end = (random.uniform(11, 16) * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    cv2.line(streak, (16 - end).tolist(), (16 + end).tolist(), (1,))
    return cv2.filter2D(face, -1, streak / streak.sum())


def noisy(face, random):
    shape = (*[int(random.integers(45, SIDE))] * 2, random.choice([1, 3]))
    grain = cv2.resize(random.normal(0, random.uniform(1.8, 3.2), shape), (SIDE, SIDE))
    spoilt = face + face[30:100, 25:87].std() * np.atleast_3d(grain)
    return spoilt.clip(0, 255).astype(np.uint8)


def drawn(face, random):
    """A cartoon of nobody, in paint or in ink."""
    is_ink, canvas = random.random() < 0.25, np.empty((4 * SIDE, 4 * SIDE, 3), np.uint8)
    skin = np.multiply((140, 170, 220), random.uniform(0.4, 1.2)) + random.normal(0, 15, 3)
    ink, pen = random.uniform(0, 70, 3), int(random.integers(3, 12))
    canvas[:] = 255 if is_ink else random.integers(256, size=3)

    def oval(x, y, radii, colour, width=-1, end=360):
        centre, axes = (int(4 * x), int(4 * y)), (4 * abs(radii)).astype(int).tolist()
        cv2.ellipse(canvas, centre, axes, 0, 0, end, colour.tolist(), width, cv2.LINE_AA)

    size = random.uniform
    oval(56, size(20, 45), size((0, 0), (60, 50)), size(0, 110, 3))
    oval(56, 62, size((38, 48), (54, 64)), *((ink, pen) if is_ink else (skin, -1)))
    white, iris, brow = size((5, 2.5), (11, 8)), size(2, 5.5), size((6, 0), (12, 4))
    has_whites, has_brows, lift = random.random() < 0.7, random.random() < 0.8, size(7, 14)
    for x in (38, 74):
        if has_whites:
            oval(x, 52, white, *((ink, pen) if is_ink else (np.full(3, 250), -1)))
        oval(x, 52, np.full(2, iris), ink)
        if has_brows:
            oval(x, 52 - lift, brow, ink, pen, -180)
    shade = ink if is_ink else skin * size(0.5, 0.85)
    oval(56, 70, size((0, 2), (8, 10)), shade, random.choice([-1, pen]), random.choice([180, 360]))
    lips = ink if is_ink else size((30, 30, 90), (110, 110, 200))
    oval(56, 90, size((10, 0), (20, 9)), lips, random.choice([-1, pen]), random.choice([180, 360]))
    return misaligned(cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA), random)
