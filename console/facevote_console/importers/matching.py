"""Matching the names in what is imported with the site's people and doors."""

from collections.abc import Sequence

from sqlalchemy import select

from facevote_access.redaction import name_hash
from facevote_console.changes.kind import Kind
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors
from facevote_console.errors import Conflict
from facevote_console.people import changing, people
from facevote_console.site.checks import clean_name, namesakes
from facevote_console.site.core import Actor, Site


def person_named(site: Site, by: Actor, name: str, groups: Sequence[int]) -> str:
    """Return this person's id. A new one joins `groups`, and gets the visits under that name."""
    name = clean_name(name)
    former = name_hash(name)
    with site.db.write():
        if was_erased(site, name):
            raise Conflict("They were erased here. If they are back, add them by hand first.")
        # Someone who was renamed here must not come back with a newcomer's access.
        renamed = site.db.first(select(PEOPLE).where(PEOPLE.c.former == former))
        known = people.find(site, name) or renamed
        id = known["id"] if known else changing.add(site, by, name, None, groups)
        is_taken = renamed or site.db.has(ERASED, ERASED.c.former == former)
        if not is_taken and not (known and known["former"]):
            site.db.update(PEOPLE, id, former=former)
    return id


def was_erased(site: Site, name: str) -> bool:
    """Say whether someone of this name was imported and erased, and has not been added again."""
    return site.db.has(ERASED, ERASED.c.former == name_hash(name)) and not people.find(site, name)


def imported_names(site: Site) -> list[str]:
    return site.db.scalars(select(PEOPLE.c.name).where(PEOPLE.c.former.is_not(None)))


def find_door(site: Site, name: str) -> str | None:
    return next((door["id"] for door in namesakes(site, DOORS, name)), None)


def door_named(site: Site, by: Actor, name: str) -> str:
    """Return this door's id. It is added if it is new."""
    with site.db.write():
        return find_door(site, name) or doors.add(site, by, name)


def was_imported(site: Site, kind: Kind, door: str) -> bool:
    return site.db.has(CHANGES, CHANGES.c.door == door, CHANGES.c.kind == kind.name)
