"""Dropping what doors have learnt, when what it rested on is gone.

Every write that changes the site ends with `drop_groundless`, so no way of taking a key, a consent
or a door away has to remember it. Its cost may grow with the people and their keys, as a revision's
does, but not with the sightings.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    Table,
    delete,
    exists,
    func,
    insert,
    literal_column,
    select,
    true,
    tuple_,
    update,
)

from facevote_console.db.bulk import among
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import DISOWNED_FACES
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.learning import DOOR_ENROLMENTS, SIGHTINGS, VISIT_SCORES
from facevote_console.db.tables.people import PEOPLE

if TYPE_CHECKING:
    from facevote_console.site.core import Site

Choice = Callable[[Table], ColumnElement[bool]]  # among sightings, and among scores

ROWID = literal_column("rowid", Integer)  # it gives the order in which rows were stored
IS_WILLING = PEOPLE.c.learns & PEOPLE.c.consent.is_not(None)
NO_CONSENT = select(PEOPLE.c.id).where(PEOPLE.c.consent.is_(None))
NOT_TO_LEARN = select(PEOPLE.c.id).where(~IS_WILLING)
UNPAIRED = select(DOORS.c.id).where(DOORS.c.state == "unpaired")
# A learnt sighting counts before it is marked as trained, since a training may be under way.
MAY_BE_IN_A_MODEL = {
    SIGHTINGS: SIGHTINGS.c.is_trained | (SIGHTINGS.c.state == "learnt"),
    VISIT_SCORES: VISIT_SCORES.c.is_learnable,
}
IS_LEARNT_BY_DAYS = (
    (SIGHTINGS.c.kind == "key") & (SIGHTINGS.c.state == "learnt") & ~SIGHTINGS.c.is_approved
)


def is_key_of(person: object, key: object) -> ColumnElement[bool]:
    """Return the test for a key that may vouch for this person. A duress PIN may not."""
    is_it = (KEYS.c.digest == key) | (KEYS.c.number_digest == key)
    return (KEYS.c.person == person) & (KEYS.c.kind != "duress") & is_it


def has_lost_its_key(table: Table) -> ColumnElement[bool]:
    is_theirs = exists().where(is_key_of(table.c.person, table.c.key)).correlate(table)
    return table.c.key.is_not(None) & ~is_theirs


def drop_groundless(site: "Site") -> None:
    db = site.db
    if db.has(DOOR_ENROLMENTS):
        db.execute(delete(DOOR_ENROLMENTS).where(DOOR_ENROLMENTS.c.person.in_(NO_CONSENT)))
    if not (db.has(SIGHTINGS) or db.has(VISIT_SCORES)):
        return
    # Unpairing took that door's model away, so the other doors need withhold nobody.
    _delete(site, lambda table: table.c.door.in_(UNPAIRED))
    preferences = site.preferences
    if not preferences.learns:
        drop_all(site)
    if not preferences.snapshots:
        drop_pictures(site, true())
    drop(site, lambda table: table.c.person.in_(NOT_TO_LEARN))
    _drop_with_their_keys(site)


def drop_all(site: "Site") -> None:
    drop(site, lambda table: true())


def drop_these(site: "Site", ids: Collection[str]) -> None:
    drop_measured_against(site, ids)
    drop(site, lambda table: table.c.get("sighting", table.c.id).in_(among(ids)))


def drop_measured_against(site: "Site", ids: Collection[str]) -> None:
    """Delete the scores that a door gave while its model may have held one of these sightings.

    Sightings that wait have such a score too. Those that are learnt stay, since each was judged
    against the person's own photos.
    """
    db, seen, scored = site.db, SIGHTINGS.c, VISIT_SCORES.c
    untrained = select(seen.id).where(seen.id.in_(among(ids)), ~seen.is_trained)
    were_held = {
        SIGHTINGS: (seen.id.in_(among(ids)), seen.is_trained),
        # A score outlives its sighting.
        VISIT_SCORES: (
            scored.sighting.in_(among(ids)),
            scored.is_learnable,
            scored.sighting.not_in(untrained),
        ),
    }
    affected = {
        SIGHTINGS: seen.state.in_(("new", "pending")) & seen.id.not_in(among(ids)),
        VISIT_SCORES: scored.sighting.not_in(among(ids)),
    }
    for source, conditions in were_held.items():
        query = select(*source.c["person", "door", "stamp"], ROWID.label("place"))
        for held in db.rows(query.where(*conditions)):
            for table, is_affected in affected.items():
                is_later = table.c.stamp > held["stamp"]
                if table is source:  # the clock may have been put back
                    is_later |= held["place"] < ROWID
                there = table.c.person == held["person"], table.c.door == held["door"]
                if db.execute(delete(table).where(*there, is_later, is_affected)).rowcount:
                    site.forget_deleted_soon()


def drop(site: "Site", choice: Choice) -> None:
    """Delete these sightings and scores, and withhold each face whose model may hold one."""
    people: set[str] = set()
    for table, may_be_held in MAY_BE_IN_A_MODEL.items():
        people.update(site.db.scalars(select(table.c.person).where(choice(table), may_be_held)))
    _delete(site, choice)
    if people:
        withhold_until_trained(site, people)


def drop_pictures(site: "Site", chosen: ColumnElement[bool]) -> None:
    """Delete the pictures of these sightings, which go on waiting without them."""
    has_one = SIGHTINGS.c.picture.is_not(None)
    if site.db.execute(update(SIGHTINGS).where(has_one, chosen).values(picture=None)).rowcount:
        site.forget_deleted_soon()


def withhold_until_trained(site: "Site", people: Collection[str]) -> None:
    rows = [{"person": person} for person in people]
    site.db.execute(insert(DISOWNED_FACES).prefix_with("OR REPLACE"), rows)
    site.advance(retrain=True)


def _drop_with_their_keys(site: "Site") -> None:
    """Drop what a lost key vouched for, and whatever that may have helped to confirm."""
    db, ids = site.db, set[str]()
    for table, id in ((SIGHTINGS, SIGHTINGS.c.id), (VISIT_SCORES, VISIT_SCORES.c.sighting)):
        if not (keys := db.scalars(_keys_in_doubt(table))):
            continue
        is_lost = table.c.key.in_(among(keys)) & has_lost_its_key(table)
        ids.update(db.scalars(select(id).where(is_lost)))
        places = select(table.c.person, table.c.door).where(is_lost)
        confirmed = select(SIGHTINGS.c.id).where(
            tuple_(SIGHTINGS.c.person, SIGHTINGS.c.door).in_(places.correlate(None)),
            IS_LEARNT_BY_DAYS,
        )
        ids.update(db.scalars(confirmed))
    if ids:
        drop_these(site, ids)


@cache
def _keys_in_doubt(table: Table) -> Select[Any]:
    """Select each key that vouched for several people, or for one who does not hold it.

    It steps through the index from each key to the next, and so skips that key's other rows.
    """
    first = select(func.min(table.c.key).label("key")).where(table.c.key.is_not(None))
    keys = first.cte(recursive=True)
    following = first.where(table.c.key > keys.c.key).scalar_subquery()
    keys = keys.union_all(select(following).where(keys.c.key.is_not(None)))
    lowest, highest = (
        select(end(table.c.person))
        .where(table.c.key == keys.c.key)
        .correlate(keys)
        .scalar_subquery()
        for end in (func.min, func.max)
    )
    is_held = exists().where(is_key_of(lowest, keys.c.key))
    return select(keys.c.key).where(keys.c.key.is_not(None), (lowest != highest) | ~is_held)


def _delete(site: "Site", choice: Choice) -> None:
    for table in (SIGHTINGS, VISIT_SCORES):
        if site.db.execute(delete(table).where(choice(table))).rowcount:
            site.forget_deleted_soon()
