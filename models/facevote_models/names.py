"""People's names: stored as the user spelled them, compared without case or accent encoding."""

import difflib
import unicodedata
from collections.abc import Iterable


def tidy(name: str) -> str:
    """The spelling that models store: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", printable(name)).split())


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    return tidy(tidy(name).casefold()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def printable(text: str) -> str:
    """Text that is safe on a terminal: control codes and undecodable bytes are spelled out."""
    if text.isprintable():
        return text
    return "".join(
        ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cs") else letter
        for letter in text
    )


def suggestion(typed: str, known: Iterable[str], most: int = 1) -> str:
    """A hint to append to an error about a mistyped or shortened word, or nothing."""
    by_key, key = {word.casefold(): word for word in known}, typed.casefold()
    close = difflib.get_close_matches(key, by_key, n=most)
    close = list(dict.fromkeys([*close, *(each for each in by_key if key in each.split())]))
    words = " or ".join(f'"{by_key[each]}"' for each in close[:most])
    return f" (did you mean {words}?)" if close else ""
