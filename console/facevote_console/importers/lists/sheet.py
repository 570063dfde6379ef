"""Reading a list's file into headings and rows of text."""

from pathlib import Path
from typing import NamedTuple

from facevote.batch.table import read_rows


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]  # one for each heading
    problem: str | None = None  # a sentence, if the cells cannot be trusted


class Sheet(NamedTuple):
    headings: list[str]  # as they were typed
    rows: list[Row]
    notes: list[str]  # sentences for the preview, such as which lines were passed over


def read_sheet(path: Path) -> Sheet:
    """Read a CSV file or a workbook. Raise `Refused` if it holds no list."""
    rows = list(read_rows(path, ["name"], least=1))
    headings = list(rows[0].cells) if rows else []
    return Sheet(headings, [Row(x.line, list(x.cells.values()), x.problem) for x in rows], [])
