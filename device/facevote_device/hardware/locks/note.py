"""A note of the lock, for whoever cleans up after a crash."""

import os
from pathlib import Path

import msgspec

from facevote_device.settings.schema import Lock
from facevote_models.private import write_private


def _note() -> Path | None:
    folder = os.environ.get("RUNTIME_DIRECTORY")
    return Path(folder, "lock.json") if folder else None


def remember_lock(lock: Lock | None) -> None:
    """door.toml may be broken or changed by the time `relock` runs."""
    if note := _note():
        write_private(note, msgspec.json.encode(lock))


def remembered_lock() -> Lock | None:
    note = _note()
    return (
        msgspec.json.decode(note.read_bytes(), type=Lock | None) if note and note.exists() else None
    )
