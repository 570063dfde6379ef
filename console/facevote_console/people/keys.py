"""People's PINs and cards. Only digests are kept."""

from typing import NamedTuple

from facevote_access.keys import (
    card_ending,
    card_number,
    chance_in_a_day,
    free_pin,
    key_digest,
)
from facevote_access.protocol import ShownCard
from facevote_console.auth.links import count_guess
from facevote_console.db.database import Row
from facevote_console.errors import Conflict, NotFound, Refused
from facevote_console.limits import MAX_CARDS_EACH
from facevote_console.site.core import Actor, Site, new_id
from facevote_device.state.folder import OwnHolder
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key

OFFERED_FOR = 120  # seconds for which a card that was shown at a door can be given out
CHOSEN_PINS = 100  # by one account in a quarter of an hour: a refusal says that a PIN is in use
NAMES = {"pin": "PIN", "duress": "duress PIN", "card": "card"}


def of(site: Site, person: str) -> list[Row]:
    return site.db.all("SELECT * FROM keys WHERE person = ? ORDER BY kind DESC, created", person)


def give_pin(site: Site, by: Actor, person: str, is_duress: bool, typed: str | None = None) -> str:
    """In place of any that they had. Only the caller ever sees it."""
    db, kind = site.db, "duress" if is_duress else "pin"
    if typed is not None:
        count_guess(site, {f"PINs of {by.name}": CHOSEN_PINS})
    with db.write():
        site.row("people", person)
        if is_duress and not any(row["kind"] == "pin" for row in of(site, person)):
            raise Conflict("Give them a usual PIN first.")
        people = db.value("SELECT count(*) FROM people")
        try:
            pin, digest = free_pin(typed, people, db.fact("salt"), lambda x: _holder(site, x))
        except FacevoteError as error:
            raise Refused(_sentence(error), "pin") from None
        had = db.run("DELETE FROM keys WHERE person = ? AND kind = ?", person, kind).rowcount
        _store(site, person, kind, digest, length=len(pin))
        site.record_sentence(by, f"gave {{}} a new {NAMES[kind]}", person, shuts_out=bool(had))
    return pin


def give_numbered_card(site: Site, by: Actor, person: str, typed: str) -> str:
    try:
        number = card_number(typed)
    except FacevoteError as error:
        raise Refused(_sentence(error), "number") from None
    digest = key_digest("card", number, site.db.fact("salt"))
    return _give_card(site, by, person, digest, card_ending(number))


class Shown(NamedTuple):
    door: str
    at: float
    card: ShownCard


def shown_cards(site: Site) -> list[Shown]:
    """Those that nobody has, and that a door has just read."""
    found = []
    for id, name in site.db.all("SELECT id, name FROM doors WHERE state = 'paired'"):
        line = site.presence.connections[id]
        if line.live and (card := line.live.shown_card):
            found.append(Shown(name, card.time - line.skew, card))
    recent = (each for each in found if abs(site.clock.stamp() - each.at) < OFFERED_FOR)
    return [each for each in recent if not _holder(site, each.card.digest)]


def give_shown_card(site: Site, by: Actor, person: str, digest: str) -> str:
    if not (card := next((x.card for x in shown_cards(site) if x.card.digest == digest), None)):
        raise NotFound("That was too long ago. Show the card at the door again.")
    return _give_card(site, by, person, card.digest, card.ending)


def _give_card(site: Site, by: Actor, person: str, digest: str, ending: str) -> str:
    with site.db.write():
        site.row("people", person)
        if holder := _holder(site, digest):
            raise Conflict(f"{holder} has that card.", "number")
        if sum(row["kind"] == "card" for row in of(site, person)) >= MAX_CARDS_EACH:
            raise Conflict(f"One person can have at most {MAX_CARDS_EACH} cards.")
        site.record_sentence(by, "gave {} a card", person, detail=f"it ends in {ending}")
        return _store(site, person, "card", digest, ending=ending)


def take_away(site: Site, by: Actor, id: str) -> str:
    """Whose it was. A duress PIN goes with the usual one."""
    with site.db.write():
        key = site.row("keys", id)
        site.db.run("DELETE FROM keys WHERE id = ?", id)
        if key["kind"] == "pin":
            site.db.run("DELETE FROM keys WHERE person = ? AND kind = 'duress'", key["person"])
        site.record_sentence(
            by, f"took a {NAMES[key['kind']]} from {{}}", key["person"], shuts_out=True
        )
    return key["person"]


def adopt_keys(site: Site, by: Actor, salt: bytes, holders: list[OwnHolder]) -> str:
    """A door's own. Its digests are good only with its salt, which a new site can take on."""
    db = site.db
    with db.write():
        if db.fact("salt") == salt:
            return "Its PINs and cards were brought in before."
        if db.one("SELECT 1 FROM keys UNION ALL SELECT 1 FROM passes"):
            return "Its PINs and cards cannot join the site's: give them out again in the console."
        db.set_fact("salt", salt)
        for each in holders:
            if person := db.value("SELECT id FROM people WHERE key = ?", name_key(each.name)):
                for kind, length in each.lengths.items():
                    _store(site, person, kind, getattr(each, kind), length=length)
                for digest, ending in each.cards.items():
                    _store(site, person, "card", digest, ending=ending)
        site.record_sentence(by, "imported a door's PINs and cards")
    return "Its PINs and cards go on working."


def daily_chance(site: Site) -> float:
    return chance_in_a_day(site.db.column("SELECT length FROM keys WHERE length NOT NULL"))


def _store(site: Site, person: str, kind: str, digest: str, **more: str | int) -> str:
    columns = {"person": person, "kind": kind, "digest": digest, "created": site.clock.stamp()}
    site.db.insert("keys", id=(id := new_id()), **columns, **more)
    return id


def _holder(site: Site, digest: str) -> str | None:
    query = "SELECT name FROM keys JOIN people ON people.id = person WHERE digest = ?"
    return site.db.value(query, digest)


def _sentence(error: Exception) -> str:
    return f"{str(error)[0].upper()}{str(error)[1:]}."
