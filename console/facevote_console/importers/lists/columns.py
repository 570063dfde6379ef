"""Guessing what each column of a list means."""

from collections.abc import Mapping
from typing import NamedTuple

from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.sheet import Sheet

__all__ = ["Column", "Meaning", "guess"]

HEADINGS = {each.value: each for each in Meaning} | {
    "enabled": Meaning.ALLOWED,
    "revoked": Meaning.BARRED,
    "id": Meaning.EXTERNAL_ID,
}


class Column(NamedTuple):
    heading: str
    meaning: Meaning | None  # None if it is not understood
    samples: list[str]
    could_be_limit: bool  # so it must not be passed over unless someone says so
    key: str  # under which its meaning is remembered


def guess(sheet: Sheet, remembered: Mapping[str, str] | None = None) -> list[Column]:
    """Return each column with its likely meaning. `remembered` has meanings by `Column.key`."""
    columns = []
    for at, heading in enumerate(sheet.headings):
        chosen = (remembered or {}).get(heading)
        meaning = Meaning(chosen) if chosen else HEADINGS.get(heading)
        samples = [row.cells[at] for row in sheet.rows[:3]]
        columns.append(Column(heading, meaning, samples, meaning is None, heading))
    return columns
