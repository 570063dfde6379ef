"""The site's people."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import UNSET, Struct, UnsetType
from sqlalchemy import (
    ColumnElement,
    bindparam,
    delete,
    exists,
    false,
    func,
    insert,
    literal_column,
    select,
    true,
)

from facevote_access.moments import parse_moment
from facevote_console.auth.links import make_link
from facevote_console.changes import people as kinds
from facevote_console.db.database import Row
from facevote_console.db.tables.access import GROUPS, MEMBERSHIPS
from facevote_console.db.tables.auth import LINKS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.people import KEYS, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import NotFound, Refused
from facevote_console.site import repeats
from facevote_console.site.checks import check_count, checked_period, free_name, namesakes
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.repeats import Limit
from facevote_console.site.since import refuse_if_changed
from facevote_models.names import name_key, search_key, suggestion, tidy
from facevote_models.schema import MAX_PEOPLE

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


class PersonChange(Struct, forbid_unknown_fields=True):
    name: str | UnsetType = UNSET
    revoked: bool | UnsetType = UNSET
    starts: str | UnsetType | None = UNSET
    ends: str | UnsetType | None = UNSET
    groups: list[int] | UnsetType = UNSET


THEIR_PHOTO, THEIR_KEY = PHOTOS.c.person == PEOPLE.c.id, KEYS.c.person == PEOPLE.c.id
IS_APPROVED = PHOTOS.c.is_pending == false()
THEIR_GROUPS = select(func.json_group_array(MEMBERSHIPS.c.grp)).where(
    MEMBERSHIPS.c.person == PEOPLE.c.id
)
EVERYONE = select(
    *PEOPLE.c["id", "name", "revoked", "starts", "ends", "consent"],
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
}


def _has_passed(ends: str | None, zone: ZoneInfo, now: datetime) -> bool:
    return ends is not None and parse_moment(ends, zone, is_end=True) <= now


def _person(row: Row, zone: ZoneInfo, now: datetime) -> Person:
    fields: dict[str, Any] = {**row, "groups": json.loads(row["groups"])}
    return Person(**fields, has_ended=_has_passed(row["ends"], zone, now))


def get(site: Site, id: str) -> Person:
    row = site.db.first(BY_ID, {"id": id})
    if row is None:
        raise NotFound("There is no such person, or not any more.")
    return _person(row, site.zone, site.clock.now())


def stored(site: Site, id: str) -> Row:
    """Return their row, which also says when they consented and whether a restore held them."""
    return site.row(PEOPLE, id)


def count(site: Site) -> int:
    return site.db.count(PEOPLE)


def search(
    site: Site, text: str = "", only: str = "", group: int = 0, limit: int = 50, offset: int = 0
) -> tuple[list[Person], int]:
    """Return a page of them by name, and how many there are. Accents make no difference."""
    zone, now = site.zone, site.clock.now()
    conditions = [FILTERS.get(only, true())]
    conditions += [func.instr(FOUND_BY, word) > 0 for word in search_key(text).split()[:10]]
    if group:
        members = select(MEMBERSHIPS.c.person).where(MEMBERSHIPS.c.grp == group)
        conditions.append(PEOPLE.c.id.in_(members))
    with site.db.read():
        if only == "ended":
            ends = site.db.scalars(select(PEOPLE.c.ends).distinct())
            conditions.append(PEOPLE.c.ends.in_([x for x in ends if _has_passed(x, zone, now)]))
        query = EVERYONE.where(*conditions).order_by(PEOPLE.c.key).limit(limit).offset(offset)
        found = [_person(row, zone, now) for row in site.db.rows(query)]
        return found, site.db.count(PEOPLE, *conditions)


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


def add(
    site: Site,
    by: Actor,
    name: str,
    consent: str | None,
    groups: Collection[int] = (USUAL_GROUP,),
    starts: str | None = None,
    ends: str | None = None,
) -> str:
    """Add someone, and return their id. `consent` says how they agreed to photos, if they have."""
    id, now = new_id(), site.clock.stamp()
    with site.db.write():
        check_count(site, PEOPLE, MAX_PEOPLE, "people")
        names, period = _free_name(site, name, id), checked_period(site, starts, ends)
        consented = now if consent else None
        site.db.insert(
            PEOPLE, id=id, consent=consent, consented=consented, created=now, **names, **period
        )
        joined = _join(site, id, groups)
        site.record(by, kinds.PERSON_ADDED, person=id, after=joined | period)
    return id


def confirmed_by(actor: Actor) -> str:
    return f"confirmed by {actor.name}"


def record_consent(site: Site, by: Actor, id: str, how: str) -> None:
    with site.db.write():
        if not site.row(PEOPLE, id)["consent"]:
            site.db.update(PEOPLE, id, consent=how, consented=site.clock.stamp(), declined=False)
            site.record(by, kinds.CONSENT_RECORDED, person=id, after={"consent": how})


def change(site: Site, by: Actor, id: str, wanted: PersonChange, consent: str = "") -> None:
    """Change the fields that are set, all or none. `consent` says how they have just given it."""
    with site.db.write():
        old = get(site, id)
        if wanted.revoked is not UNSET and wanted.revoked != old.revoked:
            _set_revoked(site, by, id, wanted.revoked)
        elif wanted.revoked is True:
            repeats.note(site, Limit("revoked", id))
        if wanted.name is not UNSET and wanted.name != old.name:
            _rename(site, by, old, wanted.name)
        if wanted.starts is not UNSET or wanted.ends is not UNSET:
            _set_dates(site, by, old, wanted)
        if wanted.groups is not UNSET and set(wanted.groups) != set(old.groups):
            _set_groups(site, by, old, wanted.groups)
        if consent:
            record_consent(site, by, id, consent)


def let_back_in(site: Site, by: Actor, id: str, since: str) -> None:
    """End the revocation that a page showed, and no later one. `since` is that page's token."""
    with site.db.write():
        if get(site, id).revoked:
            sentence = "They have been revoked again since this page was opened."
            is_switch = CHANGES.c.kind.in_(
                [kinds.PERSON_REVOKED.name, kinds.PERSON_LET_BACK_IN.name]
            )
            is_theirs, limit = CHANGES.c.person == id, Limit("revoked", id)
            refuse_if_changed(site, since, sentence, is_theirs, is_switch, limit=limit)
            _set_revoked(site, by, id, False)


