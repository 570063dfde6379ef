"""How a person's name, id or e-mail address may be spelt in the name of a folder or a file."""

import re

from facevote_models.names import search_key

SEPARATORS = re.compile(r"[\s_.,+()\-\u2010-\u2015]+")
INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
NUMBERED = re.compile(r"(.+?)[\s_.\-]*(?:[\s_.\-]\d{1,3}|\(\d{1,3}\))")


def name_spellings(text: str) -> set[str]:
    """Return keys of which two spellings of one name share at least one.

    Words change places only round a comma, since Lee Kim and Kim Lee may be two people.
    """
    spellings = {text, as_name(text), INNER_CAPITAL.sub(" ", text)}
    keys = {SEPARATORS.sub(" ", search_key(each).replace("'", "")).strip() for each in spellings}
    return keys - {""}


def as_name(text: str) -> str:
    """Return `Pat_Temp` or `Temp, Pat` as `Pat Temp`."""
    last, comma, first = text.partition(",")
    if comma and "," not in first:
        text = f"{first} {last}"
    return " ".join(text.replace("_", " ").split())


def without_number(stem: str) -> str:
    """Return `Pat Temp 2` or `E123 (2)` without the number that counts their photos."""
    found = NUMBERED.fullmatch(stem)
    return found[1] if found else stem
