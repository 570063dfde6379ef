"""A drawn doorstep, with people and pictures before it, for where there is no camera."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from facevote.media.pictures import Array

FPS, WIDTH, HEIGHT = 10, 320, 240
BRICK, STONE = (70, 95, 160), (150, 140, 115)
COAT = 60, 35, 20


@cache
def wall(colour: tuple[int, int, int] = BRICK) -> Array:
    """Each colour is another wall, with other joints."""
    random, pixels = np.random.default_rng(colour), np.full((HEIGHT, WIDTH, 3), 175, np.uint8)
    rows = np.cumsum([-5, *random.integers(12, 24, 22)])
    for top, bottom in pairwise(rows):
        joints = np.cumsum([-20, *random.integers(22, 46, 18)])
        for left, right in pairwise(joints):
            shade = random.normal(colour, 10) * random.uniform(0.7, 1.2)
            cv2.rectangle(pixels, (left, top), (right - 3, bottom - 3), shade.tolist(), -1)
    return cv2.GaussianBlur(pixels, (0, 0), 0.7)


def scene(
    faces: Iterable[tuple[Array, int]], random: np.random.Generator, behind: Array | None = None
) -> Array:
    """A camera's frame. Each grey face gets a body, and sways at its distance from the left."""
    frame = (wall() if behind is None else behind).copy()
    for face, left in faces:
        (height, width), x, y = face.shape, left + random.integers(3), 60 + random.integers(3)
        middle, chin = x + width // 2, y + height
        cv2.ellipse(frame, (middle, chin + 55), (width - 10, 55), 0, 0, 360, COAT, -1, cv2.LINE_AA)
        cv2.circle(frame, (middle, chin - 8), width // 3, COAT, -1, cv2.LINE_AA)
        down, across = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        head = ((1 - abs(across) ** 2.4 - abs(down) ** 2.4) * 12).clip(0, 1)[..., None]
        area = frame[y:chin, x : x + width]
        area[:] = head * face[..., None] + (1 - head) * area
    return (frame + random.normal(0, 3, (HEIGHT, WIDTH, 1))).clip(0, 255).astype(np.uint8)


def held_up(face: Array, random: np.random.Generator) -> Array:
    """A picture of someone, taken elsewhere, in a hand so near the camera that it has no edges."""
    picture = scene([(face, 110)], np.random.default_rng(0), wall(STONE))
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 2, 1.15)
    matrix = matrix + np.outer(random.uniform(-2, 2, 2), (0, 0, 1))
    return scene([], random, cv2.warpAffine(picture, matrix, (WIDTH, HEIGHT)))


def write_clip(path: Path, frames: Iterable[Array]) -> Path:
    writer = None
    for frame in frames:
        codec = cv2.VideoWriter.fourcc(*"MJPG")
        writer = writer or cv2.VideoWriter(str(path), codec, FPS, (frame.shape[1], frame.shape[0]))
        writer.write(frame)
    if writer:
        writer.release()
    return path
