"""Loading a model for a door."""

from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np

from facevote.batch.workers import cores
from facevote.recognizer import Recognizer
from facevote_device.system.memory import off_the_heap
from facevote_models.errors import FacevoteError
from facevote_models.seal import MAX_MODEL_BYTES, checksum_of

INSTALLED_MODEL = Path("/var/lib/facevote/model.onnx")
MAX_THREADS = 4


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def load_model(path: Path) -> Recognizer:
    """Load a model. A trial run proves the file on this device, and warms it up."""
    with off_the_heap():
        recognizer = Recognizer.load(path, min(cores(), MAX_THREADS))
    recognizer.trial_run(np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8), 64)
    return recognizer


def take_in(data: Readable, checksum: str, file: BinaryIO) -> Path:
    """Copy a model into a file that may have no name yet. Returns a path by which to try it."""
    while (block := data.read(2**20)) and file.tell() <= MAX_MODEL_BYTES:
        file.write(block)
    file.flush()
    incoming = Path("/dev/fd", str(file.fileno()))
    if checksum_of(incoming) != checksum:
        raise FacevoteError("the transfer was broken; nothing changed")
    return incoming
