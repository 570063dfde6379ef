"""Works out and stores changes to many people's cards. Hashing is slow, and needs no write."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from sqlalchemy import BindParameter, bindparam, delete, select

from facevote_access.card_digests import CardDigests, HashedCard, of_typed
from facevote_access.card_index import CardIndex, StoredCard
from facevote_access.cards import Card
from facevote_access.keys import free_label, key_digest
from facevote_console.changes import people as kinds
from facevote_console.db.bulk import among, store_many
from facevote_console.db.tables.keys import KEYS
from facevote_console.errors import Conflict
from facevote_console.limits import MAX_CARDS_EACH
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.many_changes import Change, record_many

REMEMBERED = 40_000  # digests, so that applying a list does not repeat its preview's hashing

ALL = select(KEYS.c.id, KEYS.c.person, KEYS.c.digest, KEYS.c.number_digest, KEYS.c.label).where(
    KEYS.c.kind == "card"
)
DIGESTS: BindParameter[list[str]] = bindparam("digests", expanding=True)
NEAR = ALL.where(
    KEYS.c.digest.in_(DIGESTS)
    | KEYS.c.number_digest.in_(DIGESTS)
    | (KEYS.c.person == bindparam("person"))
)


@dataclass
class CardChange:
    """What happens to one person's cards. It is false if nothing does."""

    added: list[StoredCard] = field(default_factory=list)
    completed: list[StoredCard] = field(default_factory=list)  # they now open at more readers
    removed: list[StoredCard] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.completed or self.removed)


class SiteCards(CardIndex):
    """A site's cards, as they were when this was made."""

    def __init__(self, site: Site, near: HashedCard | None = None, person: str = "") -> None:
        """With `near`, read only the cards that may be that one, and those of `person`."""
        query, values = ALL, {}
        if near:
            digests = [each for each in (*near.digests, *near.also, *near.maybe) if each]
            query, values = NEAR, {"digests": digests, "person": person}
        self.of: defaultdict[str, list[StoredCard]] = defaultdict(list)  # by person
        rows: Sequence[Any] = site.db.execute(query, values).all()
        for id, holder, read, number, label in rows:
            self.of[holder].append(StoredCard(id, holder, CardDigests(read, number), label))
        super().__init__(card for cards in self.of.values() for card in cards)

    def change(self, person: str, cards: Sequence[HashedCard], replaces: bool) -> CardChange:
        """Work out how someone comes to have these cards, and with `replaces` no others.

        The caller has asked for each card's `rival`, and removes any in the same `store`.
        """
        change, kept, held = CardChange(), set(), self.of.get(person, [])
        for card in {each.digests.number or each.digests.read: each for each in cards}.values():
            theirs = [each for each in self.same(card) if each.holder == person]
            kept |= {*theirs, *self.alike(card)}
            if not theirs:
                label = free_label(each.label for each in (*held, *change.added))
                change.added.append(StoredCard(new_id(), person, card.digests, label))
            elif (completed := self.completed(card)) and completed.holder == person:
                change.completed.append(completed)
        if replaces:
            change.removed = [each for each in held if each not in kept]
        if change.added and len(held) + len(change.added) - len(change.removed) > MAX_CARDS_EACH:
            raise Conflict(f"One person can have at most {MAX_CARDS_EACH} cards.")
        return change


def hash_cards(site: Site, cards: Iterable[Card]) -> dict[Card, HashedCard]:
    """Hash a list's cards, outside any write. Each takes a few milliseconds, the first time."""
    digest = partial(_remembered_digest, site.db.fact("salt"))
    looks_back = has_unnumbered(site)
    distinct = list(set(cards))
    threads = min(4, os.cpu_count() or 1)

    def hash_share(start: int) -> dict[Card, HashedCard]:
        return {card: of_typed(card, digest, looks_back) for card in distinct[start::threads]}

    with ThreadPoolExecutor(threads, "card-hashing") as pool:
        shares = pool.map(hash_share, range(threads))
        return {card: hashed for share in shares for card, hashed in share.items()}


def has_unnumbered(site: Site) -> bool:
    """Say whether any card is known only by the text that a reader gives for it."""
    return site.db.has(KEYS, KEYS.c.kind == "card", KEYS.c.number_digest.is_(None))


@lru_cache(REMEMBERED)
def _remembered_digest(salt: bytes, text: str) -> str:
    return key_digest("card", text, salt)


def store(site: Site, by: Actor, changes: Sequence[CardChange]) -> None:
    """Store and record these, inside the caller's write. A card may pass from one to another."""
    removed = [card for change in changes for card in change.removed]
    completed = [card for change in changes for card in change.completed]
    added = [card for change in changes for card in change.added]
    given, new = [*completed, *added], {"kind": "card", "created": site.clock.stamp()}
    if removed:
        site.db.execute(delete(KEYS).where(KEYS.c.id.in_(among(card.id for card in removed))))
    store_many(site.db, KEYS, [{**_columns(card), **new} for card in given], keeping=["created"])
    takings = [Change(kinds.CARD_TAKEN, card.holder, before=_fields(card)) for card in removed]
    givings = [Change(kinds.CARD_GIVEN, card.holder, after=_fields(card)) for card in given]
    record_many(site, by, takings + givings)


def _columns(card: StoredCard) -> dict[str, str | None]:
    read, number = card.digests
    return {
        "id": card.id,
        "person": card.holder,
        "digest": read,
        "number_digest": number,
        "label": card.label,
    }


def _fields(card: StoredCard) -> dict[str, str | None]:
    return {"key": card.id, "label": card.label}