def _set_revoked(site: Site, by: Actor, id: str, is_revoked: bool) -> None:
    site.db.update(PEOPLE, id, revoked=is_revoked, held=False)
    if is_revoked:
        site.db.execute(delete(LINKS).where(LINKS.c.person == id))
    kind = kinds.PERSON_REVOKED if is_revoked else kinds.PERSON_LET_BACK_IN
    before, after = {"revoked": not is_revoked}, {"revoked": is_revoked}
    site.record(by, kind, person=id, before=before, after=after)


def _rename(site: Site, by: Actor, old: Person, name: str) -> None:
    names = _free_name(site, name, old.id)
    if names["name"] != old.name:
        site.db.update(PEOPLE, old.id, **names)
        site.record(
            by,
            kinds.PERSON_RENAMED,
            person=old.id,
            before={"name": old.name},
            after={"name": names["name"]},
            retrain=old.photos > 0,
        )


def _free_name(site: Site, name: str, id: str) -> dict[str, str | None]:
    names = free_name(site, PEOPLE, name, id)
    found_by = search_key(names["name"])
    return {**names, "search_key": None if found_by == names["key"] else found_by}


def _set_dates(site: Site, by: Actor, old: Person, wanted: PersonChange) -> None:
    before = {"starts": old.starts, "ends": old.ends}
    after = checked_period(
        site,
        old.starts if wanted.starts is UNSET else wanted.starts,
        old.ends if wanted.ends is UNSET else wanted.ends,
    )
    if after != before:
        site.db.update(PEOPLE, old.id, **after)
        site.record(by, kinds.PERSON_DATES_CHANGED, person=old.id, before=before, after=after)


def _set_groups(site: Site, by: Actor, old: Person, groups: Collection[int]) -> None:
    site.db.execute(delete(MEMBERSHIPS).where(MEMBERSHIPS.c.person == old.id))
    site.record(
        by,
        kinds.PERSON_GROUPS_CHANGED,
        person=old.id,
        before={"groups": old.groups},
        after=_join(site, old.id, groups),
        retrain=old.photos > 0,
    )


def _join(site: Site, id: str, groups: Collection[int]) -> dict[str, Any]:
    """Put someone in these groups, and return what a change stores of them."""
    rows = [site.row(GROUPS, group) for group in sorted(set(groups))]
    if any(row["owner"] not in (None, id) for row in rows):
        raise Refused("Those are another person's own hours.", "groups")
    if rows:
        site.db.execute(insert(MEMBERSHIPS), [{"person": id, "grp": row["id"]} for row in rows])
    names = [row["name"] or "their own hours" for row in rows]
    return {"groups": [row["id"] for row in rows], "group_names": names}


def invite(site: Site, by: Actor, id: str) -> str:
    """Return the secret of a new link with which they enrol themselves."""
    with site.db.write():
        site.row(PEOPLE, id)
        site.record(by, kinds.PERSON_INVITED, person=id)
        return make_link(site, "enrol", person=id, by=by)
