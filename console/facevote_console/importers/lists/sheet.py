"""Reading a list's file into headings and rows of text."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from facevote_console.errors import Refused, TooLarge
from facevote_console.importers.lists.answers import is_blank
from facevote_console.importers.lists.cells import cleaned, one_line, quoted
from facevote_console.importers.lists.csv_file import read_csv
from facevote_console.importers.lists.encodings import Encoding, EncodingQuestion, decoded
from facevote_console.importers.lists.layout import (
    Header,
    Line,
    is_total_or_remark,
)
from facevote_console.importers.lists.workbook import SIGNATURES, read_workbook
from facevote_console.importers.lists.workbook_process import MOST_CELLS
from facevote_models.schema import MAX_PEOPLE

MAX_LIST_BYTES = 20 * 2**20
NO_HEADER = "The file has no header row. Its first row should name the columns, such as “Name”."
TOO_MANY_CELLS = "This row has more cells than the header. Put quotes round a cell with a comma."
MOST_NOTES = 5


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]  # one for each heading
    problem: str | None = None  # a sentence, if the cells cannot be trusted


class Sheet(NamedTuple):
    headings: list[str]  # as they were typed, and empty for a column that has none
    rows: list[Row]
    notes: list[str]  # sentences for the preview, such as which lines were passed over
    encoding_question: EncodingQuestion | None = None  # until it is answered, letters may be wrong

    def different_cells(self, column: int) -> list[str]:
        """Return each of a column's values once, without the blank ones."""
        cells = dict.fromkeys(row.cells[column] for row in self.rows)
        return [cell for cell in cells if not is_blank(cell)]


def read_sheet(path: Path, encoding: Encoding | None = None) -> Sheet:
    """Read a CSV file or a workbook, whatever its name. Raise `Refused` if it holds no list."""
    with path.open("rb") as file:
        data = file.read(MAX_LIST_BYTES + 1)
    if len(data) > MAX_LIST_BYTES:
        raise TooLarge(f"A list's file can have at most {MAX_LIST_BYTES // 2**20} MB.", "file")
    notes: list[str] = []
    question = None
    if data.startswith(SIGNATURES):
        header, lines, notes = read_workbook(data)
    else:
        text, question = decoded(data, encoding)
        header, lines = read_csv(text)
    if header is None:
        raise Refused(NO_HEADER, "file")
    rows, passed_over = _rows_under(header, lines)
    if not rows:
        raise Refused("The file lists nobody under its header.", "file")
    notes += _notes_on(passed_over)
    return _without_empty_columns(Sheet(header.headings, rows, notes, question))


def _rows_under(header: Header, lines: Iterable[Line]) -> tuple[list[Row], list[Line]]:
    """Return the rows that are about people, and then those that are totals or remarks."""
    rows, passed_over = [], []
    width, last_person = len(header.headings), header.line
    repeated = [heading.casefold() for heading in header.headings if heading]
    spanned, widths = 0, {}
    for line, raw in lines:
        if line <= header.line or not any(raw):
            continue
        spanned += max(width, len(raw))
        if spanned > MOST_CELLS:
            raise TooLarge(f"A list can span at most {MOST_CELLS:,} cells.", "file")
        cells = [cleaned(cell) if cell else "" for cell in raw]
        filled = list(filter(None, cells))
        if not filled or _is_header_again(filled, repeated):
            continue
        if is_total_or_remark(filled, is_set_apart=line > last_person + 1):
            passed_over.append((line, filled))
        else:
            problem = TOO_MANY_CELLS if any(cells[width:]) else None
            rows.append(Row(line, cells[:width] + [""] * (width - len(cells)), problem))
            last_person, widths[line] = line, len(raw)
        if len(rows) > MAX_PEOPLE or len(passed_over) > MAX_PEOPLE:
            raise TooLarge(f"A list can have at most {MAX_PEOPLE:,} people.", "file")
    return _with_shifts_marked(rows, widths, width), passed_over


def _with_shifts_marked(rows: list[Row], widths: dict[int, int], width: int) -> list[Row]:
    """Mark the rows in which a stray comma may have pushed a blank cell under a limit's heading.

    Such a row is wider than most, though all that it has past the header may be blank.
    """
    if 2 * list(widths.values()).count(width) < len(rows):
        return rows
    return [
        row._replace(problem=TOO_MANY_CELLS) if widths[row.line] > width and _has_gap(row) else row
        for row in rows
    ]


def _has_gap(row: Row) -> bool:
    return any(after and not cell for cell, after in pairwise(row.cells))


def _is_header_again(filled: list[str], headings: list[str]) -> bool:
    return len(filled) == len(headings) and all(
        one_line(cell).casefold() == heading for cell, heading in zip(filled, headings)
    )


def _notes_on(passed_over: list[Line]) -> list[str]:
    notes = [
        f"Line {line}, {quoted(cells[0])}, was passed over as a total or a remark."
        for line, cells in passed_over[:MOST_NOTES]
    ]
    if len(passed_over) > MOST_NOTES:
        notes.append(f"So were {len(passed_over) - MOST_NOTES:,} more lines.")
    return notes


def _without_empty_columns(sheet: Sheet) -> Sheet:
    kept = [
        at
        for at, heading in enumerate(sheet.headings)
        if heading or any(row.cells[at] for row in sheet.rows)
    ]
    if len(kept) == len(sheet.headings):
        return sheet
    rows = [row._replace(cells=[row.cells[at] for at in kept]) for row in sheet.rows]
    return sheet._replace(headings=[sheet.headings[at] for at in kept], rows=rows)
