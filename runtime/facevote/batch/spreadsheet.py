"""Writing CSV that a spreadsheet shows as it was written."""

import csv
import io
from collections.abc import Iterable
from typing import BinaryIO

from facevote_models.names import printable

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(file: BinaryIO, rows: Iterable[Iterable[object]]) -> None:
    """UTF-8. Text is quoted, so it stays in one cell whichever delimiter a spreadsheet expects."""
    text = io.TextIOWrapper(file, encoding="utf-8", newline="", write_through=True)
    try:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            writer.writerow([_as_text(cell) if isinstance(cell, str) else cell for cell in row])
    finally:
        text.detach()


def _as_text(cell: str) -> str:
    cell = printable(cell)
    return "'" + cell if cell.lstrip().startswith(FORMULA_STARTS) else cell
