"""Reading a CSV as spreadsheets save it."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from facevote.limits import MAX_CLAIM_LINE
from facevote_models.errors import FacevoteError
from facevote_models.private import StrPath

DELIMITERS = ",;\t|"
FENCE = "```"  # ends a table that was copied from a chat or a wiki
HEADER_WITHIN = 50  # lines; titles and notes may come first


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by heading, in lower case
    problem: str | None


def read_rows(path: StrPath, needed: Sequence[str], least: int = 2) -> Iterator[Row]:
    """Stream the rows under the header that has the `needed` columns, and `least` in all."""
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            yield from _rows(limited_lines(file), needed, least)
    except UnicodeDecodeError:
        raise FacevoteError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from None
    except csv.Error as error:
        raise FacevoteError(f"{path}: {error}") from None


def limited_lines(file: TextIO) -> Iterator[str]:
    """Stream the lines, and raise `csv.Error` at one that is too long."""
    for number, line in enumerate(iter(partial(file.readline, MAX_CLAIM_LINE + 1), ""), 1):
        if len(line) > MAX_CLAIM_LINE:
            raise csv.Error(f"line {number} is longer than the limit of {MAX_CLAIM_LINE:,} letters")
        yield line


def split_rows(
    lines: Iterable[str], delimiter: str, above: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Stream each row's cells, with the line on which it starts. `above` lines came before."""
    rows, end = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), above
    for cells in rows:
        line, end = end + 1, above + rows.line_num
        yield line, cells


def _headings(cells: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def _header(lines: Iterator[str], needed: Sequence[str], least: int) -> tuple[int, str, list[str]]:
    quoted = [f'"{name}"' for name in needed]
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for delimiter in DELIMITERS:
            cells = _headings(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if len(cells) >= least and all(name in cells for name in needed):
                if sum(map(cells.count, needed)) > len(needed):
                    raise csv.Error(f"line {number} has two {' or two '.join(quoted)} columns")
                return number, delimiter, cells
    names = " and ".join(quoted if len(quoted) >= least else [*quoted, "another"])
    raise csv.Error(f"found no header row with the columns {names}")


def _rows(lines: Iterator[str], needed: Sequence[str], least: int) -> Iterator[Row]:
    above, delimiter, header = _header(lines, needed, least)
    columns = [header.index(name) for name in needed]
    for line, cells in split_rows(lines, delimiter, above):
        if not any(_headings(cells)) or _headings(cells) in (header, [FENCE]):
            continue
        check_quotes(line, cells, columns, delimiter)
        named = dict.fromkeys(header, "") | dict(zip(header, map(str.strip, cells)))
        problem = next((f"the {name} cell is empty" for name in needed if not named[name]), None)
        if any(_headings(cells[len(header) :])):
            problem = (
                f'more cells than the header: put quotes round a cell that holds "{delimiter}"'
            )
        yield Row(line, named, problem)


def check_quotes(line: int, cells: list[str], columns: list[int], delimiter: str) -> None:
    """Raise `csv.Error` if an open quote took in later rows. `columns` never span lines."""
    if _swallowed_rows(cells, columns, delimiter):
        raise csv.Error(f"line {line} opens a quote that runs on into the next lines")


def _swallowed_rows(cells: list[str], columns: list[int], delimiter: str) -> bool:
    """A note may span lines. A path or name may not, nor a cell whose lines look like rows."""
    for at, cell in enumerate(cells):
        later = cell.strip().replace("\r\n", "\n").replace("\r", "\n").split("\n")[1:]
        if later and at in columns:
            return True
        if any(text.count(delimiter) >= max(1, len(cells) - 1) for text in later):
            return True
    return False
