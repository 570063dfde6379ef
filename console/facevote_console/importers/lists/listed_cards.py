"""The cards that a list's rows name, each read and hashed once."""

from collections.abc import Sequence

from facevote_access.cards import Card, Format, read_cards
from facevote_console.importers.lists.checking import Row
from facevote_console.people.card_changes import hash_cards
from facevote_console.site.core import Site


class ListedCards:
    """Make it outside any write, since hashing is slow."""

    def __init__(self, site: Site, rows: Sequence[Row], formats: Sequence[Format]) -> None:
        self.read = read_cards((text for row in rows for text in row.entry.cards or ()), formats)
        cards = [card for card in self.read.values() if isinstance(card, Card)]
        self.hashed = hash_cards(site, cards) if cards else {}

    def digests(self, row: Row) -> set[str]:
        """Return every digest under which one of the row's cards may be stored."""
        cards = [self.read[text] for text in row.entry.cards or ()]
        hashed = [self.hashed[card] for card in cards if isinstance(card, Card)]
        return {x for card in hashed for x in (*card.digests, *card.also, *card.maybe) if x}
