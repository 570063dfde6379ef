"""Whether a new name looks like the same person's, as after a marriage or a mended typing slip."""

import re

from facevote_console.people.identities import loose_key

# Strangers share these, as they do initials.
TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "jr", "sr"}
PARTICLES = {"van", "von", "der", "den", "del", "de", "da", "di", "la", "el", "al", "bin", "ibn"}


def has_part_of_name(name: str, other: str) -> bool:
    return not set(_words(name)).isdisjoint(_words(other))


def has_first_name(name: str, other: str) -> bool:
    """Relatives share a last name, so only a first name, or all the words, will do."""
    ours, theirs = _words(name), _words(other)
    return bool(ours) and (ours[:1] == theirs[:1] or sorted(ours) == sorted(theirs))


def _words(name: str) -> list[str]:
    """Return the words that tell people apart, the first name first, also of `Lee, Ada`."""
    last, _, first = loose_key(name).rpartition(",")
    words = re.findall(r"\w\w+", f"{first} {last}")
    return [word for word in words if word not in TITLES | PARTICLES]
