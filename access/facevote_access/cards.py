"""Reads a card's number in the ways that it is printed, and never guesses between two."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from facevote_access.keys import LONGEST
from facevote_models.errors import FacevoteError

Format = Literal["decimal", "hexadecimal", "26-bit", "34-bit", "37-bit", "text"]

FORMATS: dict[Format, str] = {
    "decimal": "a decimal number",
    "hexadecimal": "hexadecimal",
    "26-bit": "facility and number, on a 26-bit card",
    "34-bit": "facility and number, on a 34-bit card",
    "37-bit": "facility and number, on a 37-bit card",
    "text": "text, as a USB reader types it",
}
# The bits that each format gives to the facility, and to the card's own number.
FIELDS: dict[Format, tuple[int, int]] = {"26-bit": (8, 16), "34-bit": (16, 16), "37-bit": (16, 19)}

PAIR = re.compile(r"([0-9]+) ?[ :,./-] ?([0-9]+)")
LABELLED = re.compile(
    r"(?:FC|FAC|FACILITY|SITE)(?: CODE)?[ :=#]*([0-9]+)[ :,;/-]*"
    r"(?:CN|CC|ID|NO|NUMBER|CARD(?: NUMBER| NO| ID)?)[ .:=#]*([0-9]+)"
)
FACILITY_FIRST = re.compile(r"FC[ :=] ?([0-9]+) ?[ :,/-] ?([0-9]+)")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([ ,.'\u2019])[0-9]{3}(?:\1[0-9]{3})*")
BYTES = re.compile(r"[0-9A-F]{2}([ :-])[0-9A-F]{2}(?:\1[0-9A-F]{2})+")
DIGIT_GROUPS = re.compile(r"(?:[0-9]{3}[ -]){2,}[0-9]{1,3}|(?:[0-9]{4}[ -]){2,}[0-9]{1,4}")
BOTH_FORMS = re.compile(r"([0-9]{10}) ([0-9]{3}), ?([0-9]{5})")  # as on an EM4100 card
NO_LETTER = " It has no letter, so at a USB reader that types hexadecimal, give it by showing it."
EXAMPLES = "write it like 2773383, like 042:20871 for facility and number, or like 8A:41:0C:F3"


class Card(NamedTuple):
    """One meaning of what was typed."""

    format: Format
    number: str  # in decimal, unless the format is "text"
    understood: str  # such as "facility 42, number 20871, on a 26-bit card"
    typed: str  # in capitals, with single spaces

    @property
    def sentence(self) -> str:
        """It holds the number, so it is shown and never stored."""
        is_like_decimal = self.format == "hexadecimal" and f"{int(self.number):X}".isdigit()
        return f"Read as {self.understood}.{NO_LETTER if is_like_decimal else ''}"


class AmbiguousCard(FacevoteError):
    def __init__(self, meanings: list[Card]) -> None:
        ways = "; or ".join(each.understood for each in meanings)
        super().__init__(f"that number has more than one meaning: {ways}")
        self.meanings = meanings


def read_card(text: str, format: Format | None = None) -> Card:
    """Return the one card that is meant, or raise `AmbiguousCard` with each that may be.

    A `format` says which is meant. It is an error if the text cannot be in that format.
    """
    meanings = _meanings(text)
    if format is None:
        usual = _usual(meanings)
        if _differ(usual):
            raise AmbiguousCard(usual)
        return usual[0]
    for card in meanings:
        if card.format == format:
            return card
    raise FacevoteError(f"that number cannot be read as {FORMATS[format]}")


def read_cards(
    texts: Iterable[str], formats: Iterable[Format] = ()
) -> Mapping[str, Card | FacevoteError]:
    """Read a list's cards. Each text gives its card, an `AmbiguousCard`, or another error.

    One card can put another in doubt: 12345678 may be hexadecimal beside 8A410CF3, and 42:1234
    may have 37 bits beside 42:400000. A card in doubt is read in the first of `formats` that it
    can have. If none is in doubt, every card is read so.
    """
    results: dict[str, Card | FacevoteError] = {}
    meanings: dict[str, list[Card]] = {}
    for text in texts:
        try:
            meanings[text] = _meanings(text)
        except FacevoteError as error:
            results[text] = error
    usual = {text: _usual(possible) for text, possible in meanings.items()}
    batches = {_batch(card) for cards in usual.values() for card in cards}
    likely = {
        text: [card for card in possible if card in usual[text] or _batch(card) in batches]
        for text, possible in meanings.items()
    }
    choices, chosen = likely if any(map(_differ, likely.values())) else meanings, list(formats)
    for text in meanings:
        named = [card for format in chosen for card in choices[text] if card.format == format]
        cards = named[:1] or likely[text]
        results[text] = AmbiguousCard(cards) if _differ(cards) else cards[0]
    return results


def _batch(card: Card) -> tuple[Format, str]:
    """Return what the cards of one batch have in common."""
    return card.format, "" if card.format in FIELDS else re.sub("[0-9A-F]", "0", card.typed)


def _differ(meanings: list[Card]) -> bool:
    return len({card.number for card in meanings}) > 1


def _usual(meanings: list[Card]) -> list[Card]:
    """Leave out the meanings that count only if they are asked for."""
    formats, typed = {card.format for card in meanings}, meanings[0].typed
    rare: set[Format] = set()
    if "26-bit" in formats:
        rare |= {"34-bit", "37-bit"}
    if typed.isdigit():
        rare.add("hexadecimal")
    if "hexadecimal" in formats and len(typed) >= 6 and typed.isalnum():
        rare.add("text")
    return [card for card in meanings if card.format not in rare]


def _meanings(text: str) -> list[Card]:
    if len(text) > 4 * LONGEST:
        raise FacevoteError("that is too long for a card's number")
    typed = " ".join(text.upper().split())
    found = [*_decimal(typed), *_facility_and_number(typed), *_hexadecimal(typed), *_text(typed)]
    if not found:
        raise FacevoteError(f"that is no card's number: {EXAMPLES}")
    readable = [card for card in found if 3 <= len(card.number) <= LONGEST]
    if not (readable and _usual(readable)):
        raise FacevoteError(f"a card's number has 3 to {LONGEST} digits, without leading zeros")
    return readable


def _decimal(typed: str) -> Iterable[Card]:
    if both := BOTH_FORMS.fullmatch(typed):
        whole, facility, number = map(int, both.groups())
        if whole % 2**24 == facility * 2**16 + number:
            yield Card("decimal", str(whole), f"the decimal number {whole}", typed)
    elif re.fullmatch("[0-9]+", typed) or _is_grouped_digits(typed):
        whole = int(re.sub("[^0-9]", "", typed))
        yield Card("decimal", str(whole), f"the decimal number {whole}", typed)


def _is_grouped_digits(typed: str) -> bool:
    is_pairs = BYTES.fullmatch(typed) and not re.search("[A-F]", typed)
    return bool(is_pairs or THOUSANDS.fullmatch(typed) or DIGIT_GROUPS.fullmatch(typed))


def _facility_and_number(typed: str) -> Iterable[Card]:
    pair = PAIR.fullmatch(typed) or LABELLED.fullmatch(typed) or FACILITY_FIRST.fullmatch(typed)
    if not pair:
        return
    facility, number = map(int, pair.groups())
    for format, (facility_bits, number_bits) in FIELDS.items():
        if facility < 2**facility_bits and number < 2**number_bits:
            whole = facility * 2**number_bits + number
            words = f"facility {facility} and number {number} on a {format} card, which is {whole}"
            yield Card(format, str(whole), words, typed)


def _hexadecimal(typed: str) -> Iterable[Card]:
    if typed.startswith("0X"):
        digits = re.sub("[ :-]", "", typed[2:])
    elif BYTES.fullmatch(typed) or typed.isdigit() or _is_lettered(typed):
        digits = re.sub("[ :-]", "", typed)
    else:
        return
    if re.fullmatch("[0-9A-F]+", digits):
        whole = int(digits, 16)
        yield Card("hexadecimal", str(whole), f"hexadecimal {digits}, which is {whole}", typed)


def _text(typed: str) -> Iterable[Card]:
    if _is_lettered(typed) and " " not in typed and not BYTES.fullmatch(typed):
        text = typed.replace("-", "").lstrip("0")
        yield Card("text", text, f"the text {text}, which only a USB reader can give", typed)


def _is_lettered(typed: str) -> bool:
    """Say whether it is a code with letters, and neither a word nor another form mistyped."""
    if typed.startswith("0X") or LABELLED.match(typed) or re.match("FC[ :=]", typed):
        return False
    if re.fullmatch("[A-F]{8,}", typed):
        return True
    is_code = re.fullmatch("[0-9A-Z]+(-[0-9A-Z]+)*|[0-9A-F]+( [0-9A-F]+)*", typed)
    return bool(is_code and re.search("[0-9]", typed) and re.search("[A-Z]", typed))
