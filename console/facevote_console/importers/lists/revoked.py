"""Keeping a new row from bringing back someone who was revoked by hand."""

from collections.abc import Container, Iterable

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.likeness import has_their_email
from facevote_console.importers.lists.outcome import Note, NoteCode
from facevote_console.importers.lists.people_index import PeopleIndex
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.identities import Mark
from facevote_console.people.name_keys import loose_key, words


def as_revoked(row: Row, person: Record, code: NoteCode) -> Note:
    likeness = "have an e-mail address of" if code == "revoked-email" else "may be"
    sentence = (
        f"They {likeness} {person.name}, who was revoked by hand, so they are not added. "
        "If they are someone else, add them by hand, with any id that their row has."
    )
    return Note(row.line, row.label, code, sentence)


def by_former_marks(
    index: PeopleIndex, row: Row, earlier: Iterable[Row], displaced: Container[str]
) -> Note | None:
    """Return why the row is passed over, if it has what one of them was once known by."""
    named = index.once_named(row)
    alike = [*named, *index.once[Mark("email", row.email_key)]]
    suspects = [x for x in alike if not (row.id_key and x.external_id)]
    for each in (row, *earlier):
        suspects += index.once[Mark("external_id", each.id_key)]
    named += index.named(row)
    suspects += [x for x in named if has_their_email(row, x)]  # whatever their id
    for person in suspects:
        if person.is_revoked_by_hand and person.id not in displaced:
            return as_revoked(row, person, "former-name")
    return None


class MissingRevoked:
    """Those who have no row of their own. For them, a name or an address alone is enough."""

    def __init__(
        self, roster: Roster, index: PeopleIndex, taken: Container[str], others: Container[str]
    ) -> None:
        """`others` are those of whom the answer was that a row in doubt is not theirs."""
        self._index, self._taken = index, taken
        missing = [x for x in roster.people.values() if x.is_revoked_by_hand and x.id not in taken]
        self._names = _Names(roster, [x for x in missing if x.external_id or x.id not in others])

    def note(self, row: Row) -> Note | None:
        if named := self._names.find(row):
            return as_revoked(row, named, "revoked-name")
        for person in self._index.revoked_by_email.get(row.email_key, ()):
            if person.id not in self._taken:
                return as_revoked(row, person, "revoked-email")
        return None


class _Names:
    """Finds people by any name that they have had, with its words in any order."""

    def __init__(self, roster: Roster, people: Iterable[Record]) -> None:
        self._by_name: dict[frozenset[str], Record] = {}
        self._by_word: dict[str, Record] = {}
        for person in people:
            former = [x.key for x in roster.former_marks.get(person.id, ()) if x.kind == "name"]
            for name in (person.name, person.listed_name or person.name, *former):
                self._by_name[_key(name)] = person
                for word in words(name):
                    self._by_word[word] = person

    def find(self, row: Row) -> Record | None:
        if not (row.name_key and self._by_name):
            return None
        key = _key(row.label)
        if row.has_partial_name and key not in self._by_name:
            return next((self._by_word[x] for x in sorted(key) if x in self._by_word), None)
        return self._by_name.get(key)


def _key(name: str) -> frozenset[str]:
    return frozenset(words(name) or [loose_key(name)])
