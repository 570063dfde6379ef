"""Remembering a name without keeping it, and taking one out of an event's text."""

import hashlib
import re
from functools import lru_cache

from facevote_models.names import name_key

ERASED = "(a name was erased)"
LISTED = re.compile(r'"(.*?)"(?=[,;]| and |$)')  # a name in a reload's list
# The codes whose reasons can quote the settings, a file's name or an error.
QUOTING = ("rules-in-doubt", "reload", "model", "replay", "state", "listener", "crash")


@lru_cache(maxsize=2**15)  # each reload asks for everyone's, several times
def name_hash(name: str) -> str:
    return hashlib.sha256(name_key(name).encode()).hexdigest()[:32]


def without(person: str, kind: str, reason: str) -> str:
    """A fault goes whole, since it may also hold the name mistyped."""
    name = r"[\s_-]*".join(map(re.escape, name_key(person).split())).replace("'", r"\\?['\u2019]")
    if not name or not re.search(rf"(?<![^\W_]){name}", name_key(reason)):
        return reason
    if kind == "reloaded":
        key = name_key(person)
        return LISTED.sub(lambda found: ERASED if name_key(found[1]) == key else found[0], reason)
    return ERASED
