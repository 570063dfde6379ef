"""Reading depth from a face's flow: in a turn, near parts move further across than far ones.

Paper bends along straight lines only. Folded or curled about its upright middle, it has the same
profile at every height, even once a nose is stuck on. A face does not: it dips at the bridge of
the nose, it has cheekbones, it narrows to the chin, and it curves both ways at once.

Each measure is signed, by the way of the turn, and is in a patch's pixels.
"""

from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_device.vision.turn.flow import LANDMARKS, MIDDLE, POINTS, Flow, fit, quadratics

UPRIGHT_FOLDS = np.array([-20, -12, -6, 0, 6, 12, 20])  # where a sheet may fold, from the middle
LEVEL_FOLDS = np.array([45, 58, 70, 82, 95])
EYE_HOLE = 10, 6  # half its width and height. Eyes move by themselves, and may be a wearer's
NOSE_AREA = 15, 55, 82  # half its width, its top and its bottom
MIDDLE_AREA = 18, 105  # half its width, and its bottom
FARTHEST_NOSE = 14, 10  # across and down; beyond this the landmark says little
FOREHEAD, MOUTH = 56, 95  # how far down each reaches
OUTLIER = 0.3

_X, _Y = POINTS[:, 0] - MIDDLE, POINTS[:, 1]
_QUADRATICS = quadratics(POINTS)
_TILTS, _TWIST, _DOME = _QUADRATICS[:, :3], _QUADRATICS[:, 4], -_QUADRATICS[:, 5]


class Parallax(NamedTuple):
    roundness: float  # the middle of the face against its sides; 1 is about five degrees of turn
    nose: float  # the nose against a sheet that may be folded both ways
    crease: float  # a ridge down the forehead, which a fold has and a face has not
    bridge: float  # the dip between the forehead and the nose
    cheeks: float  # their bones against the rows above and below
    jaw: float  # how much rounder the face is at the mouth than at the eyes
    dome: float  # its middle against its top and bottom
    twist: float  # opposite corners against the others, as when paper bends aslant
    # Round a small mask the wearer's own head shows, so these two take the middle alone.
    inner_bridge: float
    inner_dome: float


def measure(flow: Flow, nose_offset: Array) -> Parallax:
    """Fit each shape beside those that could pass for it, so that it gets none of their share."""
    x, y = _seen_from_the_front(nose_offset)
    eye_x, eye_y = LANDMARKS[1] - (MIDDLE, 0)
    is_eye = np.hypot((abs(x) - eye_x) / EYE_HOLE[0], (y - eye_y) / EYE_HOLE[1]) < 1
    is_nose = (abs(x) < NOSE_AREA[0]) & (y > NOSE_AREA[1]) & (y < NOSE_AREA[2])

    def amounts(where: Array, *shapes: Array, rounds: int = 3) -> list[float]:
        columns = np.column_stack(shapes)
        return fit(columns, flow.across, flow.weights * where, OUTLIER, rounds).tolist()

    upright_folds = abs(x[:, None] - UPRIGHT_FOLDS) / 10
    level_folds = abs(y[:, None] - LEVEL_FOLDS) / 10
    arc, tip, ridge = -2.2 * (x / 30) ** 2, _bump(x, y - 70, 7, 8), -abs(x) / 12
    dip, taper = -_bump(x, y - 51, 12, 5.5), -((x / 25) ** 2) * (y - 70) / 35
    is_bare = ~is_eye & ~is_nose
    roundness, *_ = amounts(is_bare, arc, _TWIST, _TILTS, level_folds, rounds=1)
    nose, *_ = amounts(~is_eye, tip, _TWIST, _TILTS, upright_folds, level_folds)
    crease, *_ = amounts(~is_eye & (_Y < FOREHEAD), ridge, _QUADRATICS, rounds=1)
    shapes = dip, _DOME, taper, _TWIST, _TILTS, upright_folds
    bridge, dome, jaw, twist, *_ = amounts(is_bare, *shapes)
    is_middle = (abs(x) < MIDDLE_AREA[0]) & (y < MIDDLE_AREA[1])
    inner_bridge, inner_dome, *_ = amounts(is_bare & is_middle, *shapes)
    bones = _bump(abs(x) - 24, y - 72, 7, 9)
    cheeks, *_ = amounts(is_bare & (y < MOUTH), bones, taper, _TWIST, _TILTS, upright_folds)
    return Parallax(
        roundness, nose, crease, bridge, cheeks, jaw, dome, twist, inner_bridge, inner_dome
    )


def _seen_from_the_front(nose_offset: Array) -> tuple[Array, Array]:
    """Where each point would lie on the unturned face. The nearer it is, the more it has moved."""
    across, down = np.clip(nose_offset, np.negative(FARTHEST_NOSE), FARTHEST_NOSE)
    x, y = _X, _Y
    for _ in range(2):
        nearness = 0.6 * _bump(x, y - 70, 9, 12) + 0.4 * np.exp(-((x / 14) ** 2) / 2) - 0.2
        x, y = _X - across * nearness, _Y - down * nearness
    return x, y


def _bump(x: Array, y: Array, width: float, height: float) -> Array:
    return np.exp(-((x / width) ** 2 + (y / height) ** 2) / 2)
