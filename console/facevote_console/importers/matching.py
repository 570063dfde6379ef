"""Matching the names in what is imported with the site's people and doors."""

from collections.abc import Collection, Sequence

from sqlalchemy import select

from facevote_access.redaction import name_hash
from facevote_console.changes.kind import Kind
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors
from facevote_console.importers.directory import Directory, everyone
from facevote_console.importers.photo_sets import PhotoSet
from facevote_console.importers.placing import match
from facevote_console.people import changing, people
from facevote_console.people.identities import Erased
from facevote_console.site.checks import clean_name, namesakes
from facevote_console.site.core import Actor, Site


def person_named(site: Site, by: Actor, name: str, known: str | None = None) -> str:
    """Return the id of someone whom a door knows by this name. They get the visits under it.

    `known` is their id, if they are here under another spelling. A new person joins no group.
    """
    name = clean_name(name)
    with site.db.write():
        # Someone who was renamed here must not come back with a newcomer's access.
        renamed = site.db.first(select(PEOPLE).where(PEOPLE.c.former == name_hash(name)))
        found = people.find(site, name) or renamed
        id = found["id"] if found else known or changing.add(site, by, name, None, [])
        remember_door_name(site, id, name)
    return id


def already_here(site: Site, names: Collection[str]) -> dict[str, str]:
    """Return the id of each of these who is surely someone here, however they are spelt."""
    sets = [PhotoSet(name, [], is_folder=True) for name in names]
    placed = match(sets, Directory(everyone(site)))
    return {x.photos.label: x.person.key for x in placed if x.person}


def add_unless_here(site: Site, by: Actor, name: str, groups: Sequence[int]) -> str:
    found = people.find(site, name)
    return found["id"] if found else changing.add(site, by, name, None, groups)


def remember_door_name(site: Site, id: str, name: str) -> None:
    """Note the name by which a door knows someone, unless it is another's or they have one."""
    former = name_hash(clean_name(name))
    is_taken = any(site.db.has(table, table.c.former == former) for table in (PEOPLE, ERASED))
    if not (is_taken or people.stored(site, id)["former"]):
        site.db.update(PEOPLE, id, former=former)


def was_erased(site: Site, erased: Erased, name: str) -> bool:
    """Say whether someone of this name was erased, and has not been added again."""
    return erased.may_be(name, None, None) and not people.find(site, name)


def imported_names(site: Site) -> list[str]:
    """Return the names of those who came from a folder or a door, spelt as they were there."""
    names = []
    for row in site.db.rows(
        select(*PEOPLE.c["name", "former"]).where(PEOPLE.c.former.is_not(None))
    ):
        joined = row["name"].replace(" ", "_")
        names.append(joined if name_hash(joined) == row["former"] else row["name"])
    return names


def find_door(site: Site, name: str) -> str | None:
    return next((door["id"] for door in namesakes(site, DOORS, name)), None)


def door_named(site: Site, by: Actor, name: str) -> str:
    """Return this door's id. It is added if it is new."""
    with site.db.write():
        return find_door(site, name) or doors.add(site, by, name)


def was_imported(site: Site, kind: Kind, door: str) -> bool:
    return site.db.has(CHANGES, CHANGES.c.door == door, CHANGES.c.kind == kind.name)
