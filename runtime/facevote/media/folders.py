"""Listing the pictures and videos in folders."""

import mimetypes
import os
from collections.abc import Iterator
from pathlib import Path

from facevote.media.content import is_readable, sniff
from facevote_models.private import StrPath

# What operating systems and photo tools leave beside pictures, besides hidden files.
CLUTTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}
SIDECARS = {".aae", ".xmp", ".ini", ".md"}


def entries(folder: StrPath) -> list[str]:
    """The names in a folder that a person put there, sorted."""
    return sorted(
        name
        for name in os.listdir(folder)  # noqa: PTH208 - names alone keep huge folders light
        if not name.startswith(".") and name.lower() not in CLUTTER
    )


def walk(source: StrPath, _above: frozenset[Path] = frozenset()) -> Iterator[str]:
    """The source itself or, for a folder, every file below it that may be a picture or video."""
    source = os.fspath(source)
    if not (os.path.isdir(source) and os.access(source, os.R_OK | os.X_OK)):  # noqa: PTH112
        yield source  # reading it will say what is wrong, if anything
    elif (real := Path(source).resolve()) not in _above:
        for name in entries(source):
            path = os.path.join(source, name)  # noqa: PTH118 - keeps the path as it was typed
            if not is_document(path):
                yield from walk(path, _above | {real})


def is_document(path: str) -> bool:
    """Named like a document, and not a picture under a wrong extension."""
    suffix = Path(path).suffix.lower()
    kind = mimetypes.types_map.get(suffix, "image/")
    is_named_as_media = kind.startswith(("image/", "video/")) and suffix not in SIDECARS
    return not is_named_as_media and is_readable(path) and not sniff(path)
