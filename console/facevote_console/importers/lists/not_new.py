"""Asking who a row may be after all, though its id would make it a new person."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

from facevote_console.importers.lists import rejoining, revoked
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.findings import Findings
from facevote_console.importers.lists.likeness import is_their_name
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.people_index import PeopleIndex
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.similar_names import SimilarNames
from facevote_console.importers.lists.two_marks import TwoMarks
from facevote_console.people.identities import Mark


class NotNew:
    """The last steps before a row is taken for a newcomer's."""

    def __init__(
        self, roster: Roster, index: PeopleIndex, cards: ListedCards, found: Findings, now: datetime
    ) -> None:
        self._roster, self._index, self._found, self._now = roster, index, found, now
        self._two_marks = TwoMarks(roster, cards)

    def by_two_marks(self, row: Row) -> bool:
        """Whatever its id, a row that is this like someone is never silently a newcomer's."""
        alike = self._two_marks.find(row)
        for person in alike:
            if person.is_revoked_by_hand:
                return self._found.note(revoked.as_revoked(row, person, "revoked-name"))
        return any(self._ask(row, x, self._two_marks.in_words(row, x)) for x in alike)

    def by_name(self, row: Row) -> bool:
        for person, remark in self._namesakes(row):
            shared = "the name" if is_their_name(self._roster, row, person) else "nearly the name"
            if self._ask(row, person, shared, f", {remark}"):
                return True
        return False

    def _namesakes(self, row: Row) -> Iterator[tuple[Record, str]]:
        """Most namesakes are two people. Yield those who may well not be, each with the reason."""
        for person in self._limited.with_its_words(row):
            is_revoked = person.is_revoked_by_hand
            yield person, "who was revoked by hand" if is_revoked else "whose end was set by hand"
        for person in self._index.once[Mark("external_id", row.id_key)]:
            if person.id not in self._found.taken and is_their_name(self._roster, row, person):
                yield person, "who once had this id"
        for person in self._said_to_rejoin:
            if row.name_key and is_their_name(self._roster, row, person):
                yield person, "who has left"
        if self._has_left(row):
            for person in self._missing.find(row):
                if person.id not in self._found.taken:
                    yield person, "who is missing from this list, so the id may be mistyped"

    @cached_property
    def _said_to_rejoin(self) -> list[Record]:
        """A leaver's namesake is not asked about, but may be said to be the same unasked."""
        found = self._found
        unasked = (id for id, same in found.answers.items() if same and id not in found.doubted)
        left = (id for id in unasked if id in found.taken and self._has_left(found.taken[id]))
        return [self._roster.people[id] for id in left]

    @cached_property
    def _limited(self) -> SimilarNames:
        people = self._roster.people.values()
        return SimilarNames(x for x in people if x.is_revoked_by_hand or x.has_end_by_hand)

    @cached_property
    def _missing(self) -> SimilarNames:
        people = self._roster.people.values()
        return SimilarNames(x for x in people if not x.revoked and x.id not in self._found.taken)

    def _ask(self, row: Row, person: Record, shared: str, remark: str = "") -> bool:
        """Both ids are given, since the names are often the same."""
        found = self._found
        if person.id in found.taken and found.answers.get(person.id):
            return self._as_rejoined(row, found.taken[person.id], person)
        ours = _with_id(row.label, row.entry.external_id)
        theirs = _with_id(person.name, person.external_id)
        doubt = f"{ours} would be new, but has {shared} of {theirs}{remark}."
        return found.take_if_same(row, person, doubt)

    def _as_rejoined(self, row: Row, old: Row, person: Record) -> bool:
        """If their old row was in doubt too, the answer may be about that row and not this."""
        found = self._found
        is_sure = person.id not in found.doubted
        if not (is_sure and self._has_left(old) and rejoining.can_follow(row, old)):
            sentence = f"Line {old.line} is also the row of {person.name}. Take one of them out."
            return found.mistake(row, sentence)
        found.note(rejoining.as_earlier(old, row.line))
        found.note(rejoining.as_rejoined(row, old, person, "as you answered"))
        return found.take_over(row, person)

    def _has_left(self, row: Row) -> bool:
        return rejoining.has_left(row, self._roster.zone, self._now)


def _with_id(name: str, external_id: str | None) -> str:
    if not external_id:
        return f"{name} (no id)"
    return f"{name.removesuffix(f' ({external_id})')} (id {external_id})"
