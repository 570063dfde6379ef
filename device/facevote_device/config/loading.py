"""Loading a model for a door."""

from pathlib import Path

import numpy as np

from facevote.batch.workers import cores
from facevote.recognizer import Recognizer

INSTALLED_MODEL = Path("/var/lib/facevote/model.onnx")
MAX_THREADS = 4


def load_model(path: Path) -> Recognizer:
    """A trial run proves the file on this device, and warms it up."""
    recognizer = Recognizer.load(path, min(cores(), MAX_THREADS))
    recognizer.trial_run(np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8), 64)
    return recognizer
