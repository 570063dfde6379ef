"""Checking a list's entries, each by itself and against the others."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

from facevote.summary import first_of
from facevote_console.errors import Refused
from facevote_console.importers.lists.answers import is_blank
from facevote_console.importers.lists.entries import Entry, Mistake
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.roster import Roster
from facevote_console.importers.lists.source import Source
from facevote_console.people.name_keys import loose_key, spelling_key
from facevote_console.site.checks import (
    clean_email,
    clean_external_id,
    clean_name,
    external_key,
    period_in,
)
from facevote_models.names import suggestion, visible_key

Value = TypeVar("Value")
MOST_SUGGESTIONS = 20  # each compares a group's name with all the others
MOST_LINES = 10  # that one mistake names


class Row(NamedTuple):
    """An entry that has been tidied, with the keys by which it is matched. A blank's is empty."""

    entry: Entry
    name_key: str
    id_key: str
    email_key: str
    groups: tuple[int, ...] | None
    has_partial_name: bool  # its first or its last name is blank, or has no column

    @property
    def line(self) -> int:
        return self.entry.line

    @property
    def label(self) -> str:
        return self.entry.name or self.entry.external_id or self.entry.email or ""


class Checker:
    """Turns entries into rows. A row is left out only if it cannot be told whose it is."""

    def __init__(self, roster: Roster, source: Source) -> None:
        self.mistakes: list[Mistake] = []
        self._roster, self._entries = roster, source.reading.entries
        self._cells = {row.line: tuple(row.cells) for row in source.sheet.rows}
        self._columns = {column.meaning: at for at, column in enumerate(source.columns)}
        self._groups = {visible_key(x): id for id, x in roster.group_names.items() if x}
        self._unknown_groups: dict[str, tuple[str, list[int]]] = {}  # each one's name and lines
        self._period = cache(partial(period_in, roster.zone))

    def rows(self) -> list[Row]:
        cells = self._cells
        distinct: dict[tuple[object, ...], Entry] = {}
        for entry in self._entries:
            # With no id, a column that is not read may be all that shows two to be namesakes.
            distinct.setdefault(entry[1:] if entry.external_id else cells[entry.line], entry)
        rows = [row for entry in distinct.values() if (row := self._row(entry))]
        self.mistakes += self._no_such_groups()
        doubles = dict(_same_ids(rows)) | dict(self._same_names(rows))
        self.mistakes += [Mistake(line, None, sentence) for line, sentence in doubles.items()]
        return [row for row in rows if row.line not in doubles]

    def _row(self, entry: Entry) -> Row | None:
        line = entry.line
        name = entry.name and self._tried(line, clean_name, entry.name)
        external_id = entry.external_id and self._tried(line, clean_external_id, entry.external_id)
        email = entry.email and self._tried(line, clean_email, entry.email)
        if not self._tried(line, self._period, entry.starts, entry.ends):
            entry = entry._replace(starts=None, ends=None)
        groups = None if entry.groups is None else self._group_ids(line, entry.groups)
        if not (entry.name or entry.external_id or entry.email):
            self.mistakes.append(Mistake(line, None, "It has no name."))
        if not (name or external_id or email) or (entry.name and not name):
            return None
        return Row(
            entry._replace(name=name, external_id=external_id, email=email),
            loose_key(name) if name else "",
            external_key(external_id) if external_id else "",
            visible_key(email) if email else "",
            groups,
            bool(name) and self._has_partial_name(line),
        )

    def _has_partial_name(self, line: int) -> bool:
        def has(meaning: Meaning) -> bool:
            at = self._columns.get(meaning)
            return at is not None and not is_blank(self._cells[line][at])

        return not (has(Meaning.NAME) or (has(Meaning.FIRST_NAME) and has(Meaning.LAST_NAME)))

    def _tried(self, line: int, check: Callable[..., Value], *texts: str | None) -> Value | None:
        try:
            return check(*texts)
        except Refused as error:
            self.mistakes.append(Mistake(line, None, str(error)))
            return None

    def _group_ids(self, line: int, names: Sequence[str]) -> tuple[int, ...]:
        ids = set()
        for name in names:
            key = visible_key(name)
            if key in self._groups:
                ids.add(self._groups[key])
            else:
                self._unknown_groups.setdefault(key, (name[:100], []))[1].append(line)
        return tuple(sorted(ids))

    def _no_such_groups(self) -> Iterator[Mistake]:
        """Yield one mistake for each missing group, at the first line that names it."""
        known = [name for name in self._roster.group_names.values() if name]
        for at, (name, lines) in enumerate(self._unknown_groups.values()):
            hint = suggestion(name, known) if at < MOST_SUGGESTIONS else ""
            sentence = f"There is no group “{name}”{hint}."
            if len(lines) > 1:
                sentence += f" It is in lines {first_of([str(x) for x in lines], MOST_LINES)}."
            yield Mistake(lines[0], None, f"{sentence} Groups are made under Access.")

    def _same_names(self, rows: list[Row]) -> Iterator[tuple[int, str]]:
        """Yield the lines whose name an earlier row has, with nothing to tell the two apart."""
        by_name = defaultdict(list)
        for row in rows:
            by_name[row.name_key].append(row)
        shared = [alike for key, alike in by_name.items() if key and len(alike) > 1]
        here = {spelling_key(x.name) for x in self._roster.people.values()} if shared else set()
        for alike in shared:
            spellings = {spelling_key(row.label) for row in alike}
            if len(spellings) == len(alike) and spellings <= here:
                continue  # the site has both a Jose and a José
            for row in _not_told_apart(alike):
                other = alike[0] if row is not alike[0] else alike[1]
                advice = "Remove one, or give each an id or an e-mail address of their own."
                yield row.line, f"Line {other.line} is also for {row.label}, and differs. {advice}"


def _not_told_apart(alike: list[Row]) -> Iterator[Row]:
    """Yield the namesakes who have no id, and no address of their own. The first needs neither."""
    has_ids = any(row.id_key for row in alike)
    seen = {row.email_key for row in alike if row.id_key}
    for at, row in enumerate(alike):
        if row.id_key:
            continue
        is_told_apart = row.email_key and row.email_key not in seen and "" not in seen
        if (at or has_ids) and not is_told_apart:
            yield row
        seen.add(row.email_key)


def _same_ids(rows: list[Row]) -> Iterator[tuple[int, str]]:
    first: dict[str, int] = {}
    for row in rows:
        if row.id_key and (line := first.setdefault(row.id_key, row.line)) != row.line:
            yield row.line, f"Line {line} also has the id “{row.entry.external_id}”, and differs."
