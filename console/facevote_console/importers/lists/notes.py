"""Sorting a preview's notes by how much they need to be read."""

from collections.abc import Iterable

from facevote_console.importers.lists.outcome import Note, NoteCode

# These say that something stays as it is, so they come again with each month's list.
ROUTINE: set[NoteCode] = {
    "erased",
    "former-name",
    "earlier-id",
    "revoked-by-hand",
    "still-revoked",
    "dates-by-hand",
    "own-hours",
    "card-taken",
    "card-not-theirs",
}
# These need a look, but give nobody access. A note with any other code may.
GIVING_NOTHING: set[NoteCode] = {"blank-status", "no-time", "old-end", "no-group", "consent"}


def important(notes: Iterable[Note]) -> list[Note]:
    """Return the notes that are not routine. Those by which someone may gain access come first."""
    found = [note for note in notes if note.code not in ROUTINE]
    return sorted(found, key=lambda note: note.code in GIVING_NOTHING)


def routine(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.code in ROUTINE]
