"""The words that people agree to: the owner's text, and then how long the site keeps things."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from facevote_console.changes.privacy import CONSENT_TEXT_CHANGED
from facevote_console.errors import Conflict, Refused
from facevote_console.site import retention
from facevote_console.site.core import Actor, Site
from facevote_console.site.edits import edited_fields
from facevote_models.names import printable

FACT = "consent text"
MAX_LETTERS = 5000
USUAL = (
    "I agree that my photos, and codes made from them, are kept to recognise me at the door, and "
    "that my visits are logged.\n"
    "I can ask whoever runs the door for a copy of my data, or to erase my face, or all of it."
)
FACTS_BEGIN = "How long things are kept, by this site's settings:"


class Words(NamedTuple):
    text: str
    facts: list[str]  # they come from the settings, so that nobody can edit them

    @property
    def whole(self) -> str:
        return "\n".join([self.text, " ".join([FACTS_BEGIN, *self.facts])])

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.whole.encode()).hexdigest()[:32]


def current(site: Site) -> Words:
    return Words(site.db.fact(FACT) or USUAL, retention.in_words(site))


def as_shown(site: Site, digest: str) -> Words | None:
    """Return the words that a page showed with this digest, or refuse if they have changed since.

    A page from before words were recorded sends no digest, and what it showed is not known.
    """
    words = current(site)
    if digest and digest != words.digest:
        raise Conflict(
            "The consent text has changed since this page was opened. "
            "Open the page again, and read it before you agree.",
            "consent",
        )
    return words if digest else None


def edit(site: Site, by: Actor, opened: Mapping[str, Any], typed: str) -> None:
    """Change the owner's text. An empty one brings the usual text back."""
    text = checked_text(typed, MAX_LETTERS, "text") or USUAL
    with site.db.write():
        before = {"text": current(site).text}
        if after := edited_fields(opened, {"text": text}, before):
            site.db.set_fact(FACT, text)
            site.record(by, CONSENT_TEXT_CHANGED, before=before, after=after)


def checked_text(typed: str, most: int, field: str) -> str:
    """Return typed text as it is stored: a paragraph on each line, and no control characters."""
    lines = (printable(" ".join(line.split())) for line in typed.splitlines())
    text = "\n".join(line for line in lines if line)
    if len(text) > most:
        raise Refused(f"This can have at most {most:,} letters.", field)
    return text
