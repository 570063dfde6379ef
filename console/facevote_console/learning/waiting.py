"""The sightings that wait for a manager, and the answer to one."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import distinct, func, select

from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import NotFound
from facevote_console.learning import approving, grounds
from facevote_console.people import review, review_answers
from facevote_console.site.core import Actor, Site

IS_PENDING = SIGHTINGS.c.state == "pending"
# A revoked person's cannot be approved. They stay on their page, in case they are let back in.
IS_FOR_REVIEW = IS_PENDING & SIGHTINGS.c.person.not_in(select(PEOPLE.c.id).where(PEOPLE.c.revoked))
_OTHER = SIGHTINGS.alias("other_sighting")
VOUCHED_DAYS = select(func.count(distinct(_OTHER.c.day))).where(
    _OTHER.c.person == SIGHTINGS.c.person,
    _OTHER.c.door == SIGHTINGS.c.door,
    _OTHER.c.kind == "key",
    _OTHER.c.state.concat("") == "pending",  # so that SQLite takes the index of people
)
DESCRIBED = (
    select(
        *SIGHTINGS.c["id", "person", "kind", "stamp", "anchor_score"],
        PEOPLE.c.name,
        DOORS.c.id.label("door_id"),
        DOORS.c.name.label("door"),
        review.FIRST_PHOTO.limit(1).label("photo"),
        SIGHTINGS.c.picture.is_not(None).label("has_picture"),
        VOUCHED_DAYS.label("days"),
    )
    .join_from(SIGHTINGS, PEOPLE, PEOPLE.c.id == SIGHTINGS.c.person)
    .join(DOORS, DOORS.c.id == SIGHTINGS.c.door)
)
# Anyone can cause an offer, so no number of them may push a vouched one out of sight.
# The oldest come first, so that a new one seldom moves the card that is being answered.
IN_ORDER = SIGHTINGS.c.kind != "key", SIGHTINGS.c.stamp, SIGHTINGS.c.id


def count(site: Site) -> int:
    return site.db.count(SIGHTINGS, IS_FOR_REVIEW)


def listed(site: Site, limit: int, offset: int = 0) -> list[dict[str, Any]]:
    """Return a page of them. `days` counts those on which that person's key vouched for any."""
    ids = (
        select(SIGHTINGS.c.id).where(IS_FOR_REVIEW).order_by(*IN_ORDER).limit(limit).offset(offset)
    )
    chosen = SIGHTINGS.c.id.in_(site.db.scalars(ids))
    return _with_grounds(site, site.db.rows(DESCRIBED.where(chosen).order_by(*IN_ORDER)))


def of(site: Site, person: str) -> list[dict[str, Any]]:
    theirs = DESCRIBED.add_columns(SIGHTINGS.c.state).where(SIGHTINGS.c.person == person)
    rows = site.db.rows(theirs.order_by(*IN_ORDER))
    return _with_grounds(site, (row for row in rows if row["state"] == "pending"))


def _with_grounds(site: Site, rows: Iterable[Row]) -> list[dict[str, Any]]:
    return [{**x, "may_learn": grounds.may_learn(site, x["person"], x["door_id"])} for x in rows]


def picture(site: Site, id: str) -> bytes:
    jpeg = site.db.scalar(select(SIGHTINGS.c.picture).where(SIGHTINGS.c.id == id))
    if not jpeg:
        raise NotFound("That picture is no longer kept.")
    return jpeg


def answer(site: Site, by: Actor, id: str, is_approved: bool) -> bool:
    """Approve or reject one, and set aside any snapshot of its visit. Say whether it had one."""
    with site.db.write():
        snapshots = review.snapshots_of_sighting(site, id)
        if is_approved:
            approving.approve(site, by, id)
        else:
            approving.reject(site, by, id)
        if snapshots and is_approved:
            review_answers.note_approval(site, by, snapshots, person_of(site, id))
        elif snapshots:
            review_answers.dismiss(site, by, snapshots)
    return bool(snapshots)


def person_of(site: Site, id: str) -> str:
    return site.row(SIGHTINGS, id)["person"]


def is_waiting(site: Site, id: str) -> bool:
    return site.db.has(SIGHTINGS, SIGHTINGS.c.id == id, IS_PENDING)
