"""Keys by which the spellings of one person's name are matched. None is a stored `name_key`."""

import re
from functools import lru_cache

from facevote_models.names import search_key, visible_key

# Strangers share these, as they do initials.
TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "jr", "sr"}
PARTICLES = {"van", "von", "der", "den", "del", "de", "da", "di", "la", "el", "al", "bin", "ibn"}
# These follow a comma without being a first name.
SUFFIXES = {"jr", "sr", "ii", "iii", "iv", "phd", "md", "esq"}


def first_name_first(name: str) -> str:
    """Turn `Lee, Ada` into `Ada Lee`. A suffix, and a namesake's `(1043)`, stay at the end."""
    if "," not in name:
        return name
    plain, bracket, label = name.partition(" (")
    parts = [part.strip() for part in plain.split(",") if part.strip()]
    suffixes = [part for part in parts if part.replace(".", "").lower() in SUFFIXES]
    names = [part for part in parts if part not in suffixes]
    return " ".join([*names[1:], *names[:1], *suffixes]) + bracket + label or name


def spelling_key(name: str) -> str:
    """Return a key that is equal for `Zoë Lee` and `LEE, Zoë`, and another for `Zoe Lee`."""
    return first_name_first(visible_key(name))


@lru_cache(maxsize=2**15)  # a list asks for everyone's, several times
def loose_key(name: str) -> str:
    """Return a key that is equal for `Zoë Lee-Ray`, `Lee Ray, Zoe` and `Zoe_Lee_Ray`."""
    key = name.lower() if name.isascii() else search_key(name)
    return " ".join(first_name_first(key.replace("_", " ").replace("-", " ")).split()) or key


def in_any_order(key: str) -> str:
    """Turn a loose key into one that is also equal for `LEE Ada` and `Ada Lee`."""
    return " ".join(sorted(key.split()))


def words(name: str) -> list[str]:
    """Return the words that tell people apart, the first name first."""
    found = [word for word in re.findall(r"\w\w+", loose_key(name)) if word not in TITLES]
    return found[:1] + [word for word in found[1:] if word not in PARTICLES]
