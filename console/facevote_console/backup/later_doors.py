"""Keeping a replaced site's pairings, so that each door is still heard, and no former device is."""

from itertools import count

from sqlalchemy import Table, delete, insert, select

from facevote_console.backup import holding
from facevote_console.backup.items import Item
from facevote_console.db.database import Row
from facevote_console.db.tables.access import ADMISSIONS, GROUPS, MEMBERSHIPS
from facevote_console.db.tables.doors import DOORS, REPLACED_DEVICES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.limits import MAX_NAME
from facevote_console.site.core import Site
from facevote_models.names import name_key

OF_THE_DEVICE = (
    "state",
    "secret",
    "bearer",
    "seen",
    "version",
    "has_revision",
    "has_model",
    "abilities",
    "own_rules",
    "own_digest",
)


def carry_over(site: Site, later: Site) -> None:
    ours = {door["id"]: door for door in site.db.rows(select(DOORS))}
    new = []
    for door in later.db.rows(select(DOORS).where(DOORS.c.secret.is_not(None))):
        if door["id"] in ours:
            _take_device(site, ours[door["id"]], door)
        else:
            _add_door(site, door)
            new.append(door["id"])
    _admit_groups(site, later, new)
    for device in later.db.rows(select(REPLACED_DEVICES).order_by(REPLACED_DEVICES.c.id)):
        site.db.execute(
            delete(REPLACED_DEVICES).where(REPLACED_DEVICES.c.bearer == device["bearer"])
        )
        site.db.insert(REPLACED_DEVICES, **{**device, "id": None})
    if site.db.fact("first door") is None:
        site.db.set_fact("first door", later.db.fact("first door"))


def _take_device(site: Site, ours: Row, theirs: Row) -> None:
    site.db.update(DOORS, ours["id"], **{column: theirs[column] for column in OF_THE_DEVICE})
    item = Item("pairing", door=ours["id"])
    if theirs["state"] != ours["state"]:
        holding.note(site, item, ours["state"], theirs["state"])
    elif theirs["bearer"] != ours["bearer"] and theirs["state"] == "paired":
        holding.note(site, item, ours["state"], "replaced")


def _add_door(site: Site, door: Row) -> None:
    columns = {**door, **_free_name(site, DOORS, door["name"]), "model": None, "code": None}
    site.db.insert(DOORS, **columns)
    holding.note(site, Item("pairing", door=door["id"]), None, door["state"])


def _admit_groups(site: Site, later: Site, doors: list[str]) -> None:
    """Let these doors admit whom they did. A group that the backup lacks gets no other door."""
    people = set(site.db.scalars(select(PEOPLE.c.id)))
    for admission in later.db.rows(select(ADMISSIONS).where(ADMISSIONS.c.door.in_(doors))):
        if not site.db.has(GROUPS, GROUPS.c.id == admission["grp"]):
            group = later.row(GROUPS, admission["grp"])
            if group["owner"] and group["owner"] not in people:
                continue
            _add_group(site, later, group, people)
        site.db.insert(ADMISSIONS, **admission)


def _add_group(site: Site, later: Site, group: Row, people: set[str]) -> None:
    names = {} if group["owner"] else _free_name(site, GROUPS, group["name"])
    site.db.insert(GROUPS, **{**group, **names})
    members = later.db.rows(select(MEMBERSHIPS).where(MEMBERSHIPS.c.grp == group["id"]))
    if rows := [dict(row) for row in members if row["person"] in people]:
        site.db.execute(insert(MEMBERSHIPS), rows)


def _free_name(site: Site, table: Table, wanted: str) -> dict[str, str]:
    """Return the columns for this name, with a number if the backup gives it to something else."""
    name, numbers = wanted, count(2)
    while site.db.has(table, table.c.key == name_key(name)):
        ending = f" ({next(numbers)})"
        name = wanted[: MAX_NAME - len(ending)] + ending
    return {"name": name, "key": name_key(name)}
