"""Erasing people: their rows, their files, and their names wherever a door wrote them as text."""

from collections.abc import Collection

import msgspec
import sqlalchemy
from msgspec.structs import replace
from sqlalchemy import insert, select, update

from facevote_console.changes.people import PERSON_ERASED, PERSON_RENAMED
from facevote_console.db.bulk import among
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.privacy import ERASED_FACES
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import own_rules
from facevote_console.errors import NotFound
from facevote_console.people import identities
from facevote_console.privacy import faces, receipts
from facevote_console.privacy.striking_out import strike_out
from facevote_console.site import repeats
from facevote_console.site.core import Actor, Site
from facevote_console.site.many_changes import Change, record_many
from facevote_console.site.repeats import Limit
from facevote_console.storage import imports


def erase(site: Site, by: Actor, id: str) -> str:
    """Erase someone, and return the receipt's number. Each door erases them when it next calls."""
    return erase_many(site, by, [id])


def erase_many(site: Site, by: Actor, ids: Collection[str]) -> str:
    """Erase these people in one write, and return the number of their one receipt.

    Those who are gone already are passed over, and the receipt does not count them.
    """
    with site.db.write():
        present = site.db.scalars(select(PEOPLE.c.id).where(PEOPLE.c.id.in_(among(ids))))
        if not present:
            raise NotFound("There is no such person, or not any more.")
        number = receipts.issue(site, by, "erasure", present)
        delete(site, by, *present)
    imports.end_all(site.folder, imports.Ending.ERASURE)
    faces.clean_up(site)
    return number


def delete(site: Site, by: Actor, *ids: str) -> None:
    """Do the database's part of an erasure, inside a write. Their other rows go by cascade."""
    db = site.db
    people = db.rows(select(PEOPLE).where(PEOPLE.c.id.in_(among(ids))))
    names = {*(person["name"] for person in people), *_earlier_names(site, ids)}
    db.execute(sqlalchemy.delete(SNAPSHOTS).where(faces.is_snapshot_of(ids)))
    db.execute(update(EVENTS).where(EVENTS.c.nearest.in_(among(ids))).values(score=None))
    _forget_doors_limits(site, set(ids))
    for id in ids:
        identities.remember_erased(site, id)
        site.forget_details(id)
        repeats.forget(site, Limit("revoked", id))
    record_many(site, by, [Change(PERSON_ERASED, id) for id in ids], retrain=True)
    db.execute(sqlalchemy.delete(PEOPLE).where(PEOPLE.c.id.in_(among(ids))))
    db.execute(sqlalchemy.delete(ERASED_FACES).where(ERASED_FACES.c.person.in_(among(ids))))
    strike_out(site, names)
    erased = [{"id": person["id"], "former": person["former"]} for person in people]
    db.execute(insert(ERASED).prefix_with("OR REPLACE"), erased)
    faces.retire_models(site)


def _forget_doors_limits(site: Site, ids: set[str]) -> None:
    """Take these people out of the limits that each door reported or inherited."""
    for door in site.db.rows(select(*DOORS.c["id", "own_rules", "inherited_rules"])):
        for column in ("own_rules", "inherited_rules"):
            rules = own_rules.stored(door[column])
            if not ids.isdisjoint(rules.people):
                others = {id: terms for id, terms in rules.people.items() if id not in ids}
                data = msgspec.msgpack.encode(replace(rules, people=others))
                site.db.update(DOORS, door["id"], **{column: data})


def _earlier_names(site: Site, ids: Collection[str]) -> list[str]:
    renames = select(CHANGES.c.before).where(
        CHANGES.c.person.in_(among(ids)), CHANGES.c.kind == PERSON_RENAMED.name
    )
    return [before["name"] for before in site.db.scalars(renames) if before]
