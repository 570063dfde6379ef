"""The site's people."""

import json
from collections.abc import Collection
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from facevote_console.auth.links import make_link
from facevote_console.changes.people import PERSON_RENAMED
from facevote_console.db.database import Row
from facevote_console.errors import Refused
from facevote_console.site.checks import check_count, checked_period, free_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_models.names import name_key, suggestion, tidy
from facevote_models.schema import MAX_PEOPLE

USUAL_GROUP = 1  # that people join unless someone says otherwise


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


class PersonChange(Struct, forbid_unknown_fields=True):
    name: str | UnsetType = UNSET
    revoked: bool | UnsetType = UNSET
    starts: str | UnsetType | None = UNSET
    ends: str | UnsetType | None = UNSET
    groups: list[int] | UnsetType = UNSET


SELECT = """
    SELECT id, name, revoked, starts, ends, consent,
    (SELECT json_group_array(grp) FROM memberships WHERE person = people.id),
    (SELECT count(*) FROM photos WHERE person = people.id AND NOT is_pending),
    (SELECT count(*) FROM photos WHERE person = people.id AND is_pending = 1),
    EXISTS (SELECT 1 FROM keys WHERE person = people.id AND kind = 'pin'),
    (SELECT count(*) FROM keys WHERE person = people.id AND kind = 'card') FROM people
"""
FILTERS = {
    "revoked": "revoked",
    "active": "NOT revoked",
    "pending": "id IN (SELECT person FROM photos WHERE is_pending)",
    "faceless": "NOT EXISTS (SELECT 1 FROM photos WHERE person = people.id AND is_pending = 0)",
    "held": "held",
}


def _person(row: Any) -> Person:
    id, name, revoked, starts, ends, consent, groups, photos, pending, has_pin, cards = row
    facts = starts, ends, consent, json.loads(groups), photos, pending, bool(has_pin), cards
    return Person(id, name, bool(revoked), *facts)


def get(site: Site, id: str) -> Person:
    with site.db.read():
        return _person(site.db.all(f"{SELECT} WHERE id = ?", site.row("people", id)["id"])[0])


def search(
    site: Site, text: str = "", only: str = "", group: int = 0, limit: int = 50, offset: int = 0
) -> tuple[list[Person], int]:
    """A page of them by name, and how many there are."""
    words = name_key(text).split()[:10]
    tests = [FILTERS.get(only, "true"), *["instr(key, ?)"] * len(words)]
    tests += ["id IN (SELECT person FROM memberships WHERE grp = ?)"] * bool(group)
    where, values = f"WHERE {' AND '.join(tests)}", [*words, *[group] * bool(group)]
    rows = site.db.all(f"{SELECT} {where} ORDER BY key LIMIT ? OFFSET ?", *values, limit, offset)
    return [*map(_person, rows)], site.db.value(f"SELECT count(*) FROM people {where}", *values)


def some_names(site: Site) -> list[str]:
    """For a browser to suggest. With more than a page can carry, none."""
    names = site.db.column("SELECT name FROM people ORDER BY key LIMIT 501")
    return names if len(names) <= 500 else []


def named(site: Site, name: str) -> Row:
    if row := site.db.one("SELECT * FROM people WHERE key = ?", key := name_key(name)):
        return row
    similar = site.db.column("SELECT name FROM people WHERE instr(key, ?) LIMIT 300", key[:2])
    if not key:
        raise Refused("Give a name.", "person")
    raise Refused(
        f"Nobody is called “{tidy(name)[:100]}”{suggestion(key[:100], similar, 3)}", "person"
    )


def add(
    site: Site,
    by: Actor,
    name: str,
    consent: str | None,
    groups: Collection[int] = (USUAL_GROUP,),
    starts: str | None = None,
    ends: str | None = None,
) -> str:
    """Their id. `consent` says how it was given; until it is, no photo of them is taken."""
    with site.db.write():
        check_count(site, "people", MAX_PEOPLE, "people")
        site.db.insert(
            "people",
            id=(id := new_id()),
            consent=consent,
            consented=site.clock.stamp() if consent else None,
            created=site.clock.stamp(),
            **free_name(site, "people", name),
            **checked_period(site, starts, ends),
        )
        _set_groups(site, id, set(groups))
        site.record_sentence(by, "added {}", id)
    return id


def confirmed_by(actor: Actor) -> str:
    return f"confirmed by {actor.name}"


def record_consent(site: Site, by: Actor, id: str, how: str) -> None:
    with site.db.write():
        if not site.row("people", id)["consent"]:
            site.db.update("people", id, consent=how, consented=site.clock.stamp(), declined=False)
            site.record_sentence(by, "recorded the consent of {}", id)


def change(site: Site, by: Actor, id: str, wanted: PersonChange) -> None:
    with site.db.write():
        old = get(site, id)
        if wanted.revoked is not UNSET and wanted.revoked != old.revoked:
            site.db.update("people", id, revoked=wanted.revoked, held=False)
            what = "revoked {}" if wanted.revoked else "let {} back in"
            site.record_sentence(by, what, id, shuts_out=wanted.revoked)
            if wanted.revoked:
                site.db.run("DELETE FROM links WHERE person = ?", id)
        new = free_name(site, "people", old.name if wanted.name is UNSET else wanted.name, id)
        if new["name"] != old.name:
            site.db.update("people", id, **new)
            site.record(
                by,
                PERSON_RENAMED,
                person=id,
                before={"name": old.name},
                after={"name": new["name"]},
                retrain=old.photos > 0,
            )
        period = checked_period(
            site,
            old.starts if wanted.starts is UNSET else wanted.starts,
            old.ends if wanted.ends is UNSET else wanted.ends,
        )
        if period != {"starts": old.starts, "ends": old.ends}:
            site.db.update("people", id, **period)
            dates = f"from {period['starts'] or 'any time'} to {period['ends'] or 'no end'}"
            site.record_sentence(by, "changed the dates of {}", id, detail=dates, shuts_out=True)
        if wanted.groups is not UNSET and set(wanted.groups) != set(old.groups):
            names = _set_groups(site, id, set(wanted.groups))
            site.record_sentence(
                by,
                "changed the groups of {}",
                id,
                detail=f"now {', '.join(names) or 'none'}",
                retrain=old.photos > 0,
                shuts_out=bool(set(old.groups) - set(wanted.groups)),
            )


def _set_groups(site: Site, id: str, groups: set[int]) -> list[str]:
    rows = [site.row("groups", group) for group in sorted(groups)]
    if any(row["owner"] not in (None, id) for row in rows):
        raise Refused("Those are another person's own hours.", "groups")
    site.db.run("DELETE FROM memberships WHERE person = ?", id)
    for row in rows:
        site.db.insert("memberships", person=id, grp=row["id"])
    return [row["name"] or "their own hours" for row in rows]


def invite(site: Site, by: Actor, id: str) -> str:
    """The secret of the link with which they enrol themselves."""
    with site.db.write():
        site.record_sentence(by, "made an enrolment link for {}", site.row("people", id)["id"])
        return make_link(site, "enrol", person=id)
