"""The device's side of a deployment: check, trial-run, switch, and keep the previous model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from facevote.recognizer import Recognizer
from facevote_access.decide import REASONS
from facevote_device.rules.loading import load_model, take_in
from facevote_device.rules.rulebook import Rulebook
from facevote_device.settings.schema import SettingsError
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key
from facevote_models.private import DRAFTS, replacing
from facevote_models.seal import checksum_of


class _Unchanged(Exception):
    pass


def previous(model: Path) -> Path:
    return model.with_name(f"{model.name}.previous")


def receive(
    data: BinaryIO, checksum: str, model: Path, config: Path | None, may_add: bool = True
) -> str:
    """Take in a model. It has no name on disk until it is approved, so a kill leaves nothing."""
    with _staging(model), suppress(_Unchanged), replacing(model) as file:
        recognizer = _approve(take_in(data, checksum, file), model, config, may_add)
        if checksum_of(model) == checksum:
            raise _Unchanged
        _keep_previous(model)
        return f"now has model {recognizer.id}"
    return f"already has model {recognizer.id}"


def roll_back(model: Path, config: Path | None) -> str:
    """Swap the two, so that a second rollback undoes the first."""
    with _staging(model):
        if not previous(model).exists():
            raise FacevoteError("there is no previous model")
        recognizer = _approve(previous(model), model, config, may_add=True)
        incoming = model.with_name(f".{model.name}.incoming")
        os.link(previous(model), incoming)
        _keep_previous(model)
        incoming.replace(model)
        return f"rolled back to model {recognizer.id}"


def forget_previous(model: Path) -> str:
    with _staging(model):
        previous(model).unlink(missing_ok=True)
    return "keeps no previous model"


@contextmanager
def _staging(model: Path) -> Iterator[None]:
    """Allow one deployment at a time, and leave no draft of it or of one that was killed."""
    import fcntl  # a workstation that only sends may not have it

    def sweep() -> None:
        for draft in [
            *model.parent.glob(DRAFTS),
            *model.parent.glob(f".{model.name}.*"),
        ]:
            draft.unlink()

    folder = os.open(model.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        sweep()
        yield
    finally:
        sweep()
        os.fsync(folder)
        os.close(folder)


def _approve(path: Path, model: Path, config: Path | None, may_add: bool) -> Recognizer:
    """Try a model against the rules. One with fewer people passes even while they are faulty."""
    new, rulebook, before = load_model(path), Rulebook(config), set()
    if checksum_of(model):
        old = Recognizer.load(model)
        rulebook.learn(old)
        before = set(map(name_key, old.people))
    after = set(map(name_key, new.people))
    if not (may_add or after <= before):
        raise FacevoteError("this door has another model, and the new one would add people to it")
    try:
        if rulebook.read(new).lacks_spoof_check:
            raise FacevoteError(f"nobody could get in: {REASONS['no-spoof-check']}")
    except SettingsError:
        if not after < before:
            raise
    with suppress(OSError):  # the door reports a state that cannot be written
        rulebook.keep(model)
    return new


def _keep_previous(model: Path) -> None:
    """Keep the model for a rollback. Its own path names a whole file at every moment."""
    if checksum_of(model):  # a damaged one is not worth going back to
        outgoing = model.with_name(f".{model.name}.outgoing")
        os.link(model, outgoing)
        outgoing.replace(previous(model))
