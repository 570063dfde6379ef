"""Finding whose each row of a list is: by id, and then with care by e-mail address and by name."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property

from facevote_console.importers.lists import rejoining, returning, revoked
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.findings import Findings
from facevote_console.importers.lists.likeness import Likeness, has_their_email, is_their_name
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.not_new import NotNew
from facevote_console.importers.lists.people_index import PeopleIndex
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.similar_names import SimilarNames
from facevote_console.people.identities import Mark
from facevote_console.people.name_keys import spelling_key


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
        self.found = Findings(roster, same_person)
        self._roster, self._cards, self._now = roster, cards, now
        self._likeness = Likeness(roster, cards, now)
        self._index = PeopleIndex(roster)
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
        missing = revoked.MissingRevoked(roster, self._index, self.found.taken, others)
        rows = _left_after(rows, lambda row: self.found.note(missing.note(row)))
        not_new = NotNew(roster, self._index, cards, self.found, now)
        _left_after(rows, not_new.by_two_marks, not_new.by_name, self._as_newcomer)

    def _without_earlier(self, rows: list[Row]) -> list[Row]:
        """Set aside the barred rows of those who have rejoined."""
        notes = [rejoining.as_earlier(x, line) for line, old in self._earlier.items() for x in old]
        for note in notes:
            self.found.note(note)
        lines = {note.line for note in notes}
        return [row for row in rows if row.line not in lines]

    def _by_id(self, row: Row) -> bool:
        return self._take_by_id(row, row) is not None

    def _by_earlier_id(self, row: Row) -> bool:
        for old in self._earlier.get(row.line, ()):
            if person := self._take_by_id(row, old):
                return self.found.note(rejoining.as_rejoined(row, old, person, "by their card"))
        return False

    def _take_by_id(self, row: Row, with_id: Row) -> Record | None:
        for person in self._index.now[Mark("external_id", with_id.id_key)]:
            is_sure = self._likeness.is_sure_by_id(with_id, person)
            if self.found.take(row, person, None if is_sure else "has the id of"):
                return person
            self.found.displace(person)
        return None

    def _as_earlier_row(self, row: Row) -> bool:
        """The old row of someone who once rejoined makes no second person."""
        if not rejoining.has_left(row, self._roster.zone, self._now):
            return False
        for person in self._index.once[Mark("external_id", row.id_key)]:
            if person.id in self.found.taken and is_their_name(self._roster, row, person):
                return self.found.note(rejoining.as_earlier(row, self.found.taken[person.id].line))
        return False

    def _by_both(self, row: Row) -> bool:
        if not row.email_key:
            return False
        named = self._free(row, self._index.named(row))
        found = [x for x in named if has_their_email(row, x)]
        is_shared = self._pairs[row.name_key, row.email_key] > 1
        return len(found) == 1 and not is_shared and self.found.take(row, found[0])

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
        return self.found.take(row, holders[0], None if is_sure else "has the e-mail address of")

    def _by_name(self, row: Row) -> bool:
        namesakes = self._index.named(row)
        free = self._free(row, namesakes)
        if not free:
            return False
        if _differ_in_spelling(namesakes) and self._names[row.name_key] <= len(namesakes):
            for person in free:
                if spelling_key(person.name) == spelling_key(row.label):
                    return self.found.take(row, person)
        if len(free) > 1 or self._names_left[row.name_key] > 1:
            return self.found.mistake(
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
        return self.found.take(row, person, why)

    def _by_similar_name(self, row: Row) -> bool:
        similar = self._free(row, self._similar_names.find(row))
        return any(self.found.take(row, person, "has a name like that of") for person in similar)

    @cached_property
    def _similar_names(self) -> SimilarNames:
        missing = [x for x in self._roster.people.values() if x.id not in self.found.taken]
        return SimilarNames(x for x in missing if not x.is_revoked_by_hand)

    def _as_erased(self, row: Row) -> bool:
        earlier = self._earlier.get(row.line, ())
        return self.found.note(returning.as_erased(self._roster, self._cards, row, earlier))

    def _as_revoked(self, row: Row) -> bool:
        earlier = self._earlier.get(row.line, ())
        return self.found.note(
            revoked.by_former_marks(self._index, row, earlier, self.found.displaced)
        )

    def _by_former_name(self, row: Row) -> bool:
        for person in self._free(row, self._index.once_named(row)):
            is_sure = not self._roster.would_hand_on(person) and self._names[row.name_key] == 1
            is_sure &= person.id not in self.found.answers
            if self.found.take(row, person, None if is_sure else "has a former name of"):
                return True
        return False

    def _as_newcomer(self, row: Row) -> bool:
        if not row.name_key:
            return self.found.mistake(
                row, f"It has no name, and “{row.label}” is not one person's."
            )
        self.found.note(returning.like_erased(self._roster, row))
        return self.found.add_newcomer(row)

    def _free(self, row: Row, people: list[Record]) -> list[Record]:
        return [x for x in people if x.id not in self.found.taken and self._may_be(row, x)]

    def _may_be(self, row: Row, person: Record) -> bool:
        """Someone who has another external id is someone else."""
        return not (row.id_key and person.external_id) or person.id in self.found.displaced


def _left_after(rows: list[Row], *steps: Callable[[Row], bool]) -> list[Row]:
    for step in steps:
        rows = [row for row in rows if not step(row)]
    return rows


def _differ_in_spelling(people: list[Record]) -> bool:
    """Say whether these are several, such as Jose and José, whom their own names tell apart."""
    spellings = {spelling_key(x.listed_name or x.name) for x in people}
    return len(spellings) == len(people) > 1
