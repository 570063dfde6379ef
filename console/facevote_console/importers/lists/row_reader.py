"""Reading a list's rows, one by one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, date
from functools import cache, partial
from itertools import cycle
from typing import TypeVar

from facevote.summary import first_of
from facevote_access.moments import parse_moment
from facevote_console.errors import Refused
from facevote_console.importers.lists import answers, cells
from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.list_dates import NEVER, Ambiguous, ListDates
from facevote_console.importers.lists.meanings import NAME_PARTS, Meaning
from facevote_console.importers.lists.reading import DateQuestion, Entry, Mistake, Reading
from facevote_console.importers.lists.sheet import Row, Sheet
from facevote_models.names import name_key

Value = TypeVar("Value")
MOST_LINES = 30  # that are named for one unknown word


class RowReader:
    """Makes entries, and collects mistakes. A cell with a mistake is read as a blank one."""

    def __init__(
        self,
        sheet: Sheet,
        meanings: Sequence[Meaning | None],
        date_order: DateOrder | None,
        group_names: Collection[str],
        remembered_orders: Mapping[int, DateOrder],
    ) -> None:
        self.mistakes: list[Mistake] = []
        self.date_question: DateQuestion | None = None
        self._unknown_words: dict[tuple[int, str], list[Mistake]] = {}  # by column and word
        self._headings = sheet.headings
        self._columns = {
            meaning: [at for at, each in enumerate(meanings) if each == meaning]
            for meaning in Meaning
        }
        dated = self._columns[Meaning.STARTS] + self._columns[Meaning.ENDS]
        dates = (row.cells[at] for row in sheet.rows for at in dated)
        self._dates = ListDates(dates, date_order, remembered_orders)
        self._split_groups = cache(partial(cells.groups, known=set(map(name_key, group_names))))
        self._is_allowed = {}
        for at in self._columns[Meaning.ALLOWED]:
            column = set(map(answers.answer_key, sheet.different_cells(at)))
            self._is_allowed[at] = cache(partial(cells.allowed, column=column))

    def entry(self, row: Row) -> Entry | None:
        """Return the row's entry, or nothing if it is not clear whom the row is about."""
        if row.problem:
            self.mistakes.append(Mistake(row.line, None, row.problem))
            return None
        earlier = len(self.mistakes)
        name = self._name(row)
        external_id = _first(self._read(row, Meaning.EXTERNAL_ID, cells.number))
        email = _first(self._read(row, Meaning.EMAIL, cells.email))
        if not (name or external_id or email) and len(self.mistakes) == earlier:
            self.mistakes.append(Mistake(row.line, None, "This row has no name."))
        is_identified = len(self.mistakes) == earlier

        # Where two columns disagree, the one that gives less access is taken.
        starts = self._read_dates(row, Meaning.STARTS, self._dates.start)
        ends = self._read_dates(row, Meaning.ENDS, self._dates.end)
        end = _earliest_end(ends)
        allowed = [self._cell(row, at, read) for at, read in self._is_allowed.items()]
        entry = Entry(
            line=row.line,
            name=name,
            external_id=external_id,
            email=email,
            groups=self._groups(row),
            starts=_latest_start(starts),
            ends=None if end == NEVER else end,
            barred=self._barred(row, allowed),
            consent=_first(self._read(row, Meaning.CONSENT, cells.consent)),
            cards=self._cards(row),
            never_ends=end == NEVER,
            barred_if_new=None in allowed,
            lost_card=self._lost_card(row),
        )
        return entry if is_identified else None

    def reading(self, entries: list[Entry]) -> Reading:
        """Return these entries with all that was found while they were made."""
        mistakes = [*self.mistakes, *map(_as_one, self._unknown_words.values())]
        places: dict[str | None, int] = {heading: at for at, heading in enumerate(self._headings)}
        mistakes.sort(key=lambda mistake: (mistake.line, places.get(mistake.column, -1)))
        shown = frozenset(self._dates.shown_orders)
        return Reading(entries, mistakes, self.date_question, self._dates.recalled, shown)

    def _name(self, row: Row) -> str | None:
        if whole := self._read(row, Meaning.NAME, cells.name):
            return whole[0]
        parts = [part for each in NAME_PARTS for part in self._read(row, each, cells.name)]
        return " ".join(parts) or None

    def _barred(self, row: Row, allowed: list[bool | None]) -> bool | None:
        """Return whether the row bars someone. A blank in any column lifts no bar."""
        barred = self._read(row, Meaning.BARRED, cells.barred)
        if any(barred) or False in allowed:
            return True
        is_answered = len(barred) == len(self._columns[Meaning.BARRED]) and None not in allowed
        return False if is_answered and (barred or allowed) else None

    def _groups(self, row: Row) -> tuple[str, ...] | None:
        columns = self._columns[Meaning.GROUPS]
        return _joined(self._cell(row, at, self._split_groups) for at in columns)

    def _cards(self, row: Row) -> tuple[str, ...] | None:
        facilities: list[str | None] = [row.cells[at] for at in self._columns[Meaning.FACILITY]]
        return _joined(
            self._cell(row, at, partial(cells.cards, facility=facility))
            for at, facility in zip(self._columns[Meaning.CARD], cycle(facilities or [None]))
            if not answers.names_no_card(row.cells[at])
        )

    def _lost_card(self, row: Row) -> str | None:
        found = [row.cells[at] for at in self._columns[Meaning.CARD]]
        return _first([cell for cell in found if answers.is_lost_card(cell)])

    def _read_dates(
        self, row: Row, meaning: Meaning, read: Callable[[int, str], str | None]
    ) -> list[str]:
        filled = [at for at in self._columns[meaning] if not answers.is_blank(row.cells[at])]
        return [moment for at in filled if (moment := self._cell(row, at, partial(read, at)))]

    def _read(self, row: Row, meaning: Meaning, read: Callable[[str], Value | None]) -> list[Value]:
        """Return the values of the row's cells that have this meaning, and are not blank."""
        values = []
        for at in self._columns[meaning]:
            # "Na", "Nan" and "Null" are also names.
            is_name = read is cells.name and row.cells[at].isalpha() and row.cells[at] != "NULL"
            if is_name or not answers.is_blank(row.cells[at]):
                values.append(self._cell(row, at, read))
        return [value for value in values if value is not None]

    def _cell(self, row: Row, at: int, read: Callable[[str], Value]) -> Value | None:
        cell = row.cells[at]
        try:
            cells.check_calculated(cell)
            return read(cell)
        except cells.UnknownWord as error:
            alike = self._unknown_words.setdefault((at, answers.answer_key(cell)), [])
            alike.append(Mistake(row.line, self._headings[at], str(error)))
        except Refused as error:
            self.mistakes.append(Mistake(row.line, self._headings[at], str(error)))
        except Ambiguous as error:
            if self.date_question is None:
                readings = (_in_words(error.moments[order]) for order in DateOrder)
                self.date_question = DateQuestion(row.line, cells.one_line(cell), *readings)
        return None


def _as_one(alike: list[Mistake]) -> Mistake:
    first, *others = alike
    if not others:
        return first
    lines = first_of([str(each.line) for each in alike], MOST_LINES)
    return first._replace(sentence=f"{first.sentence} It is on lines {lines}.")


def _first(values: list[Value]) -> Value | None:
    return values[0] if values else None


def _joined(lists: Iterable[list[str] | None]) -> tuple[str, ...] | None:
    """Return each item of the lists once, or None if there are no lists."""
    given = [items for items in lists if items is not None]
    return tuple(dict.fromkeys(item for items in given for item in items)) if given else None


def _latest_start(starts: list[str]) -> str | None:
    if len(starts) < 2:
        return _first(starts)
    return max(starts, key=lambda start: parse_moment(start, UTC))


def _earliest_end(ends: list[str]) -> str | None:
    if len(ends) < 2:
        return _first(ends)
    return min(ends, key=lambda end: parse_moment(end, UTC, is_end=True))


def _in_words(moment: str) -> str:
    day = date.fromisoformat(moment.split()[0])
    return f"{day.day} {day:%B %Y}"
