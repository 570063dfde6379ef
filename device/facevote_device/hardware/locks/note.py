"""A note of the lock's settings, for `facevote relock` to read after a crash."""

import os
from pathlib import Path

import msgspec

from facevote_device.settings import schema
from facevote_models.private import write_private


def _note() -> Path | None:
    folder = os.environ.get("RUNTIME_DIRECTORY")
    return Path(folder, "lock.json") if folder else None


class LockNote:
    """It keeps the note, since door.toml may be broken or changed by the time `relock` runs."""

    def __init__(self) -> None:
        self._written: bytes | None = None

    def change(self, settings: schema.Settings) -> None:
        note, data = _note(), msgspec.json.encode(settings.lock)
        if note and data != self._written:
            write_private(note, data)
            self._written = data


def remembered_lock() -> schema.Lock | None:
    note = _note()
    if note is None or not note.exists():
        return None
    return msgspec.json.decode(note.read_bytes(), type=schema.Lock | None)
