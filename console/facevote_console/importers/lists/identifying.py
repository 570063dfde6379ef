"""Finding whose each row of a list is: by id, and then with care by e-mail address and by name."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from facevote_console.importers.lists import rejoining, returning, revoked
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.likeness import Likeness, has_their_email, is_their_name
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import Doubt, Note
from facevote_console.importers.lists.people_index import PeopleIndex
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.similar_names import SimilarNames
from facevote_console.importers.lists.two_marks import TwoMarks
from facevote_console.people.identities import Mark
from facevote_console.people.name_keys import spelling_key


class Match(NamedTuple):
    row: Row
    person: Record | None  # None for a newcomer


class Identifier:
    """Each step takes the rows that are left, and the people who are not yet taken."""

    def __init__(
        self,
        roster: Roster,
        rows: list[Row],
        cards: ListedCards,
        same_person: Mapping[str, bool],
        now: datetime,
    ) -> None:
        self.matches: list[Match] = []
        self.mistakes: list[Mistake] = []
        self.doubts: list[Doubt] = []
        self.notes: list[Note] = []
        self.displaced: set[str] = set()  # those whose external id is now someone else's
        self._roster, self._cards, self._answers = roster, cards, same_person
        self._likeness, self._now = Likeness(roster, cards, now), now
        self._taken: dict[str, int] = {}  # the line of each person's row
        self._index = PeopleIndex(roster)
        self._two_marks = TwoMarks(roster, cards)
        self._earlier = rejoining.earlier_rows(roster, cards, rows, self._index.by_id)

        rows = self._without_earlier(rows)
        self._names = Counter(row.name_key for row in rows)
        self._emails = Counter(row.email_key for row in rows)
        self._pairs = Counter((row.name_key, row.email_key) for row in rows)
        rows = _left_after(rows, self._by_id, self._by_earlier_id, self._as_earlier_row)
        rows = _left_after(rows, self._by_both, self._by_email)
        self._names_left = Counter(row.name_key for row in rows)
        rows = _left_after(rows, self._by_name, self._by_similar_name)
        rows = _left_after(rows, self._as_erased, self._as_revoked, self._by_former_name)
        others = {id for id, is_same in same_person.items() if not is_same}
        missing = revoked.MissingRevoked(roster, self._index, self._taken, others)
        rows = _left_after(rows, lambda row: self._note(missing.note(row)))
        _left_after(rows, self._by_two_marks, self._as_newcomer)
        self.matches.sort(key=lambda match: match.row.line)

    def _without_earlier(self, rows: list[Row]) -> list[Row]:
        """Set aside the barred rows of those who have rejoined."""
        notes = [rejoining.as_earlier(x, line) for line, old in self._earlier.items() for x in old]
        self.notes += notes
        lines = {note.line for note in notes}
        return [row for row in rows if row.line not in lines]

    def _by_id(self, row: Row) -> bool:
        return self._take_by_id(row, row) is not None

    def _by_earlier_id(self, row: Row) -> bool:
        for old in self._earlier.get(row.line, ()):
            if person := self._take_by_id(row, old):
                return self._note(rejoining.as_rejoined(self._roster, row, old, person, self._now))
        return False

    def _take_by_id(self, row: Row, with_id: Row) -> Record | None:
        for person in self._index.now[Mark("external_id", with_id.id_key)]:
            is_sure = self._likeness.is_sure_by_id(with_id, person)
            if self._take(row, person, None if is_sure else "has the id of"):
                return person
            self.displaced.add(person.id)
        return None

    def _as_earlier_row(self, row: Row) -> bool:
        """The old row of someone who once rejoined makes no second person."""
        if not row.entry.barred:
            return False
        for person in self._index.once[Mark("external_id", row.id_key)]:
            if person.id in self._taken and is_their_name(self._roster, row, person):
                return self._note(rejoining.as_earlier(row, self._taken[person.id]))
        return False

    def _by_both(self, row: Row) -> bool:
        if not row.email_key:
            return False
        named = self._free(row, self._index.named(row))
        found = [x for x in named if has_their_email(row, x)]
        is_shared = self._pairs[row.name_key, row.email_key] > 1
        return len(found) == 1 and not is_shared and self._take(row, found[0])

    def _by_email(self, row: Row) -> bool:
        """A family may share an address, so it counts only if one row and one person have it."""
        holders = self._index.now[Mark("email", row.email_key)]
        if len(holders) != 1 or self._emails[row.email_key] != 1 or not self._free(row, holders):
            return False
        if any(not x.email for x in self._free(row, self._index.named(row))):
            return False
        is_sure = self._likeness.is_sure_by_email(row, holders[0])
        if holders[0].is_revoked_by_hand and not is_sure:
            return False  # no answer would let the row in, so it is not asked about
        return self._take(row, holders[0], None if is_sure else "has the e-mail address of")

    def _by_name(self, row: Row) -> bool:
        namesakes = self._index.named(row)
        free = self._free(row, namesakes)
        if not free:
            return False
        if _differ_in_spelling(namesakes) and self._names[row.name_key] <= len(namesakes):
            for person in free:
                if spelling_key(person.name) == spelling_key(row.label):
                    return self._take(row, person)
        if len(free) > 1 or self._names_left[row.name_key] > 1:
            return self._mistake(
                row,
                f"It cannot be told which {row.label} this is. Give “{free[0].name}” an id on "
                "their page, and put it in their row.",
            )
        person, why = free[0], None
        has_other_email = row.email_key and person.email
        if len(namesakes) > 1 or self._names[row.name_key] > 1:
            why = "has a name that several share, like"
        elif has_other_email and self._roster.would_hand_on(person):
            why = "has another e-mail address than"
        return self._take(row, person, why)

    def _by_similar_name(self, row: Row) -> bool:
        similar = self._free(row, self._similar_names.find(row))
        return any(self._take(row, person, "has a name like that of") for person in similar)

    @cached_property
    def _similar_names(self) -> SimilarNames:
        missing = [x for x in self._roster.people.values() if x.id not in self._taken]
        return SimilarNames(x for x in missing if not x.is_revoked_by_hand)

    def _as_erased(self, row: Row) -> bool:
        earlier = self._earlier.get(row.line, ())
        return self._note(returning.as_erased(self._roster, self._cards, row, earlier))

    def _as_revoked(self, row: Row) -> bool:
        earlier = self._earlier.get(row.line, ())
        return self._note(revoked.by_former_marks(self._index, row, earlier, self.displaced))

    def _by_former_name(self, row: Row) -> bool:
        for person in self._free(row, self._index.once_named(row)):
            is_sure = not self._roster.would_hand_on(person) and self._names[row.name_key] == 1
            is_sure &= person.id not in self._answers
            if self._take(row, person, None if is_sure else "has a former name of"):
                return True
        return False

    def _by_two_marks(self, row: Row) -> bool:
        """Whatever its id, a row that is this like someone is never silently a newcomer's."""
        alike = self._two_marks.find(row)
        for person in alike:
            if person.is_revoked_by_hand:
                return self._note(revoked.as_revoked(row, person, "revoked-name"))
        for person in alike:
            if (line := self._taken.get(person.id)) and self._answers.get(person.id):
                sentence = f"Line {line} is also the row of {person.name}. Take one of them out."
                return self._mistake(row, sentence)
            if self._take(row, person, "would be new, but has the e-mail address or card of"):
                return True
        return False

    def _as_newcomer(self, row: Row) -> bool:
        if not row.name_key:
            return self._mistake(row, f"It has no name, and “{row.label}” is not one person's.")
        self._note(returning.like_erased(self._roster, row))
        self.matches.append(Match(row, None))
        return True

    def _free(self, row: Row, people: list[Record]) -> list[Record]:
        return [x for x in people if x.id not in self._taken and self._may_be(row, x)]

    def _may_be(self, row: Row, person: Record) -> bool:
        """Someone who has another external id is someone else."""
        return not (row.id_key and person.external_id) or person.id in self.displaced

    def _take(self, row: Row, person: Record, doubt: str | None = None) -> bool:
        """Match them, unless there is a doubt and the answer is that they are two people."""
        if doubt and person.id not in self._answers:
            sentence = f"{row.label} {doubt} {person.name}. Are they the same person?"
            self.doubts.append(Doubt(row.line, person.id, person.name, row.label, sentence))
            if person.id in self._taken:
                return True  # their own row stays theirs
        elif doubt and not self._answers[person.id]:
            return False
        self._taken[person.id] = row.line
        self.matches.append(Match(row, person))
        return True

    def _note(self, note: Note | None) -> bool:
        if note:
            self.notes.append(note)
        return note is not None

    def _mistake(self, row: Row, sentence: str) -> bool:
        self.mistakes.append(Mistake(row.line, None, sentence))
        return True


def _left_after(rows: list[Row], *steps: Callable[[Row], bool]) -> list[Row]:
    for step in steps:
        rows = [row for row in rows if not step(row)]
    return rows


def _differ_in_spelling(people: list[Record]) -> bool:
    """Say whether these are several, such as Jose and José, whom their own names tell apart."""
    spellings = {spelling_key(x.listed_name or x.name) for x in people}
    return len(spellings) == len(people) > 1
