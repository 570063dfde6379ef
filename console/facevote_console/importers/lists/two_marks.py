"""Finding who shares two of these with a row: a word of a name, an e-mail address and a card."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.likeness import is_their_name
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.name_keys import words
from facevote_models.names import visible_key

Pair = tuple[str, str]


class TwoMarks:
    """What people were once known by counts too."""

    def __init__(self, roster: Roster, cards: ListedCards) -> None:
        self._roster, self._cards = roster, cards

    def find(self, row: Row) -> list[Record]:
        """Return them, with those who share the most first."""
        emails = [row.email_key] if row.email_key else []
        shared: defaultdict[Record, int] = defaultdict(int)
        for pair in _pairs([row.label], emails, self._cards.digests(row)):
            for person in self._by_pair.get(pair, ()):
                shared[person] += 1
        return sorted(shared, key=lambda person: (-shared[person], person.name))

    def in_words(self, row: Row, person: Record) -> str:
        """Say what the two share."""
        names, emails, cards = self._marks(person)
        shared = []
        if is_their_name(self._roster, row, person) and row.name_key:
            shared.append("the name")
        elif any({*words(row.label)} & {*words(name)} for name in names):
            shared.append("part of the name")
        if row.email_key in emails:
            shared.append("the e-mail address")
        if self._cards.digests(row) & cards:
            shared.append("the card")
        return " and ".join(shared)

    @cached_property
    def _by_pair(self) -> dict[Pair, list[Record]]:
        found = defaultdict(list)
        for person in self._roster.people.values():
            for pair in _pairs(*self._marks(person)):
                found[pair].append(person)
        return found

    def _marks(self, person: Record) -> tuple[list[str], list[str], set[str]]:
        """Return their names, addresses and cards."""
        roster, id = self._roster, person.id
        former = roster.former_marks.get(id, ())
        names = [person.listed_name or person.name, person.name]
        names += [x.key for x in former if x.kind == "name"]
        emails = [visible_key(person.email)] if person.email else []
        emails += [x.key for x in former if x.kind == "email"]
        return names, emails, {*roster.cards.get(id, ()), *roster.known_cards.get(id, ())}


def _pairs(names: Iterable[str], emails: list[str], cards: set[str]) -> Iterator[Pair]:
    yield from product({word for name in names for word in words(name)}, {*emails, *cards})
    yield from product(emails, cards)
