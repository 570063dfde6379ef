"""Remembering strangers beside the photos, so that a retraining keeps them out too."""

import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from facevote_models.private import StrPath, private_folder, replacing
from facevote_trainer.photos.listing import list_strangers
from facevote_trainer.photos.shots import fingerprint

FOLDER = ".strangers"  # hidden, so that no release takes it for a person


def remembered(photos: StrPath) -> list[list[Path]]:
    """Each stranger's files."""
    return (
        list_strangers(folder, may_be_empty=True)
        if (folder := Path(photos, FOLDER)).is_dir()
        else []
    )


def since(photos: StrPath) -> datetime | None:
    times = [path.stat().st_mtime for files in remembered(photos) for path in files]
    return datetime.fromtimestamp(int(min(times)), UTC) if times else None


def remember(photos: StrPath, source: StrPath, files: Iterable[Path]) -> None:
    """Private copies, under their names in `source`."""
    for path in files:
        folder = private_folder(Path(photos, FOLDER))
        for level in path.relative_to(source).parent.parts:
            folder = private_folder(folder / level)
        if (copy := folder / path.name).exists():
            copy = copy.with_stem(f"{copy.stem}-{fingerprint(path)[:8]}")
        with path.open("rb") as original, replacing(copy) as file:
            shutil.copyfileobj(original, file)


def forget(photos: StrPath) -> None:
    if (folder := Path(photos, FOLDER)).exists():
        shutil.rmtree(folder)
