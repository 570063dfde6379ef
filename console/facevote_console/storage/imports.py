"""The folders in which uploaded lists and photos wait until they are imported.

Each is `imports/ID` in the site's folder, and is in no backup. One that has ended is emptied and
renamed to `ID.WHY`, so that a page which is still open can be told what became of it.
"""

import re
import secrets
import shutil
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from facevote_console.storage.folder import Folder
from facevote_models.private import private_folder

ID = re.compile("[0-9a-f]{32}")
ENDINGS_KEPT = 50


class Ending(StrEnum):
    APPLIED = "applied"
    DISCARDED = "discarded"
    REPLACED = "replaced"  # by its sender's next import
    EXPIRED = "expired"
    ERASURE = "erasure"
    RESTORE = "restore"


def begin(folder: Folder) -> Path:
    folder.check_room()
    return private_folder(private_folder(_root(folder)) / secrets.token_hex(16))


def waiting(folder: Folder) -> list[Path]:
    return [path for path in _root(folder).glob("*") if ID.fullmatch(path.name)]


def find(folder: Folder, id: str) -> Path | None:
    return next((path for path in waiting(folder) if path.name == id), None)


def ending_of(folder: Folder, id: str) -> Ending | None:
    for path in _ended(folder):
        if path.stem == id:
            return Ending(path.suffix[1:])
    return None


def end(path: Path, why: Ending) -> None:
    """Delete an import's files. Once it is renamed, nothing more can be written to it."""
    with suppress(FileNotFoundError):  # it has just ended in another way
        _empty(path.rename(path.with_suffix(f".{why}")))


def end_all(folder: Folder, why: Ending) -> None:
    """Delete every import that waits. An erasure does, since any of them may hold that person."""
    for path in waiting(folder):
        end(path, why)


def clear_ended(folder: Folder) -> None:
    """Finish any deletion that was cut short, and forget all but the newest endings."""
    ended = sorted(_ended(folder), key=lambda path: path.stat().st_mtime)
    for path in ended[-ENDINGS_KEPT:]:
        _empty(path)
    for path in ended[:-ENDINGS_KEPT]:
        shutil.rmtree(path, ignore_errors=True)


def _root(folder: Folder) -> Path:
    return folder.root / "imports"


def _ended(folder: Folder) -> list[Path]:
    return [path for why in Ending for path in _root(folder).glob(f"*.{why}")]


def _empty(path: Path) -> None:
    for file in path.glob("*"):
        file.unlink(missing_ok=True)
