"""Erasing someone from the photos, the cache and the model, and from the doors that run it."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from facevote.recognizer import Recognizer
from facevote.summary import plural
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion
from facevote_models.private import DRAFTS, check_writable
from facevote_models.schema import Metadata
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.cache import cache_folder, is_cached
from facevote_trainer.photos.collection import Progress, collect, quietly
from facevote_trainer.photos.listing import person_folders
from facevote_trainer.photos.strangers import FOLDER, remembered
from facevote_trainer.training import make_profile, train


class Step(NamedTuple):
    place: str
    ok: bool
    message: str


@dataclass(frozen=True)
class Doors:
    """Reached through the command, as a user would: the trainer does not import the door."""

    hosts: Sequence[str] = ()
    deploy_options: Sequence[str] = ()
    config: Path | None = None  # of a door on this machine

    def revoke(self, name: str, model: Path) -> None:
        """Ahead of the training, which takes time and may fail. Erasing reports any failure."""
        list(self._each(f"--revoke={name}", model, is_sent=False))

    def erase(self, name: str, model: Path) -> Iterator[Step]:
        return self._each(f"--erase={name}", model, is_sent=model.exists())

    def _each(self, order: str, model: Path, is_sent: bool) -> Iterator[Step]:
        if self.config:
            ok, said = _run("receive", f"--model={model}", f"--config={self.config}", order)
            yield Step(f"The door of {self.config}", ok, said)
        for host in self.hosts:
            sent = [str(model)] if is_sent else []
            ok, said = _run("deploy", order, *self.deploy_options, "--json", "--", *sent, host)
            yield Step(host, ok, json.loads(said)["message"] if said.startswith("{") else said)


def _run(*arguments: str) -> tuple[bool, str]:
    command = [sys.executable, "-m", "facevote", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    return done.returncode == 0, (done.stdout or done.stderr).strip().removeprefix("Error: ")


class Erasure:
    """Making one deletes nothing, and refuses whatever would go wrong half way."""

    def __init__(
        self,
        name: str,
        photos: Path,
        model: Path,
        doors: Doors,
        strangers: Path | None = None,
        networks: Path | None = None,
    ) -> None:
        self._photos, self._model, self._doors = photos, model, doors
        self._strangers, self._networks = strangers, networks
        recognizer, folders = Recognizer.load(model), person_folders(photos)
        self._metadata, member = recognizer.metadata, recognizer.enrolled(name)
        self.folder = folders.pop(name_key(name), None)
        self.name, self._is_member = member or name, member is not None
        self._others = [each for each in recognizer.people if each != member]
        # With doors to reach, this may be a second run, for one that was away.
        if not (self.folder or member or doors.hosts or doors.config):
            hint = suggestion(name, recognizer.people, 3)
            if remembered(photos):
                hint += f". To erase a stranger, delete them from {photos / FOLDER} and train again"
            raise FacevoteError(f'neither {photos} nor {model} has anybody called "{name}"{hint}')
        if member and self._others:
            self._check_retraining(folders)

    def _check_retraining(self, folders: dict[str, Path]) -> None:
        """Erasing one person must change nothing for anyone else."""
        members = {name_key(name): name for name in self._others}
        profile = make_profile(self._metadata.profile, _recipe(self._metadata), self._networks)
        if folders.keys() > members.keys():  # some may be of people whom training leaves out
            usable = collect(self._photos, None, profile, is_cached(self._photos)).people
            folders = {key: folders[key] for key in folders.keys() & map(name_key, usable)}
        if odd := sorted(folders.keys() ^ members.keys()):
            who = members.get(odd[0]) or folders[odd[0]].name
            raise FacevoteError(
                f'only one of {self._photos} and {self._model} has "{who}": train first, so that '
                "they hold the same people"
            )
        if self._strangers and not self._strangers.is_dir():
            raise FacevoteError(f"{self._strangers} is not a folder")
        had_strangers = any(each.kind == "strangers" for each in self._metadata.calibration.trials)
        if had_strangers and not (self._strangers or remembered(self._photos)):
            raise FacevoteError("this model was trained with --strangers: name that folder again")
        check_writable(self._model)

    def run(self, progress: Progress = quietly) -> Iterator[Step]:
        self._doors.revoke(self.name, self._model)
        if self.folder:
            yield _delete(self.folder)
        if self._is_member or self.folder:
            use_cache = is_cached(self._photos)
            if not (self._is_member and self._others):  # no training will prune it
                shutil.rmtree(cache_folder(self._photos), ignore_errors=True)
            if self._is_member:
                yield self._retrain(use_cache, progress)
            yield Step("The face cache", True, "the faces from their photos are gone.")
        for draft in self._model.parent.glob(DRAFTS):
            draft.unlink()
        yield from self._doors.erase(self.name, self._model)

    def _retrain(self, use_cache: bool, progress: Progress) -> Step:
        if not self._others:
            self._model.unlink()
            return Step(str(self._model), True, "deleted, since it held nobody else.")
        old = self._metadata
        try:
            model = train(
                self._photos,
                old.profile,
                strangers=self._strangers,
                fpir=old.calibration.fpir,
                models=self._networks,
                recipe=_recipe(old),
                cache=use_cache,
                progress=progress,
            )
            model.save(self._model)
        except FacevoteError as error:
            raise FacevoteError(
                f"{self._model} still holds {self.name}: {error}. Mend that, and erase again"
            ) from None
        left = plural(len(model.metadata.people), "person", "people")
        lost = "".join(f" {x.message}" for x in model.findings if x.kind == "not enrolled")
        return Step(str(self._model), True, f"trained again without them; it has {left}.{lost}")


def _recipe(metadata: Metadata) -> Recipe:
    keys = ["weighting", "vote"]
    if metadata.profile == "classic":
        keys += ["method", "grid", "shift"]
    return Recipe(**{key: getattr(metadata, key) for key in keys})


def _delete(folder: Path) -> Step:
    if folder.is_symlink():
        target = folder.resolve()
        folder.unlink()
        return Step(str(folder), True, f"the link is deleted. Still there: {target}.")
    files = [path for path in folder.rglob("*") if not path.is_dir()]
    linked = sum(path.is_symlink() for path in files)
    shutil.rmtree(folder)
    rest = f" Still there: what {plural(linked, 'link')} pointed to." if linked else ""
    return Step(str(folder), True, f"deleted, with its {plural(len(files), 'file')}.{rest}")
