"""A manager's word on a sighting that waits."""

from sqlalchemy import select, update

from facevote_console.changes.sightings import SIGHTING_APPROVED, SIGHTING_REJECTED
from facevote_console.db.database import Row
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.errors import Conflict
from facevote_console.learning import grounds, scores
from facevote_console.site import dropping
from facevote_console.site.core import Actor, Site

NOT_WAITING = (
    "This sighting is not waiting for an answer. If it has been learnt, it stays so: "
    "“Forget what was learnt”, on their page, undoes that."
)


def approve(site: Site, by: Actor, id: str) -> None:
    """Have its door learn a sighting, in a training that starts at once."""
    with site.db.write():
        sighting = _pending(site, id)
        person, door = sighting["person"], sighting["door"]
        if not (grounds.site_learns(site) and grounds.may_learn(site, person, door)):
            raise Conflict("That door cannot learn this person now. Their page shows their access.")
        site.db.update(SIGHTINGS, id, is_approved=True)
        learn(site, sighting)
        site.record(by, SIGHTING_APPROVED, person=person, door=door, subject=id, retrain=True)


def reject(site: Site, by: Actor, id: str) -> None:
    """Delete a sighting and its score. One that has been learnt meanwhile is dropped too."""
    db, at = site.db, SIGHTINGS.c
    with db.write():
        sighting = site.row(SIGHTINGS, id)
        person, door, ids = sighting["person"], sighting["door"], [id]
        if sighting["kind"] == "grant" or sighting["state"] == "new":
            raise Conflict(NOT_WAITING)
        if sighting["kind"] == "key" and sighting["state"] != "pending":
            here = at.person == person, at.door == door
            ids += db.scalars(select(at.id).where(*here, dropping.IS_LEARNT_BY_DAYS))
        dropping.drop_these(site, ids)
        if sighting["kind"] == "key":  # the others may show that face too, so their days are void
            others = at.person == person, at.door == door, at.state.in_(("new", "pending"))
            db.execute(update(SIGHTINGS).where(*others, at.kind == "key").values(day=None))
        site.record(by, SIGHTING_REJECTED, person=person, door=door, subject=id)
    site.forget_deleted_soon()


def learn(site: Site, sighting: Row) -> None:
    """Let the next training use a judged sighting. Its picture goes, since it waits no longer."""
    site.db.update(SIGHTINGS, sighting["id"], state="learnt", picture=None)
    scores.note(site, sighting, is_learnable=True)
    if sighting["picture"]:
        site.forget_deleted_soon()


def _pending(site: Site, id: str) -> Row:
    sighting = site.row(SIGHTINGS, id)
    if sighting["state"] != "pending":
        raise Conflict(NOT_WAITING)
    return sighting
