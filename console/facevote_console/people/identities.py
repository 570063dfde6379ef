"""What people are, and were, known by in lists. Of someone who was erased, only hashes are kept."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, bindparam, insert, select

from facevote_access.redaction import name_hash
from facevote_console.changes import people as kinds
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import ERASED, ERASED_MARKS, KNOWN_CARDS, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.people.name_keys import first_name_first, in_any_order, loose_key, words
from facevote_console.site.checks import external_key
from facevote_console.site.core import Site
from facevote_models.names import visible_key

# A card's key is its digest. The last two are an address or a digest, and one word of a name.
MarkKind = Literal["name", "external_id", "email", "card", "email_word", "card_word"]

CHANGED_BY: dict[str, MarkKind] = {
    kinds.PERSON_RENAMED.name: "name",
    kinds.PERSON_EXTERNAL_ID_CHANGED.name: "external_id",
    kinds.PERSON_EMAIL_CHANGED.name: "email",
}
PAIRED: dict[MarkKind, MarkKind] = {"email": "email_word", "card": "card_word"}
THEIR_CARDS = (
    select(KEYS.c.digest, KEYS.c.number_digest)
    .where(KEYS.c.person == bindparam("id"), KEYS.c.kind == "card")
    .union(
        select(KNOWN_CARDS.c.digest, KNOWN_CARDS.c.digest).where(
            KNOWN_CARDS.c.person == bindparam("id")
        )
    )
)


class Mark(NamedTuple):
    """One thing that someone is known by. Its key is the same however it is spelt."""

    kind: MarkKind
    key: str


def mark(kind: MarkKind, text: str) -> Mark:
    if kind == "name":
        return Mark(kind, loose_key(text))
    return Mark(kind, external_key(text) if kind == "external_id" else visible_key(text))


def door_names(name: str) -> list[str]:
    """Return the hashes under which a door or a folder may have known someone of this name."""
    return [name_hash(x) for x in dict.fromkeys((name, first_name_first(name)))]


def former_marks(site: Site, *conditions: ColumnElement[bool]) -> dict[str, set[Mark]]:
    """Return, by person, the names, ids and addresses that they have had and that were changed."""
    query = select(CHANGES.c.person, CHANGES.c.kind, CHANGES.c.before)
    query = query.where(CHANGES.c.kind.in_(CHANGED_BY), *conditions)
    found = defaultdict(set)
    for row in site.db.rows(query):
        kind, before = CHANGED_BY[row["kind"]], row["before"]
        if before and before[kind]:
            found[row["person"]].add(mark(kind, before[kind]))
    return dict(found)


def marks_of(site: Site, id: str) -> set[Mark]:
    """Return all that someone is known by, or ever was."""
    row = site.row(PEOPLE, id)
    marks = {mark(kind, row[kind]) for kind in CHANGED_BY.values() if row[kind]}
    if row["listed_name"]:
        marks.add(mark("name", row["listed_name"]))
    for digests in site.db.execute(THEIR_CARDS, {"id": id}).all():
        marks.update(mark("card", digest) for digest in digests if digest)
    marks.update(*former_marks(site, CHANGES.c.person == id).values())
    names = [x.key for x in marks if x.kind == "name"]
    paired = (_with_words(x, name) for x in marks if x.kind in PAIRED for name in names)
    return marks.union(*paired)


def _with_words(known_by: Mark, name: str | None) -> list[Mark]:
    """Pair each word with an address or a card, since a word's own hash is easily guessed."""
    return [mark(PAIRED[known_by.kind], f"{known_by.key} {word}") for word in words(name or "")]


def remember_erased(site: Site, id: str) -> None:
    """Keep lists from bringing someone back. Call it before anything of theirs is deleted."""
    store_marks(site, id, marks_of(site, id))


def store_marks(site: Site, id: str, marks: Iterable[Mark]) -> None:
    rows = [{"erased": id, "kind": x.kind, "hash": _hash(site.id, x)} for x in marks]
    site.db.execute(insert(ERASED_MARKS).prefix_with("OR IGNORE"), rows)


class Erased:
    """Recognises those who were erased, as the site knew them when this was made."""

    def __init__(self, site: Site) -> None:
        self._salt = site.id
        self._by_hash: defaultdict[str, set[str]] = defaultdict(set)
        self._had_ids: set[str] = set()
        for id, kind, hashed in site.db.scan(*ERASED_MARKS.c):
            self._by_hash[hashed].add(id)
            if kind == "external_id":
                self._had_ids.add(id)
        self._by_door_name = {former: id for id, former in site.db.scan(*ERASED.c) if former}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Erased) and vars(self) == vars(other)

    def may_be(self, name: str | None, external_id: str | None, email: str | None) -> bool:
        """Say whether this may be one of them. A namesake with another external id is not."""
        by_name, by_email = self._known_by("name", name), self._known_by("email", email)
        if self.had_id(external_id) or by_name & by_email:
            return True
        if email and by_email and self._had_with_a_word(mark("email", email), name):
            return True
        alike = by_name | by_email
        if name and self._by_door_name:
            alike.update(filter(None, map(self._by_door_name.get, door_names(name))))
        return bool(alike - self._had_ids if external_id else alike)

    def had_id(self, external_id: str | None) -> bool:
        return bool(self._known_by("external_id", external_id))

    def had(self, name: str | None, email: str | None) -> set[str]:
        """Return the ids of those who had this name, or this address."""
        return self._known_by("name", name) | self._known_by("email", email)

    def had_card(self, name: str | None, email: str | None, digests: Iterable[str]) -> bool:
        """Say whether one of them had such a card, and this address or a word of this name."""
        return any(
            holders & self.had(name, email) or self._had_with_a_word(mark("card", digest), name)
            for digest in digests
            if (holders := self._known_by("card", digest))
        )

    def knows(self, text: str) -> bool:
        """Say whether this was the name, the external id or the address of one of them."""
        return self.may_be(text, None, text) or self.had_id(text)

    def _had_with_a_word(self, known_by: Mark, name: str | None) -> bool:
        return any(self._known_by(*each) for each in _with_words(known_by, name))

    def _known_by(self, kind: MarkKind, text: str | None) -> set[str]:
        if not (text and self._by_hash):
            return set()
        return self._by_hash.get(_hash(self._salt, mark(kind, text)), set())


def _hash(salt: str, known_by: Mark) -> str:
    key = in_any_order(known_by.key) if known_by.kind == "name" else known_by.key
    return hashlib.sha256(f"{salt}:{known_by.kind}:{key}".encode()).hexdigest()[:32]
