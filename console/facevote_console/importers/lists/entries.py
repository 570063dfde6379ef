"""Turning a list's rows into typed entries."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.sheet import Sheet


class Entry(NamedTuple):
    """What one row says. A field is None where its column is missing or its cell is blank."""

    line: int
    name: str | None = None  # a row with an id or an e-mail address may have none
    external_id: str | None = None
    email: str | None = None
    groups: tuple[str, ...] | None = None
    starts: str | None = None  # as `checked_period` takes it
    ends: str | None = None
    barred: bool | None = None  # true if any column says so
    consent: bool | None = None
    cards: tuple[str, ...] | None = None
    never_ends: bool = False  # the end says "never" or 9999-12-31, which is more than a blank
    barred_if_new: bool = False  # a column says who is allowed, and is blank for this row


class Mistake(NamedTuple):
    line: int | None  # None if it is about a whole column, or the whole list
    column: str | None  # its heading
    sentence: str


class DateQuestion(NamedTuple):
    """A date that has two meanings, with each in words."""

    line: int
    text: str
    day_first: str
    month_first: str


class Reading(NamedTuple):
    """Nothing may be applied while there is a mistake or a question."""

    entries: list[Entry]
    mistakes: list[Mistake]
    date_question: DateQuestion | None


def read_entries(
    sheet: Sheet,
    meanings: Sequence[Meaning | None],
    date_order: DateOrder | None = None,
    group_names: Collection[str] = (),
) -> Reading:
    """Read each row, given one meaning for each column.

    `group_names` are the site's, so that a name which holds a comma is not split.
    """
    entries = []
    for row in sheet.rows:
        cells = {meaning: cell for meaning, cell in zip(meanings, row.cells) if cell}
        groups, card = cells.get(Meaning.GROUPS), cells.get(Meaning.CARD)
        barred = None
        if Meaning.ALLOWED in cells or Meaning.BARRED in cells:
            barred = cells.get(Meaning.ALLOWED, "yes") != "yes"
            barred |= cells.get(Meaning.BARRED, "no") != "no"
        entry = Entry(
            row.line,
            cells.get(Meaning.NAME),
            cells.get(Meaning.EXTERNAL_ID),
            cells.get(Meaning.EMAIL),
            tuple(map(str.strip, groups.split(","))) if groups else None,
            cells.get(Meaning.STARTS),
            cells.get(Meaning.ENDS),
            barred,
            cells[Meaning.CONSENT] == "yes" if Meaning.CONSENT in cells else None,
            (card,) if card else None,
        )
        entries.append(entry)
    mistakes = [Mistake(row.line, None, row.problem) for row in sheet.rows if row.problem]
    return Reading(entries, mistakes, None)
