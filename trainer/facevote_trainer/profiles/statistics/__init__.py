"""Aggregates over public research sets. `python -m benchmarks.fit_statistics` makes them."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from facevote.media.pictures import Array
from facevote_models.schema import ProfileName
from facevote_trainer.method.calibration import Population

FOLDER = Path(__file__).parent


@cache
def aggregate(name: str) -> Array:
    """mean_face, eigenfaces (times their deviations), cell_means, cell_lengths or visibility."""
    with np.load(FOLDER / "background.npz") as arrays:
        return arrays[name].astype(np.float32)


def populations(profile: ProfileName) -> list[Population]:
    text = (FOLDER / "strangers.json").read_bytes()
    return msgspec.json.decode(text, type=dict[str, list[Population]])[profile]
