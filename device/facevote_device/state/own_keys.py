"""The PINs and cards of a door with no console, as it stores them."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct, field

from facevote_access.card_digests import CardDigests
from facevote_access.card_index import StoredCard
from facevote_access.keys import free_label


class OwnHolder(Struct):
    name: str
    has_face: bool  # then their keys end when they leave the model
    pin: str | None = None
    duress: str | None = None
    cards: dict[str, str] = field(default_factory=dict)  # labels, by the digest of what is read
    lengths: dict[str, int] = field(default_factory=dict)  # of the pin, and of the duress
    numbers: dict[str, str] = field(default_factory=dict)  # digests of those cards' numbers

    @property
    def card_numbers(self) -> Collection[str]:
        return self.numbers.values()

    def stored_cards(self) -> list[StoredCard]:
        return [
            StoredCard(read, self.name, CardDigests(read, self.numbers.get(read)), label)
            for read, label in self.cards.items()
        ]

    def add_card(self, digests: CardDigests, label: str | None = None) -> None:
        self.cards[digests.read] = label or free_label(self.cards.values())
        if digests.number:
            self.numbers[digests.read] = digests.number

    def remove_card(self, read: str) -> None:
        del self.cards[read]
        self.numbers.pop(read, None)


class OwnKeys(Struct):
    salt: bytes
    holders: list[OwnHolder] = field(default_factory=list)
    version: Literal[1, 2] = 1  # in the first, each card's last digits stood in its label's place

    def replace_digits_with_labels(self) -> None:
        for holder in self.holders:
            digests, holder.cards = list(holder.cards), {}
            for digest in digests:
                holder.add_card(CardDigests(digest, None))
