"""The PINs and cards of a door with no console, as it stores them."""

from collections.abc import Collection
from itertools import count
from string import ascii_uppercase
from typing import Literal

from msgspec import Struct, field

from facevote_access.card_digests import CardDigests
from facevote_access.card_index import StoredCard
from facevote_models.names import name_key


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
        """Without a label, it gets the first of A, B, C and so on that is free."""
        letters = (letter * size for size in count(1) for letter in ascii_uppercase)
        taken = set(map(name_key, self.cards.values()))
        self.cards[digests.read] = label or next(x for x in letters if name_key(x) not in taken)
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
