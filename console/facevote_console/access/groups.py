"""Groups, which say who may use which doors and when."""

import json
from collections.abc import Collection
from typing import Any

from msgspec import Struct
from sqlalchemy import delete, func, insert, select

from facevote_console.changes import access as kinds
from facevote_console.db.database import Row
from facevote_console.db.tables.access import ADMISSIONS, GROUPS, MEMBERSHIPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict
from facevote_console.limits import MAX_GROUPS
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site.checks import check_count, checked_hours, checked_period, free_name
from facevote_console.site.core import Actor, Site


class Rule(Struct, forbid_unknown_fields=True, kw_only=True):
    name: str
    doors: list[str]
    hours: list[str]  # as in door.toml, such as "Mon-Fri 08:00-18:00" or "always"
    starts: str | None = None
    ends: str | None = None
    rests_on_holidays: bool = False


class Group(Rule, kw_only=True):
    id: int
    owner: str | None  # the person whose own hours these are
    members: int


ITS_DOORS = select(func.json_group_array(ADMISSIONS.c.door)).where(ADMISSIONS.c.grp == GROUPS.c.id)
EVERY_GROUP = (
    select(
        GROUPS,
        PEOPLE.c.name.label("whose"),
        ITS_DOORS.label("doors"),
        select(func.count()).where(MEMBERSHIPS.c.grp == GROUPS.c.id).label("members"),
    )
    .outerjoin(PEOPLE, PEOPLE.c.id == GROUPS.c.owner)
    .order_by(GROUPS.c.id != USUAL_GROUP, GROUPS.c.owner.is_not(None), GROUPS.c.key, PEOPLE.c.key)
)


def _group(row: Row) -> Group:
    return Group(
        id=row["id"],
        name=row["name"] or f"Own hours of {row['whose']}",
        owner=row["owner"],
        members=row["members"],
        doors=json.loads(row["doors"]),
        hours=json.loads(row["hours"]),
        starts=row["starts"],
        ends=row["ends"],
        rests_on_holidays=row["rests_on_holidays"],
    )


def get(site: Site, id: int) -> Group:
    with site.db.read():
        site.row(GROUPS, id)
        (row,) = site.db.rows(EVERY_GROUP.where(GROUPS.c.id == id))
    return _group(row)


def every(site: Site) -> list[Group]:
    return [_group(row) for row in site.db.rows(EVERY_GROUP)]


def of(site: Site, person: str) -> list[Group]:
    theirs = select(MEMBERSHIPS.c.grp).where(MEMBERSHIPS.c.person == person)
    return [_group(row) for row in site.db.rows(EVERY_GROUP.where(GROUPS.c.id.in_(theirs)))]


def combinations_with(site: Site, id: int) -> list[list[Group]]:
    """Return each set of two or more groups that one of this group's people is in."""
    its = MEMBERSHIPS.alias("its")
    query = (
        select(func.json_group_array(MEMBERSHIPS.c.grp))
        .where(MEMBERSHIPS.c.person.in_(select(its.c.person).where(its.c.grp == id)))
        .group_by(MEMBERSHIPS.c.person)
        .having(func.count() > 1)
        .distinct()
    )
    combinations = [json.loads(ids) for ids in site.db.scalars(query)]
    by_id = {group.id: group for group in every(site)} if combinations else {}
    return [[by_id[each] for each in ids] for ids in combinations]


def door_names(site: Site) -> dict[str, str]:
    """Return every door's name, by id."""
    return {row["id"]: row["name"] for row in site.db.rows(select(DOORS.c.id, DOORS.c.name))}


def add(site: Site, by: Actor, rule: Rule, owner: str | None = None) -> int:
    """Add a group, and return its id. With an `owner`, it is their own hours, and has no name."""
    with site.db.write():
        check_count(site, GROUPS, MAX_GROUPS, "groups")
        if owner:
            site.row(PEOPLE, owner)
        id = site.db.insert(GROUPS, hours="[]", owner=owner)
        if owner:
            site.db.insert(MEMBERSHIPS, person=owner, grp=id)
        else:
            site.db.update(GROUPS, id, **free_name(site, GROUPS, rule.name))
        _store(site, id, rule)
        kind = kinds.OWN_HOURS_ADDED if owner else kinds.GROUP_ADDED
        site.record(by, kind, person=owner, group=id, after=_fields(site, get(site, id)))
    return id


def change(site: Site, by: Actor, id: int, rule: Rule) -> None:
    """Replace a group's rule whole. A form goes through `editing.edit_group`."""
    with site.db.write():
        old = get(site, id)
        if not old.owner and rule.name != old.name:
            site.db.update(GROUPS, id, **free_name(site, GROUPS, rule.name, id))
        _store(site, id, rule)
        new = get(site, id)
        if new != old:
            site.record(
                by,
                kinds.OWN_HOURS_CHANGED if old.owner else kinds.GROUP_CHANGED,
                person=old.owner,
                group=id,
                before=_fields(site, old),
                after=_fields(site, new),
                retrain=old.members > 0 and set(new.doors) != set(old.doors),
            )


def remove(site: Site, by: Actor, id: int) -> Group:
    """Delete a group, and return it as it was."""
    with site.db.write():
        old = get(site, id)
        if id == USUAL_GROUP:
            raise Conflict("New people join this group, so it stays. You can take its doors away.")
        site.db.execute(delete(GROUPS).where(GROUPS.c.id == id))
        kind = kinds.OWN_HOURS_DELETED if old.owner else kinds.GROUP_DELETED
        before = _fields(site, old)
        site.record(by, kind, person=old.owner, group=id, before=before, retrain=old.members > 0)
    return old


def _store(site: Site, id: int, rule: Rule) -> None:
    checked_hours(rule.hours)
    site.db.update(
        GROUPS,
        id,
        hours=json.dumps(rule.hours),
        rests_on_holidays=rule.rests_on_holidays,
        **checked_period(site, rule.starts, rule.ends),
    )
    site.db.execute(delete(ADMISSIONS).where(ADMISSIONS.c.grp == id))
    if doors := usable_doors(site, rule.doors):
        site.db.execute(insert(ADMISSIONS), [{"door": door, "grp": id} for door in doors])


def usable_doors(site: Site, ids: Collection[str]) -> list[str]:
    """Return these ids, each once. Refuse a door that is gone or unpaired."""
    doors = [site.row(DOORS, id) for id in dict.fromkeys(ids)]
    for door in doors:
        if door["state"] == "unpaired":
            raise Conflict(f"{door['name']} is unpaired.", "doors")
    return [door["id"] for door in doors]


def _fields(site: Site, group: Group) -> dict[str, Any]:
    """Return what a change stores of a group."""
    names = door_names(site)
    return {
        "name": None if group.owner else group.name,
        "doors": group.doors,
        "door_names": sorted(names[id] for id in group.doors),
        "hours": group.hours,
        "starts": group.starts,
        "ends": group.ends,
        "rests_on_holidays": group.rests_on_holidays,
    }
