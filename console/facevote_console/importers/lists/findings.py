"""What is known so far of whose each row is, and what is still to be asked."""

from collections.abc import Mapping
from typing import NamedTuple

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.outcome import Doubt, Note
from facevote_console.importers.lists.roster import Record, Roster


class Match(NamedTuple):
    row: Row
    person: Record | None  # None for a newcomer


class Findings:
    """A method that takes a row or a note returns whether that row is now dealt with."""

    def __init__(self, roster: Roster, answers: Mapping[str, bool]) -> None:
        self.answers = answers  # by person, whether a row in doubt is theirs
        self.taken: dict[str, Row] = {}  # each person's row
        self.doubted: set[str] = set()  # those of whom a row was in doubt
        self.displaced: set[str] = set()  # those whose external id is now someone else's
        self.mistakes: list[Mistake] = []
        self.doubts: list[Doubt] = []
        self.notes: list[Note] = []
        self._roster = roster
        self._newcomers: list[Match] = []

    @property
    def matches(self) -> list[Match]:
        known = [Match(row, self._roster.people[id]) for id, row in self.taken.items()]
        return sorted([*known, *self._newcomers], key=lambda match: match.row.line)

    @property
    def unused_answers(self) -> list[str]:
        """The ids of those about whom an answer was given, though no row was in doubt."""
        return sorted(self.answers.keys() - self.doubted)

    def take(self, row: Row, person: Record, doubt: str | None = None) -> bool:
        """`doubt` is what the row has of theirs, if that is too little to be sure."""
        if doubt:
            return self.take_if_same(row, person, f"{row.label} {doubt} {person.name}.")
        self.taken[person.id] = row
        return True

    def take_if_same(self, row: Row, person: Record, doubt: str) -> bool:
        """Match them, unless the answer is that they are two people."""
        self.doubted.add(person.id)
        if person.id not in self.answers:
            sentence = f"{doubt} Are they the same person?"
            self.doubts.append(Doubt(row.line, person.id, person.name, row.label, sentence))
        elif not self.answers[person.id]:
            return False
        self.taken.setdefault(person.id, row)  # a row that they have already stays theirs
        return True

    def take_over(self, row: Row, person: Record) -> bool:
        """Give them this row in place of their old one, because of an answer."""
        self.doubted.add(person.id)
        return self.take(row, person)

    def displace(self, person: Record) -> None:
        self.displaced.add(person.id)

    def add_newcomer(self, row: Row) -> bool:
        self._newcomers.append(Match(row, None))
        return True

    def note(self, note: Note | None) -> bool:
        if note:
            self.notes.append(note)
        return note is not None

    def mistake(self, row: Row, sentence: str) -> bool:
        self.mistakes.append(Mistake(row.line, None, sentence))
        return True
