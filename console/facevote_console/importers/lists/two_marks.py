"""Finding who shares two of these with a row: a word of a name, an e-mail address and a card."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from facevote_console.importers.lists.checking import Row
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

    @cached_property
    def _by_pair(self) -> dict[Pair, list[Record]]:
        roster, found = self._roster, defaultdict(list)
        for id, person in roster.people.items():
            former = roster.former_marks.get(id, ())
            names = [person.listed_name or person.name, person.name]
            names += [x.key for x in former if x.kind == "name"]
            emails = [visible_key(person.email)] if person.email else []
            emails += [x.key for x in former if x.kind == "email"]
            cards = {*roster.cards.get(id, ()), *roster.known_cards.get(id, ())}
            for pair in _pairs(names, emails, cards):
                found[pair].append(person)
        return found


def _pairs(names: Iterable[str], emails: list[str], cards: set[str]) -> Iterator[Pair]:
    yield from product({word for name in names for word in words(name)}, {*emails, *cards})
    yield from product(emails, cards)
