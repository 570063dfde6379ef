"""Telling a list's header and its people from the titles, notes and totals round them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from facevote.batch.table import HEADER_WITHIN
from facevote_console.errors import TooLarge
from facevote_console.importers.lists import cells
from facevote_console.importers.lists.dates import is_date
from facevote_console.importers.lists.headings import meaning_of
from facevote_console.importers.lists.meanings import IDENTIFYING
from facevote_console.importers.lists.possible_limits import is_harmless

Line = tuple[int, list[str]]  # a row's number, and its cells

MAX_LIST_COLUMNS = 500
ROLES = ("person", "employee", "staff member", "member", "student", "mitarbeiter", "mitglied")
COUNTED = "(?:rows?|records?|entries|people|persons|members|employees|staff|users|count)"
TOTAL = re.compile(
    rf"(?:(?:grand |sub-?)?totals?|count|headcount|summe|gesamt|anzahl|number of|sum(?=\W))"
    rf"(?: {COUNTED})?[ :=(]*\d*\)?(?: {COUNTED})?|\(?\d+ {COUNTED}\b.*|{COUNTED}: *\d+",
    re.IGNORECASE,
)
REMARK = re.compile(
    r"(?:report )?(?:exported|generated|printed|created)(?::| on\b| by\b| at\b| from\b| \d|$)"
    r"|page \d|end of (?:report|list|file)|(?:notes?|source):|confidential\b|©|[-=_*`~]{3,}",
    re.IGNORECASE,
)
SENTENCE = re.compile(r"\w: |(?:\S+ ){7}")


class Header(NamedTuple):
    line: int
    headings: list[str]
    understood: int  # how many of the headings have a meaning
    harmless: int
    names_people: bool

    @property
    def width(self) -> int:
        return sum(map(bool, self.headings))

    @property
    def familiar(self) -> int:
        return self.understood + self.harmless

    @property
    def rank(self) -> tuple[bool, int, int]:
        """Of two ways to read a file, the one whose header ranks higher is right."""
        return self.names_people, self.familiar, self.width


def find_header(lines: Iterable[Line]) -> Header | None:
    """Return the header, which a title or the details of an export may stand above."""
    filled = ((line, row) for line, row in lines if any(row))
    rows = [_as_header(line, row) for line, row in islice(filled, HEADER_WITHIN)]
    best = None
    for above, row in zip([None, *rows], rows):
        if not row.names_people or (above and _is_a_person(row, above)):
            continue
        if best is None or _is_better(row, best):
            best = row
    # Headings in another language will do, since the owner can say what they mean.
    return best or _first_row_of_words(rows)


def _as_header(line: int, row: list[str]) -> Header:
    if sum(map(bool, row)) > MAX_LIST_COLUMNS:
        raise TooLarge(f"A list can have at most {MAX_LIST_COLUMNS} columns.", "file")
    headings = [cells.one_line(cells.cleaned(cell[:100])) if cell else "" for cell in row]
    filled = list(filter(None, headings))
    meanings = [meaning_of(heading) for heading in filled]
    harmless = sum(is_harmless(each) for each, meaning in zip(filled, meanings) if not meaning)
    names_people = any(meaning in IDENTIFYING for meaning in meanings)
    return Header(line, headings, sum(map(bool, meanings)), harmless, names_people)


def _is_a_person(row: Header, above: Header) -> bool:
    """Return whether a row such as "Ada, Member" only looks like a header."""
    naming = [each for each in row.headings if meaning_of(each) in IDENTIFYING]
    if row.familiar == row.width or any(each.casefold() not in ROLES for each in naming):
        return False
    return above.line + 1 == row.line and (above.names_people or above.width >= row.width)


def _is_better(row: Header, best: Header) -> bool:
    is_all_headings = row.familiar == row.width
    if row.width > best.width:
        return row.familiar >= best.familiar
    return is_all_headings and row.familiar > best.familiar


def _first_row_of_words(rows: list[Header]) -> Header | None:
    widest = max((row.width for row in rows), default=0)
    if widest < 2:
        return None
    first = next(row for row in rows if row.width >= max(2, widest - 1))
    has_data = any("@" in cell or cell.isdigit() or is_date(cell) for cell in first.headings)
    return None if has_data else first


def is_total_or_remark(filled: list[str], is_set_apart: bool) -> bool:
    """Return whether a row is about nobody. It `is_set_apart` if it is below an empty row."""
    first, *others = filled
    label = next((cell for cell in filled if not _is_figure(cell)), "")
    if TOTAL.fullmatch(label[:200]):
        return all(cell == label or _is_figure(cell) for cell in filled)
    if REMARK.match(first):
        has_only_details = all(_is_figure(cell) or is_date(cell) for cell in others)
        return has_only_details or (is_set_apart and len(others) == 1)
    return is_set_apart and not others and bool(SENTENCE.search(first[:200]))


def _is_figure(cell: str) -> bool:
    return cell == cells.UNCALCULATED or not any(map(str.isalpha, cell))
