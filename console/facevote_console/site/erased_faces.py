"""Whose faces have been erased, as doors are told of it and as a restore compares it."""

from facevote_access.protocol import ErasedFace
from facevote_console.db.database import Database
from facevote_console.db.tables.privacy import ERASED_FACES


def read_erased_faces(db: Database) -> dict[str, ErasedFace]:
    rows = db.scan(ERASED_FACES.c.person, ERASED_FACES.c.times, ERASED_FACES.c.was_withdrawn)
    return {person: ErasedFace(times, was_withdrawn) for person, times, was_withdrawn in rows}
