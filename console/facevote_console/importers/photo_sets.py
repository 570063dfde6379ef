"""Sorting the paths of photos into sets, each of which should show one person."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from facevote.media.folders import CLUTTER
from facevote_console.importers.directory import Directory
from facevote_console.importers.spellings import without_number
from facevote_models.names import tidy

STRANGERS = ".strangers"  # where a training keeps the faces that it is to keep out
MOST_COUNTED = 50  # files from 1.jpg up to this may just be counted, and not named by an id
YEARS = {str(year) for year in range(1990, 2100)}


class PhotoSet(NamedTuple):
    label: str  # the name of the folder, or of the files without their numbers
    files: list[str]
    is_folder: bool
    doubt: str = ""  # why its label is not enough to match it


class Sorted(NamedTuple):
    people: list[PhotoSet]
    strangers: list[list[str]]


def is_clutter(path: str) -> bool:
    """Say whether a system or a program left this file. Its path starts at the chosen folder."""
    parts = PurePosixPath(path).parts
    inside = [part for part in parts[1:] or parts if part != STRANGERS]
    return any(part.startswith(".") or part.lower() in CLUTTER for part in inside)


def sort_paths(paths: Collection[str], directory: Directory) -> Sorted:
    """Sort paths such as `photos/Ada/1.jpg`, `photos/Ada 2.jpg` and `E123.jpg`."""
    split = {path: PurePosixPath(path).parts for path in sorted(paths)}
    with_folders = {parts[0] for parts in split.values() if len(parts) > 2}
    chosen = {parts[0] for parts in split.values() if len(parts) == 2} - with_folders
    someones_own = {name for name in chosen if _is_known(name, directory)}
    folders, strangers, loose = defaultdict(list), defaultdict(list), []
    for path, parts in split.items():
        if len(parts) > 2 and parts[1] == STRANGERS:
            strangers[parts[0], parts[2]].append(path)
        elif len(parts) > 2:
            folders[tidy(parts[1])].append(path)
        elif parts[0] in someones_own:
            folders[tidy(parts[0])].append(path)
        else:
            loose.append(path)
    sets = {label: PhotoSet(label, files, True) for label, files in folders.items()}
    for label in _possible_years(folders, directory):
        sets[label] = sets[label]._replace(doubt="This number may be an id, or may be a year.")
    for each in _loose_sets(loose, directory):
        if each.label in sets:
            sets[each.label].files.extend(each.files)
        else:
            sets[each.label] = each
    return Sorted(list(sets.values()), list(strangers.values()))


def _possible_years(labels: Collection[str], directory: Directory) -> set[str]:
    """Return the folders that are ids and may be years, unless others show that ids are meant."""
    ids = {x for x in labels if x.isdecimal() and not directory.find(x).is_by_name}
    return ids if ids <= YEARS else set()


def _loose_sets(paths: list[str], directory: Directory) -> list[PhotoSet]:
    by_label = defaultdict(list)
    for path in paths:
        stem = tidy(PurePosixPath(path).stem)
        by_label[stem if _is_known(stem, directory) else without_number(stem)].append(path)
    are_counted = all(float(label) <= MOST_COUNTED for label in by_label if label.isdecimal())
    sets = []
    for label, files in by_label.items():
        doubt, shorter = "", without_number(label)
        if label.isdecimal() and are_counted:
            doubt = "This number may be an id, or may only count the photos."
        elif shorter != label and directory.find(shorter).now not in (
            [],
            directory.find(label).now,
        ):
            doubt = f"This may also be a numbered photo of {shorter}."
        sets.append(PhotoSet(label, files, False, doubt))
    return sets


def _is_known(text: str, directory: Directory) -> bool:
    found = directory.find(text)
    return bool(found.now or found.formerly or found.was_erased)
