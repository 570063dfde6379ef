"""Finds a card among those that are stored, however each came to be stored."""

from collections.abc import Iterable
from typing import NamedTuple

from facevote_access.card_digests import CardDigests, HashedCard

IN_DOUBT = (
    "It was stored by an earlier release, and cannot be told from this one. "
    "If they are two cards, show this one at a reader"
)
REPLACED = (
    "It replaces a card of theirs that an earlier release stored with these digits run together, "
    "which is another card's number. If they really have that card too, add it again."
)


class StoredCard(NamedTuple):
    id: str
    holder: str
    digests: CardDigests
    label: str | None = None


class CardIndex:
    def __init__(self, cards: Iterable[StoredCard]) -> None:
        self._by_digest = {digest: card for card in cards for digest in card.digests if digest}

    def same(self, card: HashedCard) -> list[StoredCard]:
        """Return what is stored of this very card. An earlier release may have stored it twice."""
        own = [self._by_digest[each] for each in card.digests if each in self._by_digest]
        return list(dict.fromkeys([*own, *self._without_number(card.also)]))

    def alike(self, card: HashedCard) -> list[StoredCard]:
        """Return the stored cards that may be this one, and may be another."""
        return self._without_number(card.maybe)

    def misread(self, card: HashedCard, holder: str) -> StoredCard | None:
        """Return the other card that the first release gave `holder` for this same typing.

        A card whose number is known was typed or shown since, so it is really theirs.
        """
        found = self._without_number([card.run_together] if card.run_together else [])
        return next((each for each in found if each.holder == holder), None)

    def rival(self, card: HashedCard, holder: str | None) -> StoredCard | None:
        """Return someone else's card that forbids giving this one to `holder`."""
        same = self.same(card)
        if any(each.holder == holder and each.digests.number for each in same):
            return next((each for each in same if each.holder != holder), None)
        return next((each for each in (*same, *self.alike(card)) if each.holder != holder), None)

    def completed(self, card: HashedCard) -> StoredCard | None:
        """Return the stored card with the digests that it lacks, or None if it lacks none."""
        same, (read, number) = self.same(card), card.digests
        if not same or number is None:
            return None
        stored = self._by_digest.get(number, same[0])
        if stored.digests.number not in (None, number):
            return None
        has_room = stored.digests.read == number and read not in self._by_digest
        digests = CardDigests(read if has_room else stored.digests.read, number)
        return None if digests == stored.digests else stored._replace(digests=digests)

    def _without_number(self, digests: Iterable[str]) -> list[StoredCard]:
        found = (self._by_digest[each] for each in digests if each in self._by_digest)
        return [card for card in found if card.digests.number is None]
