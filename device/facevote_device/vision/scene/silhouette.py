"""Is what hides the scene shaped like a person? A picture has straight edges, or no body."""

from typing import NamedTuple

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array

UNIT, HALF = 32, 80  # pixels: a face's size, and half the side of the square round it
BAND = 38  # pixels to each side of the face's middle, in which an edge is sought
OUTSIDE = -1e6  # stands for what is out of view
# These lie between composed visits and composed attacks.
ALL_STRAIGHT, TWO_STRAIGHT = 0.41, 0.56  # the mean of three sides, and of the best two
# Under the chin, the gap that counts as the scene: where it is plain, and where all its marks show.
SAME_IF_PLAIN, SAME_IF_MARKED = 0.45, 3.5
SAME_MIX = 0.2  # of the scene's spread; a waving tree keeps its greys, in another order

_DOWN, _ACROSS = (np.mgrid[: 2 * HALF, : 2 * HALF] - HALF) / UNIT
NECK = (abs(_ACROSS) < 0.55) & (abs(_DOWN - 0.92) < 0.17)


def _lines(start: float, end: float) -> tuple[Array, Array]:
    """The x and y of points on every nearly upright line to the right of the head."""
    along, slopes = np.linspace(start, end, 32) * UNIT, np.tan(np.radians(np.arange(-16, 17, 2)))
    x = np.arange(0.6 * UNIT, 2.1 * UNIT)[:, None] + slopes[:, None, None] * along
    x, y = (each.astype(np.float32).reshape(-1, 32) for each in (x, BAND + along + 0 * x))
    return x, y


BESIDE, ABOVE = _lines(-1.1, 0.7), _lines(-0.9, 0.9)


class Silhouette(NamedTuple):
    """Squares round an upright face."""

    scene: Array  # at the view's exposure
    view: Array
    is_in_view: Array
    is_scene: Array
    gap: Array  # between the two, over what noise and a slight shift explain
    likeness: Array

    @classmethod
    def of(
        cls, scene: Array, view: Array, face: Detection, scale: float, lean: float
    ) -> "Silhouette":
        a, b = (_upright(each, face, scale, lean) for each in (scene, view))
        is_in_view, a, b = a >= 0, a.clip(0), b.clip(0)
        mean_a, mean_b, aa, bb, ab = (cv2.blur(x, (5, 5)) for x in (a, b, a * a, b * b, a * b))
        spread_a, spread_b = (aa - mean_a**2).clip(0), (bb - mean_b**2).clip(0)
        likeness = (ab - mean_a * mean_b) / np.sqrt((spread_a + 1) * (spread_b + 1))
        same = (likeness > 0.8) & is_in_view
        gain = float(np.median(mean_b[same] / (mean_a[same] + 1))) if same.sum() > 30 else 1.0
        a = np.minimum(gain * a, 255)
        gap = abs(b - a) / (3 + 0.08 * np.maximum(a, b) + 0.3 * gain * np.sqrt(spread_a))
        return cls(a, b, is_in_view, ((gap < 1) | (likeness > 0.85)) & is_in_view, gap, likeness)

    @property
    def has_no_body(self) -> bool:
        neck = NECK & self.is_in_view
        if neck.sum() <= NECK.sum() / 8:
            return False
        scene, view = np.sort(self.scene[neck]), np.sort(self.view[neck])
        marks = (self.likeness[neck] > 0.7).mean()
        same = SAME_IF_PLAIN + (SAME_IF_MARKED - SAME_IF_PLAIN) * marks
        is_same_mix = abs(scene - view).mean() < SAME_MIX * (scene.std() + 3)
        return bool(np.quantile(self.gap[neck], 0.75) < same or is_same_mix)

    @property
    def is_framed(self) -> bool:
        parts = np.array([self.scene, self.view, self.is_in_view, self.is_scene], np.float32)
        # Not the lower edge: a counter cuts a body off as straight.
        sides = [_straightest(each, BESIDE) for each in (parts, parts[:, :, ::-1])]
        sides.append(_straightest(parts[:, ::-1].swapaxes(1, 2), ABOVE))
        return bool(np.mean(sides) > ALL_STRAIGHT or np.mean(sorted(sides)[1:]) > TWO_STRAIGHT)


def _upright(grey: Array, face: Detection, scale: float, lean: float) -> Array:
    zoom = UNIT / (face.size * scale)
    matrix = cv2.getRotationMatrix2D((0, 0), lean, zoom)
    matrix[:, 2] = HALF - matrix[:, :2] @ (face.centre * scale)
    soft = cv2.blur(grey, (round(1 / zoom) | 1,) * 2) if zoom < 0.7 else grey
    return cv2.warpAffine(soft.astype(np.float32), matrix, (2 * HALF,) * 2, borderValue=(OUTSIDE,))


def _straightest(parts: Array, lines: tuple[Array, Array]) -> float:
    """The best line's share that is a new, sharp edge, with the scene on its far side alone."""
    scene, view, is_in_view, is_scene = parts[:, HALF - BAND : HALF + BAND, HALF:].copy()

    def further(values: Array, pixels: int) -> Array:
        return np.roll(values, -pixels, 1)

    def beside(values: Array, pixels: int) -> Array:
        return np.array([further(values, pixels), further(values, -pixels)])

    def share(values: Array) -> Array:
        return cv2.remap(values.astype(np.float32), *lines, cv2.INTER_NEAREST).mean(1)

    step, known = (further(each, 1) - further(each, -1) for each in (view, scene))
    height, along = abs(step), abs(np.roll(view, 1, 0) - np.roll(view, -1, 0))
    is_new = (height > 4) & (abs(step - known) > np.maximum(4, 0.4 * height))
    is_sharp = (height > 2 * beside(height, 2).min(0)) & (height > 0.7 * beside(height, 1).max(0))
    is_edge = is_new & is_sharp & (height > 2 * along) & (further(is_in_view, 2) > 0)
    parted = sum(further(is_scene, at) - further(is_scene, -at) for at in (2, 3))
    # A line that the scene has too, such as a door post's, hides people as a picture's edge would.
    was_edge = abs(known) > 4 + 2 * beside(abs(known), 3).max(0)
    was_there = share(was_edge | beside(was_edge, 1).any(0))
    return float((share(is_edge * 2 / 3 + parted / 6) - (was_there - 0.4).clip(0)).max())
