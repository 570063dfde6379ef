"""Splitting a CSV file into rows."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress

from facevote.batch.table import DELIMITERS, check_quotes, limited_lines, split_rows
from facevote_console.errors import Refused, TooLarge
from facevote_console.importers.lists.cells import cleaned
from facevote_console.importers.lists.layout import Header, Line, find_header, is_total_or_remark

MAX_LIST_LINES = 2**20  # A spreadsheet may save all of its rows, however empty.
HEADER_WITHIN_LETTERS = 100_000


def read_csv(text: str) -> tuple[Header | None, Iterator[Line]]:
    """Return the header under the separator that fits best, and all of the file's rows."""
    if max(text.count("\n"), text.count("\r")) > MAX_LIST_LINES:
        raise TooLarge(f"A list can have at most {MAX_LIST_LINES:,} lines.", "file")
    headers = {}
    for delimiter in DELIMITERS:
        start = io.StringIO(text[:HEADER_WITHIN_LETTERS], newline="")
        with suppress(csv.Error):
            if header := find_header(split_rows(start, delimiter)):
                headers[delimiter] = header
    if not headers:
        return None, iter([])
    delimiter = max(headers, key=lambda each: headers[each].rank)
    return headers[delimiter], _rows(text, delimiter, headers[delimiter])


def _rows(text: str, delimiter: str, header: Header) -> Iterator[Line]:
    # In a list of one column, no separator gives away the rows that an open quote took in.
    single_line = [0] if len(header.headings) == 1 else []
    widths: list[int] = []
    line = 0
    try:
        for line, cells in split_rows(limited_lines(io.StringIO(text, newline="")), delimiter):
            if line > header.line and any(map(str.strip, cells)):
                check_quotes(line, cells, single_line, delimiter)
                widths.append(len(cells))
            yield line, cells
    except csv.Error as error:
        raise Refused(f"The file cannot be read: {error}.", "file") from None
    if not text.endswith(("\n", "\r")) and _is_cut_off(widths, cells):
        raise Refused(
            f"The file stops in the middle of line {line}. Save it again, or give that line all "
            "of its separators.",
            "file",
        )


def _is_cut_off(widths: list[int], last: list[str]) -> bool:
    """Return whether the last row is short, in a file whose writer makes every row whole."""
    above, filled = widths[:-1], [cleaned(cell) for cell in last if cleaned(cell)]
    is_short = len(above) > 1 and len(last) < min(above)
    return is_short and bool(filled) and not is_total_or_remark(filled, is_set_apart=True)
