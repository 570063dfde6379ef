"""Erasing someone: their rows, their files, and their name wherever a door wrote it as text."""

import msgspec
import sqlalchemy
from msgspec.structs import replace
from sqlalchemy import exists, func, insert, or_, select, update

from facevote_access.redaction import QUOTING, without
from facevote_console.changes.people import PERSON_ERASED, PERSON_RENAMED
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.backup import BACKUPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import ANSWERS, RESEMBLANCES, SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import own_rules
from facevote_console.site import repeats
from facevote_console.site.checks import namesakes
from facevote_console.site.core import Actor, Site
from facevote_console.site.repeats import Limit
from facevote_models.names import name_key, visible_key


def erase(site: Site, by: Actor, id: str) -> int:
    """Erase someone, and return how many backups may still hold them.

    Each door erases them when it next calls.
    """
    with site.db.write():
        backups = delete(site, by, id)
    discard_models(site)
    site.forget_deleted()
    return backups


def delete(site: Site, by: Actor, id: str) -> int:
    """Do the database's part of an erasure, inside a write. Their other rows go by cascade."""
    db, person = site.db, site.row(PEOPLE, id)
    for name in {person["name"], *_earlier_names(site, id)}:
        _strike_out(site, id, name)
    resembling = SNAPSHOTS.c.event.in_(select(EVENTS.c.id).where(EVENTS.c.nearest == id))
    answered = SNAPSHOTS.c.answer.in_(select(ANSWERS.c.id).where(ANSWERS.c.person == id))
    surely_theirs = RESEMBLANCES.c.person == id, RESEMBLANCES.c.is_sure
    at_other_doors = SNAPSHOTS.c.event.in_(select(RESEMBLANCES.c.event).where(*surely_theirs))
    db.execute(sqlalchemy.delete(SNAPSHOTS).where(or_(resembling, answered, at_other_doors)))
    db.execute(update(EVENTS).where(EVENTS.c.nearest == id).values(score=None))
    site.forget_details(id)
    repeats.forget(site, Limit("revoked", id))
    _forget_doors_limits(site, id)
    db.execute(sqlalchemy.delete(PEOPLE).where(PEOPLE.c.id == id))
    db.execute(insert(ERASED).prefix_with("OR REPLACE"), {"id": id, "former": person["former"]})
    # The models hold their codes. Each door keeps its own until the next is made.
    has_faces = DOORS.c.model.is_distinct_from(db.fact("empty model"))
    db.execute(update(DOORS).where(has_faces).values(model=None))
    site.record(by, PERSON_ERASED, person=id, retrain=True)
    return db.count(BACKUPS, BACKUPS.c.stamp >= person["created"])


def discard_models(site: Site) -> None:
    """Delete the models that no door is to have."""
    wanted = {*site.db.scalars(select(DOORS.c.model)), site.db.fact("empty model")}
    for path in site.folder.models.glob("*.onnx"):
        if path.stem not in wanted:
            path.unlink(missing_ok=True)


def _forget_doors_limits(site: Site, id: str) -> None:
    """Take someone out of the limits that each door reported or inherited."""
    for door in site.db.rows(select(*DOORS.c["id", "own_rules", "inherited_rules"])):
        for column in ("own_rules", "inherited_rules"):
            rules = own_rules.stored(door[column])
            if id in rules.people:
                others = {person: terms for person, terms in rules.people.items() if person != id}
                data = msgspec.msgpack.encode(replace(rules, people=others))
                site.db.update(DOORS, door["id"], **{column: data})


def _earlier_names(site: Site, id: str) -> list[str]:
    renames = select(CHANGES.c.before).where(
        CHANGES.c.person == id, CHANGES.c.kind == PERSON_RENAMED.name
    )
    return [before["name"] for before in site.db.scalars(renames) if before]


def _strike_out(site: Site, id: str, name: str) -> None:
    """Remove a name where a door wrote it as text: before it had a console, or in a fault."""
    others = {row["key"] for row in namesakes(site, PEOPLE, name) if row["id"] != id}
    if name_key(name) in others:  # someone else has taken it since
        return
    key = visible_key(name)

    def is_theirs(text: str | None) -> bool:
        return text is not None and visible_key(text) == key and name_key(text) not in others

    db = site.db
    db.sqlite.create_function("is_theirs", 1, is_theirs)
    theirs = (
        or_(EVENTS.c.name.is_not(None), EVENTS.c.nearest_name.is_not(None)),  # for the index
        or_(func.is_theirs(EVENTS.c.name), func.is_theirs(EVENTS.c.nearest_name)),
        ~exists().where(PASSES.c.id == EVENTS.c.other_id),  # a guest may have the same name
    )
    forgotten_ids = select(EVENTS.c.other_id).where(*theirs)
    db.execute(insert(ERASED).prefix_with("OR IGNORE").from_select(["id"], forgotten_ids))
    db.execute(sqlalchemy.delete(EVENTS).where(*theirs))
    may_quote = EVENTS.c.code.in_(QUOTING)
    for row in db.rows(select(EVENTS.c.event, EVENTS.c.reason).distinct().where(may_quote)):
        struck = without(name, row["event"], row["reason"])
        if struck != row["reason"]:
            alike = may_quote, EVENTS.c.event == row["event"], EVENTS.c.reason == row["reason"]
            db.execute(update(EVENTS).where(*alike).values(reason=struck))
