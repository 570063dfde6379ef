"""People's PINs and cards. Only digests are kept."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from sqlalchemy import bindparam, delete, select

from facevote_access.keys import (
    card_ending,
    card_number,
    chance_in_a_day,
    free_pin,
    key_digest,
)
from facevote_access.protocol import ShownCard
from facevote_console.auth.guesses import count_guess
from facevote_console.changes import people as kinds
from facevote_console.changes.backup import KEYS_IMPORTED
from facevote_console.changes.kind import Fields
from facevote_console.db.database import Row
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, NotFound, Refused
from facevote_console.limits import MAX_CARDS_EACH
from facevote_console.people import people
from facevote_console.site.core import Actor, Site, new_id
from facevote_models.errors import FacevoteError

OFFERED_FOR = 120  # seconds for which a card that was shown at a door can be given out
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
            raise Refused(_sentence(error), "pin") from None
        site.db.execute(delete(KEYS).where(KEYS.c.person == person, KEYS.c.kind == kind))
        id = _store(site, person, kind, digest, length=len(pin))
        site.record(
            by, GIVEN[kind], person=person, before={"key": held.get(kind)}, after={"key": id}
        )
    return pin


def give_numbered_card(site: Site, by: Actor, person: str, typed: str) -> str:
    try:
        number = card_number(typed)
    except FacevoteError as error:
        raise Refused(_sentence(error), "number") from None
    with site.db.write():
        digest = key_digest("card", number, site.db.fact("salt"))
        return _give_card(site, by, person, digest, card_ending(number))


class Shown(NamedTuple):
    door: str
    at: float
    card: ShownCard


def shown_cards(site: Site) -> list[Shown]:
    """Return the cards that a door has just read, and that nobody has."""
    found = []
    for door in site.db.rows(select(DOORS.c.id, DOORS.c.name).where(DOORS.c.state == "paired")):
        line = site.presence.connections[door["id"]]
        if line.live and (card := line.live.shown_card):
            found.append(Shown(door["name"], card.time - line.skew, card))
    recent = (each for each in found if abs(site.clock.stamp() - each.at) < OFFERED_FOR)
    return [each for each in recent if not _holder(site, each.card.digest)]


def give_shown_card(site: Site, by: Actor, person: str, digest: str) -> str:
    for shown in shown_cards(site):
        if shown.card.digest == digest:
            return _give_card(site, by, person, digest, shown.card.ending)
    raise NotFound("That was too long ago. Show the card at the door again.")


def _give_card(site: Site, by: Actor, person: str, digest: str, ending: str) -> str:
    with site.db.write():
        site.row(PEOPLE, person)
        if holder := _holder(site, digest):
            raise Conflict(f"{holder} has that card.", "number")
        if site.db.count(KEYS, KEYS.c.person == person, KEYS.c.kind == "card") >= MAX_CARDS_EACH:
            raise Conflict(f"One person can have at most {MAX_CARDS_EACH} cards.")
        id = _store(site, person, "card", digest, ending=ending)
        site.record(by, kinds.CARD_GIVEN, person=person, after={"key": id, "ending": ending})
    return id


def take_away(site: Site, by: Actor, id: str) -> str:
    """Delete a key, and return whose it was. A duress PIN goes with the usual one."""
    with site.db.write():
        key = get(site, id)
        person = key["person"]
        site.db.execute(delete(KEYS).where(KEYS.c.id == id))
        if key["kind"] == "pin":
            site.db.execute(delete(KEYS).where(KEYS.c.person == person, KEYS.c.kind == "duress"))
        before: Fields = {"key": id, "ending": key["ending"]}
        site.record(by, TAKEN[key["kind"]], person=person, before=before)
    return person


class NamedHolder(Protocol):
    """Someone's keys, as a door with no console stores them."""

    @property
    def name(self) -> str: ...
    @property
    def lengths(self) -> Mapping[str, int]: ...  # of their `pin` and their `duress` PIN
    @property
    def cards(self) -> Mapping[str, str]: ...  # endings, by digest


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
                for digest, ending in holder.cards.items():
                    _store(site, person["id"], "card", digest, ending=ending)
        site.record(by, KEYS_IMPORTED)
    return "Its PINs and cards go on working."


def daily_chance(site: Site) -> float:
    return chance_in_a_day(site.db.scalars(select(KEYS.c.length).where(KEYS.c.length > 0)))


def _store(site: Site, person: str, kind: str, digest: str, **more: str | int) -> str:
    id, now = new_id(), site.clock.stamp()
    site.db.insert(KEYS, id=id, person=person, kind=kind, digest=digest, created=now, **more)
    return id


def _holder(site: Site, digest: str) -> str | None:
    return site.db.scalar(HOLDER, {"digest": digest})


def _sentence(error: Exception) -> str:
    return f"{str(error)[0].upper()}{str(error)[1:]}."
