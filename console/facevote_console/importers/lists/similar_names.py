"""Finding people whose name is nearly a row's, so that the row is asked about."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.roster import Record
from facevote_console.people.name_keys import in_any_order, loose_key, words

Words = frozenset[str]


class SimilarNames:
    def __init__(self, people: Iterable[Record]) -> None:
        self._named = [(name, x) for x in people for name in {x.name, x.listed_name or x.name}]
        self._in_any_order: defaultdict[str, list[Record]] = defaultdict(list)
        for name, person in self._named:
            self._in_any_order[in_any_order(loose_key(name))].append(person)

    def find(self, row: Row) -> list[Record]:
        """Return those with the row's name in another order.

        A row that bars must not miss its person, so for it an initial or one word may differ too.
        """
        if not (row.name_key and self._named):
            return []
        found = self.with_its_words(row)
        if row.entry.barred and len(ours := frozenset(words(row.label))) > 1:
            whole, shortened = self._by_words
            found += shortened.get(ours, ())
            for key in (ours, *_without_one(ours)):
                found += whole.get(key, ())
        return found

    def with_its_words(self, row: Row) -> list[Record]:
        """Return those with the row's whole name, in any order."""
        return list(self._in_any_order.get(in_any_order(row.name_key), ())) if row.name_key else []

    @cached_property
    def _by_words(self) -> tuple[dict[Words, list[Record]], dict[Words, list[Record]]]:
        """Index those who are not revoked by all their words, and by all but one."""
        whole, shortened = defaultdict(list), defaultdict(list)
        for name, person in self._named:
            if not person.revoked:
                whole[theirs := frozenset(words(name))].append(person)
                for key in _without_one(theirs):
                    shortened[key].append(person)
        return whole, shortened


def _without_one(name: Words) -> list[Words]:
    """One word alone is too little to go by."""
    return [name - {word} for word in sorted(name)] if len(name) > 2 else []
