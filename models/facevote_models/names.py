"""People's names: stored as the user spelled them, compared without case or accent encoding."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

# Together, these two hold all of Unicode's default ignorable code points. The first are joiners
# and selectors, which shape the letter before them in scripts such as Persian, and in emoji.
SHAPING = re.compile(
    r"[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U00013430-\U0001343f"
    r"\U000e0020-\U000e007f\U000e0100-\U000e01ef]+"
)
NEVER_SEEN = re.compile(
    r"[\u00ad\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff"
    r"\ufff0-\ufffc\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e001f\U000e0080-\U000e00ff\U000e01f0-\U000e0fff]"
)
BLANKS = re.compile(r"[\u2800\u3164\uffa0\U0001d159]")  # symbols that look like a space
UNSHAPED_SCRIPTS = ("LATIN", "GREEK", "CYRILLIC", "COMBINING")
# Letters that Unicode does not split into a base and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)


def tidy(name: str) -> str:
    """The spelling that models store: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", printable(name)).split())


def name_key(name: str) -> str:
    """Equal for two spellings of one name. Sites and doors store it, so it must never change."""
    return tidy(tidy(name).casefold()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def without_invisible(name: str) -> str:
    """Drop the characters that show nothing. Joiners stay where their script needs them."""
    text = BLANKS.sub(" ", NEVER_SEEN.sub("", name))

    def if_needed(found: re.Match[str]) -> str:
        letter = text[found.start() - 1] if found.start() else " "
        is_unshaped = unicodedata.name(letter, "").startswith(UNSHAPED_SCRIPTS)
        return "" if letter.isascii() or letter.isspace() or is_unshaped else found[0]

    return SHAPING.sub(if_needed, text)


def visible_key(name: str) -> str:
    """Return a key that is equal for two names that differ only in what cannot be seen."""
    if name.isascii():
        return name_key(name)
    return name_key(SHAPING.sub("", without_invisible(name)))


def search_key(name: str) -> str:
    """Return the visible key without its accents, as someone might type it in a search."""
    letters = unicodedata.normalize("NFKD", visible_key(name))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.casefold().translate(PLAIN_LETTERS)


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
