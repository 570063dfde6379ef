"""Reading a folder per person."""

from pathlib import Path
from typing import NamedTuple

from facevote.media.folders import entries, is_document, walk
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, tidy
from facevote_models.private import StrPath
from facevote_models.schema import MAX_PEOPLE


class Listing(NamedTuple):
    people: dict[str, list[Path]]
    loose: list[Path]  # in nobody's folder


def list_people(root: StrPath) -> Listing:
    folders, loose = _split(Path(root))
    if not folders:
        raise FacevoteError(
            f"{root} has no folders; it needs a folder for each person: PHOTOS/Ada/1.jpg"
        )
    if len(folders) > MAX_PEOPLE:
        raise FacevoteError(f"{root} has more than the limit of {MAX_PEOPLE:,} people")
    return Listing({tidy(each.name): _files(each) for each in _by_key(folders).values()}, loose)


def person_folders(root: StrPath) -> dict[str, Path]:
    """By the key of each name."""
    return _by_key(_split(Path(root))[0])


def _by_key(folders: list[Path]) -> dict[str, Path]:
    seen: dict[str, Path] = {}
    for folder in folders:
        if not (key := name_key(folder.name)):
            raise FacevoteError(f'the folder "{folder}" needs a name')
        if (twin := seen.setdefault(key, folder)) != folder:
            raise FacevoteError(f'"{twin}" and "{folder}" spell one name: merge or rename them')
    return seen


def list_strangers(root: StrPath, may_be_empty: bool = False) -> list[list[Path]]:
    """Each stranger's files: a folder is one person, and so is each loose file."""
    folders, loose = _split(Path(root))
    strangers = [files for folder in folders if (files := _files(folder))] + [[f] for f in loose]
    if not (strangers or may_be_empty):
        raise FacevoteError(f"{root} holds no pictures of strangers")
    return strangers


def _split(root: Path) -> tuple[list[Path], list[Path]]:
    if not root.is_dir():
        raise FacevoteError(
            f"{root} is not a folder" if root.exists() else f"{root} does not exist"
        )
    paths = [root / name for name in entries(root)]
    folders = sorted((path for path in paths if path.is_dir()), key=lambda path: tidy(path.name))
    return folders, [path for path in paths if not path.is_dir() and not is_document(str(path))]


def _files(folder: Path) -> list[Path]:
    return [Path(path) for path in walk(folder)]
