"""Keeping a new row from bringing back someone who was erased, or revoked by hand."""

from collections.abc import Iterable

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import Note, NoteCode
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.name_keys import loose_key, words


def as_erased(roster: Roster, cards: ListedCards, row: Row) -> Note | None:
    """Return why the row is passed over, if it may be that of someone who was erased."""
    entry, erased = row.entry, roster.erased
    if not erased.may_be(entry.name, entry.external_id, entry.email):
        alike = erased.had(entry.name, entry.email)
        if not (alike and erased.had_card(alike, cards.digests(row))):
            return None
    who = "someone who was erased, or revoked before a restore"
    if erased.had_id(entry.external_id):
        sentence = (
            f"The id “{entry.external_id}” was that of {who}, so they are not added. "
            "If they are to come in, add them by hand, with that id."
        )
    else:
        sentence = f"They may be {who}. If they are to come in, add them by hand."
    return Note(row.line, row.label, "erased", sentence)


def like_erased(roster: Roster, row: Row) -> Note | None:
    """Return a warning, if a newcomer has the name or the address of someone who was erased."""
    if not roster.erased.had(row.entry.name, row.entry.email):
        return None
    shared = "name" if roster.erased.had(row.entry.name, None) else "e-mail address"
    sentence = (
        f"Someone who was erased, or revoked before a restore, had this {shared} and another id. "
        "They are added as a new person. If they are the same, take out their row."
    )
    return Note(row.line, row.label, "erased-name", sentence)


def as_revoked(row: Row, person: Record, code: NoteCode) -> Note:
    likeness = "have an e-mail address of" if code == "revoked-email" else "may be"
    sentence = (
        f"They {likeness} {person.name}, who was revoked by hand, so they are not added. "
        "If they are someone else, add them by hand, with any id that their row has."
    )
    return Note(row.line, row.label, code, sentence)


class RevokedNames:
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
