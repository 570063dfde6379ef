"""Turning a list's rows into typed entries."""

from collections.abc import Collection, Mapping, Sequence

from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.meanings import IDENTIFYING, Meaning
from facevote_console.importers.lists.reading import DateQuestion, Entry, Mistake, Reading
from facevote_console.importers.lists.row_reader import RowReader
from facevote_console.importers.lists.sheet import Sheet

__all__ = ["DateQuestion", "Entry", "Mistake", "Reading", "read_entries"]


def read_entries(
    sheet: Sheet,
    meanings: Sequence[Meaning | None],
    date_order: DateOrder | None = None,
    group_names: Collection[str] = (),
    remembered_orders: Mapping[int, DateOrder] | None = None,
) -> Reading:
    """Read each row, given one meaning for each column.

    `group_names` are the site's, so that a name which holds a comma is not split.
    `remembered_orders` are by column.
    """
    if problems := _problems_of_columns(sheet, meanings):
        return Reading([], [Mistake(None, None, sentence) for sentence in problems], None)
    reader = RowReader(sheet, meanings, date_order, group_names, remembered_orders or {})
    entries = [entry for row in sheet.rows if (entry := reader.entry(row))]
    return reader.reading(entries)


def _problems_of_columns(sheet: Sheet, meanings: Sequence[Meaning | None]) -> list[str]:
    if len(meanings) != len(sheet.headings):
        return ["Say what each of the list's columns is."]
    problems = [
        f"Two columns both mean “{meaning.words}”. Keep one."
        for meaning in (*IDENTIFYING, Meaning.CONSENT)
        if meanings.count(meaning) > 1
    ]
    if not any(meaning in IDENTIFYING for meaning in meanings):
        problems.append("No column has people's names, ids or e-mail addresses.")
    facilities, cards = meanings.count(Meaning.FACILITY), meanings.count(Meaning.CARD)
    if cards and facilities not in (0, 1, cards):
        problems.append("Keep one column of facility codes, or one for each column of cards.")
    return problems
