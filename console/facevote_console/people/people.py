"""Reading and searching the site's people, and their consent."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    and_,
    bindparam,
    exists,
    false,
    func,
    literal_column,
    or_,
    select,
    true,
)

from facevote_access.moments import parse_moment
from facevote_console.db.database import Row
from facevote_console.db.tables.access import MEMBERSHIPS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.learning import FALLING
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import NotFound, Refused
from facevote_console.people import consents
from facevote_console.site.checks import external_key, namesakes
from facevote_console.site.core import Actor, Site
from facevote_models.names import name_key, search_key, suggestion, tidy

USUAL_GROUP = 1  # that people join unless someone says otherwise
MOST_SUGGESTED = 500  # names that a page can carry


class Person(Struct):
    id: str
    name: str
    revoked: bool
    starts: str | None
    ends: str | None
    consent: str | None  # how it was given
    groups: list[int]
    photos: int
    pending: int  # photos that wait for approval
    has_pin: bool
    cards: int
    has_ended: bool  # `ends` has passed
    external_id: str | None  # in the site's own list of people
    email: str | None
    learns: bool  # false if they have declined to be learnt from their visits


THEIR_PHOTO, THEIR_KEY = PHOTOS.c.person == PEOPLE.c.id, KEYS.c.person == PEOPLE.c.id
IS_APPROVED = PHOTOS.c.is_pending == false()
THEIR_GROUPS = select(func.json_group_array(MEMBERSHIPS.c.grp)).where(
    MEMBERSHIPS.c.person == PEOPLE.c.id
)
EVERYONE = select(
    *PEOPLE.c["id", "name", "revoked", "starts", "ends", "consent", "external_id", "email"],
    PEOPLE.c.learns,
    THEIR_GROUPS.label("groups"),
    select(func.count()).where(THEIR_PHOTO, IS_APPROVED).label("photos"),
    select(func.count()).where(THEIR_PHOTO, PHOTOS.c.is_pending).label("pending"),
    exists().where(THEIR_KEY, KEYS.c.kind == "pin").label("has_pin"),
    select(func.count()).where(THEIR_KEY, KEYS.c.kind == "card").label("cards"),
)
BY_ID = EVERYONE.where(PEOPLE.c.id == bindparam("id"))
FOUND_BY = func.coalesce(PEOPLE.c.search_key, PEOPLE.c.key)
FILTERS: dict[str, ColumnElement[bool]] = {
    "revoked": PEOPLE.c.revoked,
    "active": ~PEOPLE.c.revoked,
    # The partial index is used only if the column stands bare.
    "pending": PEOPLE.c.id.in_(select(PHOTOS.c.person).where(literal_column("is_pending"))),
    "faceless": ~exists().where(THEIR_PHOTO, IS_APPROVED),
    "held": PEOPLE.c.held,
    "falling": PEOPLE.c.id.in_(FALLING) & ~PEOPLE.c.revoked,
}


def has_passed(ends: str | None, zone: ZoneInfo, now: datetime) -> bool:
    return ends is not None and parse_moment(ends, zone, is_end=True) <= now


def _person(row: Row, zone: ZoneInfo, now: datetime) -> Person:
    fields: dict[str, Any] = {**row, "groups": json.loads(row["groups"])}
    return Person(**fields, has_ended=has_passed(row["ends"], zone, now))


def get(site: Site, id: str) -> Person:
    row = site.db.first(BY_ID, {"id": id})
    if row is None:
        raise NotFound("There is no such person, or not any more.")
    return _person(row, site.zone, site.clock.now())


def with_ids(site: Site, ids: Collection[str]) -> list[Person]:
    """Return those of these people who are still here, by name."""
    zone, now = site.zone, site.clock.now()
    query = EVERYONE.where(PEOPLE.c.id.in_(ids)).order_by(PEOPLE.c.key)
    return [_person(row, zone, now) for row in site.db.rows(query)]


def stored(site: Site, id: str) -> Row:
    """Return their row, which also says when they consented and whether a restore held them."""
    return site.row(PEOPLE, id)


def count(site: Site) -> int:
    return site.db.count(PEOPLE)


def search(
    site: Site, text: str = "", only: str = "", group: int = 0, limit: int = 50, offset: int = 0
) -> tuple[list[Person], int]:
    """Return a page of them by name, and how many there are. Accents make no difference.

    `text` is parts of a name, a whole external id, or a part of an e-mail address with its @.
    """
    zone, now = site.zone, site.clock.now()
    conditions = [FILTERS.get(only, true())]
    if search_key(text):
        conditions.append(_is_found_by(text))
    if group:
        members = select(MEMBERSHIPS.c.person).where(MEMBERSHIPS.c.grp == group)
        conditions.append(PEOPLE.c.id.in_(members))
    with site.db.read():
        if only == "ended":
            ends = site.db.scalars(select(PEOPLE.c.ends).distinct())
            conditions.append(PEOPLE.c.ends.in_([x for x in ends if has_passed(x, zone, now)]))
        query = EVERYONE.where(*conditions).order_by(PEOPLE.c.key).limit(limit).offset(offset)
        found = [_person(row, zone, now) for row in site.db.rows(query)]
        return found, site.db.count(PEOPLE, *conditions)


def _is_found_by(text: str) -> ColumnElement[bool]:
    has_words = [func.instr(FOUND_BY, word) > 0 for word in search_key(text).split()[:10]]
    ways = [and_(*has_words), PEOPLE.c.external_key == external_key(text)]
    if "@" in text:
        ways.append(func.instr(func.lower(PEOPLE.c.email), func.lower(tidy(text))) > 0)
    return or_(*ways)


def some_names(site: Site) -> list[str]:
    """Return the names for a browser to suggest, or none if a page cannot carry them all."""
    query = select(PEOPLE.c.name).order_by(PEOPLE.c.key).limit(MOST_SUGGESTED + 1)
    names = site.db.scalars(query)
    return names if len(names) <= MOST_SUGGESTED else []


def find(site: Site, name: str) -> Row | None:
    """Return whoever has this name. Of two that look alike, only an exact spelling finds one."""
    alike = namesakes(site, PEOPLE, name)
    if len(alike) == 1:
        return alike[0]
    return next((row for row in alike if row["key"] == name_key(name)), None)


def named(site: Site, name: str) -> Row:
    """Return whoever has this name, or refuse with some names that are like it."""
    if row := find(site, name):
        return row
    key = search_key(name)
    if not key:
        raise Refused("Give a name.", "person")
    similar = site.db.scalars(
        select(PEOPLE.c.name).where(func.instr(FOUND_BY, key[:2]) > 0).limit(300)
    )
    hint = suggestion(key[:100], similar, 3)
    raise Refused(f"Nobody is called “{tidy(name)[:100]}”{hint}", "person")


def confirmed_by(actor: Actor) -> str:
    return f"confirmed by {actor.name}"


def confirmed_in_an_import(actor: Actor) -> str:
    return f"{confirmed_by(actor)}, in an import"


def record_consent(site: Site, by: Actor, id: str, how: str) -> None:
    consents.record(site, by, id, how)
