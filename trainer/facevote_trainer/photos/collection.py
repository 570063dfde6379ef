"""From folders to each person's usable photos."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from facevote.batch.workers import ordered_map
from facevote.summary import first_of
from facevote_models.errors import FacevoteError
from facevote_models.learning import FEWEST_SCORES
from facevote_models.names import printable
from facevote_models.private import StrPath
from facevote_models.schema import MAX_PHOTOS_EACH
from facevote_trainer.photos import strangers as memory
from facevote_trainer.photos.cache import FaceCache
from facevote_trainer.photos.days import day_taken
from facevote_trainer.photos.listing import list_people, list_strangers
from facevote_trainer.photos.mixtures import sort_out
from facevote_trainer.photos.review import Finding, People, misfiled, unlike_the_rest
from facevote_trainer.photos.selection import LeftOut, Photo, select
from facevote_trainer.photos.shots import Shot, fingerprint
from facevote_trainer.profiles.profile import Profile

Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]


def quietly(items: Iterable[Any], what: str, total: int | None) -> Iterable[Any]:
    return items


class Collection(NamedTuple):
    people: People
    strangers: list[list[Photo]]
    left_out: list[LeftOut]
    findings: list[Finding]
    strangers_since: datetime | None
    days: Mapping[str, date] = {}  # on which members' photos were taken, by the photo's name


def collect(
    photos: StrPath,
    strangers: StrPath | None,
    profile: Profile,
    use_cache: bool = True,
    jobs: int | None = None,
    progress: Progress = quietly,
) -> Collection:
    listing = list_people(photos)
    _check_sizes(listing.people, profile)
    known = memory.remembered(photos)
    new = [] if strangers is None else _new_strangers(photos, strangers, known)
    groups = [(Path(photos), files) for files in listing.people.values()]
    groups += [(Path(photos, memory.FOLDER), files) for files in known]
    groups += [(Path(strangers or ""), files) for files in new]

    cache = FaceCache(photos, profile, use_cache)
    paths = [path for _, files in groups for path in files]
    seen = dict(
        zip(
            paths,
            progress(ordered_map(cache.look, paths, jobs), "Reading photos", len(paths)),
            strict=True,
        )
    )
    cache.prune()
    shots = [_by_name(root, files, map(seen.__getitem__, files)) for root, files in groups]

    people, left_out, findings, missing = sort_members(dict(zip(listing.people, shots)), profile)
    if not people:
        raise FacevoteError("nobody can be enrolled: " + "; ".join(islice(missing.values(), 10)))
    left_out[:0] = [LeftOut(printable(x.name), "not in a person's folder") for x in listing.loose]
    outsiders, unusable = sort_strangers(shots[len(listing.people) :])
    if strangers is not None:
        if not outsiders:
            raise FacevoteError(f"no usable face in {strangers}")
        usable = [x for files in new for x in files if any(shot.faces for shot in seen[x])]
        try:
            memory.remember(photos, strangers, usable)
        except OSError as error:
            why = f"The strangers cannot be remembered in {photos} ({error.strerror})."
            findings.append(Finding("stranger", f"{why} Pass --strangers each time you train."))
    days = _days(Path(photos), listing.people, people)
    return Collection(people, outsiders, left_out + unusable, findings, memory.since(photos), days)


def _days(root: Path, files: dict[str, list[Path]], people: People) -> dict[str, date]:
    """Only enrolled photos are opened again, and only where there are enough to matter."""
    used = {photo.name for own in people.values() if len(own) >= FEWEST_SCORES for photo in own}
    paths = {_name(root, path): path for own in files.values() for path in own}
    return {name: day for name in used & paths.keys() if (day := day_taken(paths[name]))}


def _new_strangers(photos: StrPath, folder: StrPath, known: list[list[Path]]) -> list[list[Path]]:
    if Path(folder).resolve().is_relative_to(Path(photos).resolve()):
        raise FacevoteError(f"move {folder} out of {photos}, or the strangers are enrolled")
    had = {fingerprint(path) for files in known for path in files}
    fresh = ([x for x in files if fingerprint(x) not in had] for files in list_strangers(folder))
    return [files for files in fresh if files]


class Members(NamedTuple):
    people: People
    left_out: list[LeftOut]
    findings: list[Finding]
    missing: dict[str, str]  # why each of these is not enrolled


def sort_members(shots: dict[str, dict[str, Shot]], profile: Profile) -> Members:
    """`shots` are by person, and then by the photo's name."""
    selected = {name: select(own, profile) for name, own in shots.items()}
    wrong = misfiled({name: kept for name, (kept, _) in selected.items() if kept}, profile)
    people, left_out, missing = {}, [], {}
    for name, (kept, rest) in selected.items():
        subject, others = sort_out([photo for photo in kept if photo not in wrong], profile)
        if subject:
            people[name] = subject
            wrong |= {photo: unlike_the_rest(name) for group in others for photo in group}
        rest += [LeftOut(photo.name, wrong[photo]) for photo in kept if photo in wrong]
        left_out += rest
        if others and not subject:
            names = ([photo.name for photo in group] for group in others[:5])
            listed = " and ".join(f"[{first_of(each, 4)}]" for each in names)
            missing[name] = f"the folder of {name} shows different people: {listed}"
            left_out += [LeftOut(x.name, "one of several people") for each in others for x in each]
        elif not subject:
            why = "; ".join(f"{photo}: {reason}" for photo, reason in rest[:3])
            missing[name] = f"no usable photo of {name} ({why or 'the folder is empty'})"
    findings = [Finding("misfiled", f"{photo.name} {reason}.") for photo, reason in wrong.items()]
    findings += [
        Finding("not enrolled", f"{x} is not enrolled: {missing[x]}.", (x,)) for x in missing
    ]
    return Members(people, left_out, findings, missing)


def sort_strangers(shots: list[dict[str, Shot]]) -> tuple[list[list[Photo]], list[LeftOut]]:
    """Any face that can be tried at a door is worth trying, so their blurred photos stay."""
    found = ([Photo(name, x.faces[0]) for name, x in own.items() if x.faces] for own in shots)
    unusable = [
        LeftOut(f"{name} (stranger)", shot.problem)
        for own in shots
        for name, shot in own.items()
        if shot.problem
    ]
    return [photos for photos in found if photos], unusable


def _check_sizes(people: dict[str, list[Path]], profile: Profile) -> None:
    for name, files in people.items():
        if len(files) > MAX_PHOTOS_EACH:
            raise FacevoteError(f"{name} has more than the limit of {MAX_PHOTOS_EACH:,} photos")
    if sum(map(len, people.values())) > profile.max_photos:
        raise FacevoteError(f"more than the {profile.name} limit of {profile.max_photos:,} photos")


def _name(root: Path, path: Path) -> str:
    """Names are relative, so a model says nothing of the machine that trained it."""
    return printable(path.relative_to(root).as_posix())


def _by_name(root: Path, files: list[Path], seen: Iterable[list[Shot]]) -> dict[str, Shot]:
    return {
        _name(root, path) + ("" if shot.time is None else f" at {shot.time:.2f} s"): shot
        for path, shots in zip(files, seen)
        for shot in shots
    }
