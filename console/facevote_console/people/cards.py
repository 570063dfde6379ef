"""Gives someone a card, typed or shown, and finds whose a card is."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import select

from facevote_access.card_digests import CardDigests, HashedCard, of_typed
from facevote_access.card_index import IN_DOUBT, StoredCard
from facevote_access.cards import FORMATS, AmbiguousCard, Card, Format, read_card
from facevote_access.keys import card_label, key_digest
from facevote_access.protocol import ShownCard
from facevote_console.changes.cards import CARD_LABELLED
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, NotFound, Refused, as_sentence
from facevote_console.people.card_changes import SiteCards, has_unnumbered, store
from facevote_console.site.core import Actor, Site
from facevote_console.site.edits import edited_fields
from facevote_models.errors import FacevoteError

OFFERED_FOR = 120  # seconds for which a card that was shown at a door can be given out
PAIRED = select(DOORS.c.id, DOORS.c.name).where(DOORS.c.state == "paired")


class SeveralMeanings(Refused):
    def __init__(self, meanings: list[Card]) -> None:
        ways = "; or ".join(f'"{each.format}" for {each.understood}' for each in meanings)
        super().__init__(f"That number has more than one meaning. Give a format: {ways}.", "format")
        self.meanings = meanings


class Holding(Struct):
    key: str
    person_id: str
    person: str
    label: str | None
    added: datetime
    is_certain: bool  # an earlier release stored some different cards alike


class Meaning(Struct):
    format: Format
    understood: str
    holders: list[Holding]


class Given(NamedTuple):
    key: str
    replaced: str | None  # the id of the card that the first release stored for it by mistake


class Shown(NamedTuple):
    door: str
    at: float
    card: ShownCard
    holders: list[Holding]


def read(typed: str, format: str | None = None) -> Card:
    if format is not None and format not in FORMATS:
        raise Refused(f"The format is one of {', '.join(FORMATS)}.", "format")
    try:
        return read_card(typed, format)
    except AmbiguousCard as error:
        raise SeveralMeanings(error.meanings) from None
    except FacevoteError as error:
        raise Refused(as_sentence(error), "number") from None


def give_typed(site: Site, by: Actor, person: str, card: Card, label: str = "") -> Given:
    with site.db.write():  # an import can change the salt
        return _give(site, by, person, _hashed(site, card), label)


def give_shown(site: Site, by: Actor, person: str, digest: str, label: str = "") -> Given:
    for shown in shown_lately(site):
        if shown.card.digest == digest:
            return _give(site, by, person, _as_hashed(shown.card), label)
    raise NotFound("That was too long ago. Show the card at the door again.")


def _give(site: Site, by: Actor, person: str, card: HashedCard, label: str) -> Given:
    with site.db.write():
        name = site.row(PEOPLE, person)["name"]
        stored = SiteCards(site, near=card, person=person)
        if rival := stored.rival(card, person):
            holder = site.row(PEOPLE, rival.holder)["name"]
            doubt = "" if rival in stored.same(card) else f", or one like it. {IN_DOUBT}"
            raise Conflict(f"{holder} has that card{doubt}.", "number")
        misread = stored.misread(card, person)
        if misread:
            stored.of[person].remove(misread)  # its place is free for the right card
        change = stored.change(person, [card], replaces=False)
        change.removed = [misread] if misread else []
        if not change:
            raise Conflict(f"{name} has that card.", "number")
        if misread and change.added:
            change.added[0] = change.added[0]._replace(label=misread.label)
        if cards := change.added or change.completed:
            cards[0] = cards[0]._replace(label=_checked(label) or cards[0].label)
        store(site, by, [change])
        key = (cards or stored.same(card))[0].id
        if label and not cards:  # they had the right card already
            set_label(site, by, key, label)
    return Given(key, misread.id if misread else None)


def set_label(
    site: Site, by: Actor, id: str, label: str, opened: Mapping[str, Any] | None = None
) -> str:
    """Change a card's label, and return whose it is. A page passes what it was `opened` with."""
    with site.db.write():
        key = site.row(KEYS, id)
        if key["kind"] != "card":
            raise Refused("Only a card has a label.", "label")
        typed, stored = {"label": _checked(label) or ""}, {"label": key["label"] or ""}
        if edited_fields(opened or stored, typed, stored):
            site.db.update(KEYS, id, label=typed["label"] or None)
            before, after = {"key": id, **stored}, {"key": id, **typed}
            site.record(by, CARD_LABELLED, person=key["person"], before=before, after=after)
    return key["person"]


def look_up(site: Site, typed: str, format: Format | None = None) -> list[Meaning]:
    """Return each meaning of a number, with whoever has that card."""
    try:
        meanings = [read(typed, format)]
    except SeveralMeanings as error:
        meanings = error.meanings
    return [Meaning(x.format, x.sentence, _holders(site, _hashed(site, x))) for x in meanings]


def shown_lately(site: Site, with_known: bool = True) -> list[Shown]:
    """Return the cards that doors have just read, newest first."""
    found = []
    for door in site.db.rows(PAIRED):
        line = site.presence.connections[door["id"]]
        status = line.live
        cards = (status.shown_card, status.known_card if with_known else None) if status else ()
        for card in filter(None, cards):
            at = card.time - line.skew
            if abs(site.clock.stamp() - at) < OFFERED_FOR:
                found.append(Shown(door["name"], at, card, _holders(site, _as_hashed(card))))
    return sorted(found, key=lambda each: -each.at)


def _holders(site: Site, card: HashedCard) -> list[Holding]:
    def holding(stored: StoredCard, is_certain: bool) -> Holding:
        name = site.row(PEOPLE, stored.holder)["name"]
        added = datetime.fromtimestamp(site.row(KEYS, stored.id)["created"], UTC)
        return Holding(stored.id, stored.holder, name, stored.label, added, is_certain)

    with site.db.read():
        index = SiteCards(site, near=card)
        same = [holding(each, True) for each in index.same(card)]
        return same or [holding(each, False) for each in index.alike(card)]


def _hashed(site: Site, card: Card) -> HashedCard:
    salt = site.db.fact("salt")
    return of_typed(card, lambda text: key_digest("card", text, salt), has_unnumbered(site))


def _as_hashed(card: ShownCard) -> HashedCard:
    return HashedCard(CardDigests(card.digest, card.number))


def _checked(label: str) -> str | None:
    try:
        return card_label(label) or None
    except FacevoteError as error:
        raise Refused(as_sentence(error), "label") from None
