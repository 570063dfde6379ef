"""A drawn doorstep, with people and pictures before it, for where there is no camera."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from facevote.faces.haar import EYE_REGRESSION, HaarFinder
from facevote.media.pictures import Array
from facevote_trainer.relief import NECK, Relief, head

FPS, WIDTH, HEIGHT = 10, 320, 240
BRICK, STONE = (70, 95, 160), (150, 140, 115)
COAT = 60, 35, 20
LEFT, TOP = 110, 60  # of a face in the middle of the view
MARGIN = 30  # pixels round a face, which a turn brings into view
TURN = 24.0  # degrees to each side, which is well over what a door needs
STAYS = 4  # seconds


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
        draw_person(frame, face, left + int(random.integers(3)), TOP + int(random.integers(3)))
    return (frame + random.normal(0, 3, (HEIGHT, WIDTH, 1))).clip(0, 255).astype(np.uint8)


def held_up(face: Array, random: np.random.Generator) -> Array:
    """A picture of someone, taken elsewhere, in a hand so near the camera that it has no edges."""
    picture = scene([(face, LEFT)], np.random.default_rng(0), wall(STONE))
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 2, 1.15)
    matrix = matrix + np.outer(random.uniform(-2, 2, 2), (0, 0, 1))
    return scene([], random, cv2.warpAffine(picture, matrix, (WIDTH, HEIGHT)))


def turning(face: Array) -> Iterator[Array]:
    """Simulate a turn from a still: yield the face as it looks ahead, aside and ahead again."""
    padded, eyes = np.pad(face, MARGIN, "edge"), _eyes(face)
    relief, (height, width) = Relief(padded, eyes + MARGIN, head), face.shape
    reach = NECK * np.linalg.norm(eyes[1] - eyes[0])
    for yaw in _yaws():
        # The eyes swing round the neck, so that the head's outline stays on its shoulders.
        left = MARGIN + round(reach * np.sin(np.radians(yaw)))
        yield relief.turned(yaw)[MARGIN : MARGIN + height, left : left + width]


def still_visitor(face: Array, random: np.random.Generator) -> Iterator[Array]:
    """Yield the frames of someone who stands at the door and only looks ahead."""
    return (scene([(face, LEFT)], random) for _ in range(STAYS * FPS))


def turning_visitor(face: Array, random: np.random.Generator) -> Iterator[Array]:
    """Yield the frames of someone who stands at the door and turns their head."""
    return (scene([(view, LEFT)], random) for view in turning(face))


def held_up_picture(face: Array, random: np.random.Generator) -> Iterator[Array]:
    """Yield the frames of a picture that is held before the camera."""
    return (held_up(face, random) for _ in range(STAYS * FPS))


def cut_out(face: Array, random: np.random.Generator) -> Iterator[Array]:
    """Yield the frames of a flat print, cut round head and shoulders, that sways and turns."""
    on_black, on_white = (np.full((HEIGHT, WIDTH, 3), shade, np.uint8) for shade in (0, 255))
    for ground in (on_black, on_white):
        draw_person(ground, face, LEFT, TOP)
    # Drawing it on both shows how much of each pixel it covers. It reaches below the view.
    figure = np.dstack([on_black, 255 - (on_white - on_black)[..., 0]])
    figure = np.pad(figure, ((0, MARGIN), (0, 0), (0, 0)), "edge")
    paper = Relief(figure, np.add(_eyes(face), (LEFT, TOP)), lambda x, _: np.zeros_like(x))
    for step, yaw in enumerate(_yaws()):
        sway = round(4 * np.sin(step / 3))
        view = np.roll(paper.turned(yaw)[:HEIGHT], sway, axis=1)
        yield scene([], random, view[..., :3] + (1 - view[..., 3:] / 255) * wall())


def _yaws() -> list[float]:
    """Return the degrees at each frame: a second ahead, then to each side and back."""
    swings = TURN * np.sin(np.linspace(0, 2 * np.pi, (STAYS - 1) * FPS))
    return np.pad(swings, (FPS, 0)).tolist()


def _eyes(face: Array) -> Array:
    finder = HaarFinder(EYE_REGRESSION.read_bytes())
    return finder.find(np.pad(face, MARGIN, "edge"))[0].landmarks - MARGIN


def draw_person(frame: Array, face: Array, x: int, y: int) -> None:
    height, width = face.shape
    middle, chin = x + width // 2, y + height
    cv2.ellipse(frame, (middle, chin + 55), (width - 10, 55), 0, 0, 360, COAT, -1, cv2.LINE_AA)
    cv2.circle(frame, (middle, chin - 8), width // 3, COAT, -1, cv2.LINE_AA)
    down, across = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    cover = ((1 - abs(across) ** 2.4 - abs(down) ** 2.4) * 12).clip(0, 1)[..., None]
    area = frame[y:chin, x : x + width]
    area[:] = cover * face[..., None] + (1 - cover) * area


def write_clip(path: Path, frames: Iterable[Array]) -> Path:
    writer = None
    for frame in frames:
        codec = cv2.VideoWriter.fourcc(*"MJPG")
        writer = writer or cv2.VideoWriter(str(path), codec, FPS, (frame.shape[1], frame.shape[0]))
        writer.write(frame)
    if writer:
        writer.release()
    return path
