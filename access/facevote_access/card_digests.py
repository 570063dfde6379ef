"""The digests by which one card may be known.

A card has a *number*: the value of its data bits, in decimal. A reader may give other text for it.
A USB reader may type hexadecimal, and a 37-bit card comes with a parity bit at each end.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from facevote_access.cards import Card
from facevote_access.keys import card_number, key_digest
from facevote_models.errors import FacevoteError

HEXADECIMAL = re.compile("X[0-9A-F]+|[0-9A-F]{6,}")  # the X is what a door keeps of 0x
DATA_BITS = 35  # of a 37-bit card
# Below this, a number with parity bits is too often another card of the same batch.
LEAST_WITH_PARITY = 2**16


class CardDigests(NamedTuple):
    """Both are of one card. For most cards they are the same."""

    read: str  # of the text that a reader gives
    number: str | None  # None if only that text is known


class HashedCard(NamedTuple):
    """A card that is to be given out, and how it may be stored already without its number."""

    digests: CardDigests
    also: tuple[str, ...] = ()  # digests that are surely this card's
    maybe: tuple[str, ...] = ()  # and those that may be another card's
    run_together: str | None = None  # of those, the one that the first release made of this typing


def of_typed(card: Card, digest: Callable[[str], str], looks_back: bool = True) -> HashedCard:
    """`digest` hashes a card's text. Looking back is needless if every stored card has a number."""
    read = number = digest(card.number)
    if card.format == "hexadecimal" and (letters := _in_letters(card.number)):
        read = digest(letters)
    earlier = _earlier_texts(card) if looks_back else {}
    also = tuple(digest(text) for text, is_sure in earlier.items() if is_sure)
    maybe = {text: digest(text) for text, is_sure in earlier.items() if not is_sure}
    digests = CardDigests(read, None if card.format == "text" else number)
    return HashedCard(digests, also, tuple(maybe.values()), maybe.get(_run_together(card)))


def of_read(text: str, bits: int | None, salt: bytes) -> CardDigests:
    """Return the digests of what a reader gave. `bits` is the card's length, if it said."""
    read = key_digest("card", text, salt)
    if bits == DATA_BITS + 2:
        return CardDigests(read, key_digest("card", str(int(text) // 2 % 2**DATA_BITS), salt))
    if text.isdigit():
        return CardDigests(read, read)
    if HEXADECIMAL.fullmatch(text):
        return CardDigests(read, key_digest("card", str(int(text.lstrip("X"), 16)), salt))
    return CardDigests(read, None)


def _earlier_texts(card: Card) -> dict[str, bool]:
    """Return what an earlier release may have hashed for a card, and whether only for this one."""
    texts = {_run_together(card): False}
    if card.number.isdigit():
        number = int(card.number)
        if LEAST_WITH_PARITY <= number < 2**DATA_BITS and card.format not in ("26-bit", "34-bit"):
            texts[str(_with_parity(number))] = number >= 2**24  # too long for 26 bits
        if card.format == "hexadecimal" or HEXADECIMAL.fullmatch(f"{number:X}"):
            texts[card_number(card.typed) if "X" in card.typed else f"X{number:X}"] = True
            if letters := _in_letters(card.number):
                texts[letters] = True
    texts.pop(card.number, None)
    return texts


def _run_together(card: Card) -> str:
    """Return what the first release made of this typing, or the number if it refused that."""
    try:
        return card_number(card.typed)
    except FacevoteError:
        return card.number


def _in_letters(number: str) -> str | None:
    """Return a number as a hexadecimal reader types it, unless that could pass for decimal."""
    digits = f"{int(number):X}"
    return None if digits.isdigit() else digits


def _with_parity(data: int) -> int:
    """The first bit makes the first 18 data bits even, and the last makes the last 18 odd."""
    first, last = (data >> 17).bit_count() % 2, 1 - (data % 2**18).bit_count() % 2
    return first << (DATA_BITS + 1) | data << 1 | last
