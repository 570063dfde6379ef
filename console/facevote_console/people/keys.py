"""People's PINs and cards. Only digests are kept."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from sqlalchemy import bindparam, delete, insert, select

from facevote_access.card_index import StoredCard
from facevote_access.keys import chance_in_a_day, free_pin
from facevote_console.auth.guesses import count_guess
from facevote_console.changes import people as kinds
from facevote_console.changes.backup import KEYS_IMPORTED
from facevote_console.changes.kind import Fields
from facevote_console.db.database import Row
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import KNOWN_CARDS, PEOPLE
from facevote_console.errors import Conflict, Refused, as_sentence
from facevote_console.people import cards, people
from facevote_console.site.core import Actor, Site, new_id
from facevote_models.errors import FacevoteError

CHOSEN_PINS = 100  # by one account in a quarter of an hour: a refusal says that a PIN is in use
GIVEN = {"pin": kinds.PIN_GIVEN, "duress": kinds.DURESS_PIN_GIVEN}
TAKEN = {"pin": kinds.PIN_TAKEN, "duress": kinds.DURESS_PIN_TAKEN, "card": kinds.CARD_TAKEN}

OF_PERSON = (
    select(KEYS)
    .where(KEYS.c.person == bindparam("person"))
    .order_by(KEYS.c.kind.desc(), KEYS.c.created)
)
HOLDER = select(PEOPLE.c.name).where(
    PEOPLE.c.id == KEYS.c.person, KEYS.c.digest == bindparam("digest")
)

NOTE_CARD = insert(KNOWN_CARDS).prefix_with("OR IGNORE")


def get(site: Site, id: str) -> Row:
    return site.row(KEYS, id)


def of(site: Site, person: str) -> Sequence[Row]:
    return site.db.rows(OF_PERSON, {"person": person})


def give_pin(
    site: Site,
    by: Actor,
    person: str,
    is_duress: bool,
    typed: str | None = None,
    replacing: str | None = None,
) -> str:
    """Give someone a PIN in place of any that they had. Only the caller ever sees it.

    A page passes as `replacing` the id of the PIN that it showed, or "" if it showed none.
    """
    kind = "duress" if is_duress else "pin"
    if typed is not None:
        count_guess(site, {f"PINs of {by.name}": CHOSEN_PINS})
    with site.db.write():
        site.row(PEOPLE, person)
        held = {row["kind"]: row["id"] for row in of(site, person)}
        if is_duress and "pin" not in held:
            raise Conflict("Give them a usual PIN first.")
        if replacing is not None and held.get(kind, replacing) != replacing:
            raise Conflict(
                "They have been given one since this page was opened. "
                "Nothing was changed. Open the page again to replace it."
            )
        salt = site.db.fact("salt")
        try:
            pin, digest = free_pin(typed, people.count(site), salt, lambda x: _holder(site, x))
        except FacevoteError as error:
            raise Refused(as_sentence(error), "pin") from None
        site.db.execute(delete(KEYS).where(KEYS.c.person == person, KEYS.c.kind == kind))
        id = _store(site, person, kind, digest, length=len(pin))
        site.record(
            by, GIVEN[kind], person=person, before={"key": held.get(kind)}, after={"key": id}
        )
    return pin


def shown_cards(site: Site) -> list[cards.Shown]:
    """Return the cards that a door has just read, and that nobody has."""
    return [each for each in cards.shown_lately(site, with_known=False) if not each.holders]


def take_away(site: Site, by: Actor, id: str) -> str:
    """Delete a key, and return whose it was. A duress PIN goes with the usual one."""
    with site.db.write():
        key = get(site, id)
        person = key["person"]
        site.db.execute(delete(KEYS).where(KEYS.c.id == id))
        if key["kind"] == "pin":
            site.db.execute(delete(KEYS).where(KEYS.c.person == person, KEYS.c.kind == "duress"))
        note_if_a_card(site, key)
        before: Fields = {"key": id, "label": key["label"]}
        site.record(by, TAKEN[key["kind"]], person=person, before=before)
    return person


def note_if_a_card(site: Site, key: Row) -> None:
    """Keep lists from giving back this key, which is being taken away, and may have been lost."""
    if key["kind"] == "card":
        digests = {key["digest"], key["number_digest"]} - {None}
        site.db.execute(NOTE_CARD, [{"person": key["person"], "digest": x} for x in digests])


class NamedHolder(Protocol):
    """Someone's keys, as a door with no console stores them."""

    @property
    def name(self) -> str: ...
    @property
    def lengths(self) -> Mapping[str, int]: ...  # of their `pin` and their `duress` PIN

    def stored_cards(self) -> Iterable[StoredCard]: ...


def adopt_keys(site: Site, by: Actor, salt: bytes, holders: Iterable[NamedHolder]) -> str:
    """Bring in a door's own keys. Their digests need its salt, which only a new site can take."""
    with site.db.write():
        if site.db.fact("salt") == salt:
            return "Its PINs and cards were brought in before."
        if site.db.has(KEYS) or site.db.has(PASSES):
            return "Its PINs and cards cannot join the site's: give them out again in the console."
        site.db.set_fact("salt", salt)
        for holder in holders:
            if person := people.find(site, holder.name):
                for kind, length in holder.lengths.items():
                    _store(site, person["id"], kind, getattr(holder, kind), length=length)
                for card in holder.stored_cards():
                    read, number = card.digests
                    _store(site, person["id"], "card", read, number_digest=number, label=card.label)
        site.record(by, KEYS_IMPORTED)
    return "Its PINs and cards go on working."


def daily_chance(site: Site) -> float:
    return chance_in_a_day(site.db.scalars(select(KEYS.c.length).where(KEYS.c.length > 0)))


def _store(site: Site, person: str, kind: str, digest: str, **more: str | int | None) -> str:
    id, now = new_id(), site.clock.stamp()
    site.db.insert(KEYS, id=id, person=person, kind=kind, digest=digest, created=now, **more)
    return id


def _holder(site: Site, digest: str) -> str | None:
    return site.db.scalar(HOLDER, {"digest": digest})
