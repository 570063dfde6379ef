"""Whether a face can be recognised at all.

Blurred, noisy and drawn faces all get much the same code, so each would pass as any other. This
goes by the pixels alone, and so holds for every model.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from facevote.faces.alignment import similarity, warp
from facevote.media.pictures import Array, to_grey
from facevote_models.schema import Alignment

NETWORK = Path(__file__).with_name("clarity.npz")  # made by benchmarks.fit_clarity
SIDE, EYES = 56, np.array([(19.0, 25.6), (36.6, 25.6)])
MIDDLE, BRIDGE = np.s_[14:50, 12:44], np.s_[16:30, 22:34]
# Log odds that a face is unrecognisable. One that is enrolled does harm for longer.
UNFIT_TO_ENROL, UNFIT_TO_MATCH = 0.5, 1.5
WHY = "too blurred or noisy to recognise, or a drawing"


def detail(aligned: Array, alignment: Alignment) -> Array:
    """How much there is at three scales, how evenly it is spread, and whether it runs one way."""
    matrix = similarity(np.array(alignment.landmarks[:2]), EYES)
    grey = warp(to_grey(aligned), matrix, SIDE).astype(np.float32)
    layers = np.array([grey, *(cv2.GaussianBlur(grey, (0, 0), width) for width in (0.7, 1.4, 2.8))])
    contrast = layers[1][MIDDLE].std() + 0.5
    bands = np.sort(abs(np.diff(layers[:, *MIDDLE], axis=0)).reshape(3, -1))
    spread = bands[:, (np.array([0.1, 0.3, 0.6, 0.95]) * bands.shape[1]).astype(int)]
    slopes = np.array([cv2.Sobel(layers[1], -1, *way)[MIDDLE].ravel() for way in ((1, 0), (0, 1))])
    squares = (slopes[0] + 1j * slopes[1]) ** 2  # opposite slopes agree once squared
    strengths = np.sqrt((abs(squares).mean() + np.array([-1, 1]) * abs(squares.mean())).clip(0) / 2)
    # Glare and a cloth are as flat as paint, but they leave the bridge of the nose alone.
    bridge = abs(layers[0] - layers[2])[BRIDGE].ravel()
    parts = np.concatenate([spread.ravel(), strengths, np.sort(bridge)[[30, 90]]]) / contrast
    light = contrast / 40, grey[MIDDLE].mean() / 128, (grey[MIDDLE] > 240).mean() + 0.05
    return np.log(np.append(parts, light) + 0.002)


def unclearness(aligned: Array, alignment: Alignment) -> float:
    first, bias, second, offset = _network()
    return float(np.tanh(detail(aligned, alignment) @ first + bias) @ second + offset)


@cache
def _network() -> list[Array]:
    with np.load(NETWORK) as layers:
        return list(layers.values())
