"""Real people as figures with a clear outline, who can be set in any scene.

A figure is a BGRA picture of one size, with a face of one size at about the same place.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import staging
from benchmarks.data import DATA
from facevote.faces.alignment import transform
from facevote.media.videos import read_frames
from facevote_device.vision.turn.flow import Patch

CANVAS, CENTRE, FACE = (384, 384), np.array([192.0, 130.0]), 120.0
DEGREE = 0.355  # pixels of a patch by which the nose's landmark moves; it overstates a wide turn
# The amounts in `solidity.py` rest on the turns of both parts, and on attacks with the first alone.
TUNING = "biwi01", "biwi05", "biwi09", "biwi13", "biwi20", "vidtimit"
REPORTING = "biwi03", "biwi07", "biwi11", "biwi16", "biwi24", "intel"


class Figure(NamedTuple):
    pixels: np.ndarray
    eyes: np.ndarray
    yaw: float  # degrees
    time: float = 0.0


class Take(NamedTuple):
    person: str
    figures: list[Figure]

    def at(self, time):
        """Before its start the person sways as in its first moments, and after it they go back."""
        first, last = self.figures[3].time, self.figures[-1].time
        time = abs((time + first) % (2 * first) - first) if time < 0 else last - abs(last - time)
        return min(self.figures, key=lambda figure: abs(figure.time - time))

    @property
    def front(self):
        return min(self.figures[: len(self.figures) // 2], key=lambda figure: abs(figure.yaw))

    def turned_by(self, degrees):
        """When the head has first turned so far, or else as far as it ever does."""
        turns = abs(np.array([figure.yaw for figure in self.figures]) - self.figures[0].yaw)
        return self.figures[int(turns.clip(max=degrees).argmax())].time


@cache
def takes(is_tuning):
    people = TUNING if is_tuning else REPORTING
    return [_take(x) for name in people for x in sorted(DATA.glob(f"turns/{name}/*"))]


@cache
def stills(is_tuning):
    """More faces to print: half of London's, and real prints filmed by a webcam."""
    london = sorted(DATA.glob("london/*/neutral_front.jpg"))[not is_tuning :: 2][:12]
    prints = sorted(DATA.glob(f"webcam/photo-attack/{'p0[14]' if is_tuning else 'p06'}/*"))[::3]
    pictures = [cv2.imread(str(x)) for x in london] + [next(read_frames(x)).pixels for x in prints]
    faces = [staging.finder().find(pixels)[0] for pixels in pictures]
    return [
        (path.parent.name, _figure(pixels, face, face, staging.placed(face, CENTRE, FACE)))
        for path, pixels, face in zip(london + prints, pictures, faces)
    ]


def _take(path):
    frames, faces = list(read_frames(path)), []
    for frame in frames:
        found = faces and staging.finder().follow(frame.pixels, faces[-1])
        faces.append(found or next(iter(staging.finder().find(frame.pixels)), None) or faces[-1])
    boxes = cv2.blur(np.array([face.box for face in faces]), (1, 7))
    matrix = staging.placed(faces[0], CENTRE, FACE)
    figures = [
        _figure(frame.pixels, face, type(face)(box, face.landmarks, 1), matrix, "biwi" in str(path))
        for frame, face, box in zip(frames, faces, boxes)
    ]
    yaws = cv2.blur(np.array([figure.yaw for figure in figures]), (1, 5)).ravel()
    timed = zip(figures, yaws, frames)
    return Take(path.parent.name, [x._replace(yaw=yaw, time=at.time) for x, yaw, at in timed])


def _figure(pixels, face, steady, matrix, is_a_crop=False):
    """`steady` is the face with less jitter. A crop of a head is given a drawn body."""
    yaw = Patch.of(pixels, face).nose[0] / DEGREE
    placed = cv2.warpAffine(pixels, matrix, CANVAS, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    zoom = np.hypot(*matrix[0, :2])
    box = np.append(transform(steady.box[:2], matrix), zoom * steady.box[2:])
    steady = type(face)(box, transform(face.landmarks, matrix), 1)
    if is_a_crop:
        is_shown = np.uint8(abs(placed.astype(int) - placed[0, 0]).max(2) > 8)
        x, y, width, height = cv2.boundingRect(cv2.erode(is_shown, np.ones((5, 5))))
        head = np.zeros_like(is_shown)
        cv2.ellipse(
            head, ((x + width / 2, y + height / 2), (1.04 * width, 1.12 * height), 0), 255, -1
        )
        head[:y] = head[y + height :] = head[:, :x] = head[:, x + width :] = 0
        placed = staging.blend(_coat(), placed, cv2.GaussianBlur(head, (0, 0), 2))
    alpha = staging.outline(steady, placed.shape)
    return Figure(np.dstack([placed, alpha]), steady.landmarks[:2], yaw)


@cache
def _coat():
    folds = cv2.GaussianBlur(np.random.default_rng(0).normal(size=CANVAS), (0, 0), 5, sigmaY=14)
    return np.uint8(np.multiply.outer(1 + 0.2 * folds / folds.std(), (52, 44, 58)).clip(0, 255))


def set_in(behind, pixels, centre, size, lean=0.0):
    """A figure's pixels before a frame, with the face there and of that size."""
    matrix = cv2.getRotationMatrix2D(tuple(CENTRE), lean, size / FACE)
    matrix[:, 2] += np.subtract(centre, CENTRE)
    colour, alpha = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3].copy()
    alpha[:, [0, -1]] = 0  # only the body runs on past the figure's edge
    return staging.paste(behind, colour, alpha, matrix)
