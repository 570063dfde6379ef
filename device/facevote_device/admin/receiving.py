"""The device's side of a deployment: check, trial-run, switch, and keep the previous model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from facevote.recognizer import Recognizer
from facevote_device.config.reloading import load_model
from facevote_device.config.settings_file import load_settings
from facevote_device.vision.watch import NO_SPOOF_CHECK, Setup
from facevote_models.errors import FacevoteError, ModelError
from facevote_models.private import replacing
from facevote_models.seal import MAX_MODEL_BYTES, check_seal


def previous(model: Path) -> Path:
    return model.with_name(f"{model.name}.previous")


def receive(data: BinaryIO, checksum: str, model: Path, config: Path | None) -> str:
    with _staging(model) as incoming:
        with replacing(incoming) as file:
            while (block := data.read(2**20)) and file.tell() <= MAX_MODEL_BYTES:
                file.write(block)
        if _checksum(incoming) != checksum:
            raise FacevoteError("the transfer was broken; nothing changed")
        recognizer = _approve(incoming, config)
        if _checksum(model) == checksum:
            return f"already has model {recognizer.id}"
        _switch(incoming, model)
        return f"now has model {recognizer.id}"


def roll_back(model: Path, config: Path | None) -> str:
    """Swap the two, so that a second rollback undoes the first."""
    with _staging(model) as incoming:
        if not previous(model).exists():
            raise FacevoteError("there is no previous model")
        os.link(previous(model), incoming)
        recognizer = _approve(incoming, config)
        _switch(incoming, model)
        return f"rolled back to model {recognizer.id}"


def forget_previous(model: Path) -> str:
    with _staging(model):
        previous(model).unlink(missing_ok=True)
    return "keeps no previous model"


@contextmanager
def _staging(model: Path) -> Iterator[Path]:
    """One deployment at a time, with nothing left of it, nor of one that was killed."""
    import fcntl  # a workstation that only sends may not have it

    def sweep() -> None:
        for draft in [
            *model.parent.glob(".facevote-*.partial"),
            *model.parent.glob(f".{model.name}.*"),
        ]:
            draft.unlink()

    folder = os.open(model.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        sweep()
        yield model.with_name(f".{model.name}.incoming")
    finally:
        sweep()
        os.fsync(folder)
        os.close(folder)


def _checksum(path: Path) -> str | None:
    try:
        return check_seal(path)
    except ModelError as error:
        if "upgrade" in str(error):
            raise
        return None


def _approve(path: Path, config: Path | None) -> Recognizer:
    recognizer = load_model(path)
    if not Setup(recognizer, load_settings(config, recognizer.people)).may_unlock:
        raise FacevoteError(f"nobody could get in: {NO_SPOOF_CHECK}")
    return recognizer


def _switch(incoming: Path, model: Path) -> None:
    """The model's path names a whole file at every moment."""
    if _checksum(model):  # a damaged one is not worth going back to
        os.link(model, outgoing := model.with_name(f".{model.name}.outgoing"))
        outgoing.replace(previous(model))
    incoming.replace(model)
