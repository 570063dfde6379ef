"""From folders to each person's usable photos."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from facevote.batch.workers import ordered_map
from facevote_models.errors import FacevoteError
from facevote_models.names import printable
from facevote_models.private import StrPath
from facevote_trainer.photos.cache import FaceCache
from facevote_trainer.photos.listing import MAX_PHOTOS_EACH, list_people, list_strangers
from facevote_trainer.photos.review import Finding, People, misfiled
from facevote_trainer.photos.selection import LeftOut, Photo, select
from facevote_trainer.photos.shots import Shot
from facevote_trainer.profiles.profile import Profile

Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]


def quietly(items: Iterable[Any], what: str, total: int | None) -> Iterable[Any]:
    return items


class Collection(NamedTuple):
    people: People
    strangers: list[list[Photo]]
    left_out: list[LeftOut]
    findings: list[Finding]


def collect(
    photos: StrPath,
    strangers: StrPath | None,
    profile: Profile,
    use_cache: bool = True,
    jobs: int | None = None,
    progress: Progress = quietly,
) -> Collection:
    listing = list_people(photos)
    groups = [(Path(photos), files) for files in listing.people.values()]
    _check_sizes(listing.people, profile)
    if strangers is not None:
        if Path(strangers).resolve().is_relative_to(Path(photos).resolve()):
            raise FacevoteError(f"move {strangers} out of {photos}, or the strangers are enrolled")
        groups += [(Path(strangers), files) for files in list_strangers(strangers)]

    cache = FaceCache(photos, profile, use_cache)
    paths = [path for _, files in groups for path in files]
    seen = iter(progress(ordered_map(cache.look, paths, jobs), "Reading photos", len(paths)))
    shots = [_by_name(root, files, islice(seen, len(files))) for root, files in groups]
    next(seen, None)  # lets the workers and the progress bar finish
    cache.prune()

    selected = {name: select(own, profile) for name, own in zip(listing.people, shots)}
    wrong, findings = misfiled(
        {name: kept for name, (kept, _) in selected.items() if kept}, profile
    )
    people = {}
    left_out = [LeftOut(printable(path.name), "not in a person's folder") for path in listing.loose]
    unusable = []
    for name, (kept, rest) in selected.items():
        people[name] = [photo for photo in kept if photo not in wrong]
        rest += [LeftOut(photo.name, wrong[photo]) for photo in kept if photo in wrong]
        left_out += rest
        if not people[name]:
            why = "; ".join(f"{photo}: {reason}" for photo, reason in rest[:10])
            unusable.append(f"{name} ({why or 'the folder is empty'})")
    if unusable:
        raise FacevoteError(f"no usable photo of {', '.join(unusable)}")
    findings += [Finding("misfiled", f"{photo.name} {reason}.") for photo, reason in wrong.items()]

    # Any face that can be tried at a door is worth trying, so strangers' blurred photos stay.
    outsiders = [
        [Photo(name, shot.faces[0]) for name, shot in own.items() if shot.faces]
        for own in shots[len(people) :]
    ]
    left_out += [
        LeftOut(f"{name} (stranger)", shot.problem)
        for own in shots[len(people) :]
        for name, shot in own.items()
        if shot.problem
    ]
    if outsiders and not any(outsiders):
        raise FacevoteError(f"no usable face in {strangers}")
    return Collection(people, [each for each in outsiders if each], left_out, findings)


def _check_sizes(people: dict[str, list[Path]], profile: Profile) -> None:
    for name, files in people.items():
        if len(files) > MAX_PHOTOS_EACH:
            raise FacevoteError(f"{name} has more than the limit of {MAX_PHOTOS_EACH:,} photos")
    if sum(map(len, people.values())) > profile.max_photos:
        raise FacevoteError(f"more than the {profile.name} limit of {profile.max_photos:,} photos")


def _by_name(root: Path, files: list[Path], seen: Iterable[list[Shot]]) -> dict[str, Shot]:
    """Names are relative, so a model says nothing of the machine that trained it."""
    return {
        printable(path.relative_to(root).as_posix())
        + ("" if shot.time is None else f" at {shot.time:.2f} s"): shot
        for path, shots in zip(files, seen)
        for shot in shots
    }
