"""Erasing people's faces, while they keep their place, their keys and their history."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, delete, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from facevote_console.db.bulk import among
from facevote_console.db.tables.backup import HELD_BACK
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import (
    ANSWERS,
    BARRED,
    FINDINGS,
    PHOTOS,
    RESEMBLANCES,
    SNAPSHOTS,
)
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.privacy import ERASED_FACES
from facevote_console.people import changing
from facevote_console.people.withheld_faces import withhold_faces
from facevote_console.site.core import Actor, Site

COUNT_ERASURE = (
    insert(ERASED_FACES)
    .values(times=1, was_withdrawn=False)
    .on_conflict_do_update(set_={"times": ERASED_FACES.c.times + 1})
)


def erase_faces(site: Site, by: Actor, ids: Collection[str]) -> None:
    """Erase these people's photos and snapshots, and have every door drop their codes.

    Call it in a write, record the reason there, and call `clean_up` after it.
    """
    if not ids:
        return
    db = site.db
    _keep_twins_out(site, by, ids)
    db.execute(delete(SNAPSHOTS).where(is_snapshot_of(ids)))
    db.execute(delete(PHOTOS).where(PHOTOS.c.person.in_(among(ids))))
    db.execute(delete(RESEMBLANCES).where(RESEMBLANCES.c.person.in_(among(ids))))
    db.execute(delete(FINDINGS).where(_is_finding_about(ids)))
    # A photo that a restore held back is kept in its row.
    db.execute(
        delete(HELD_BACK).where(HELD_BACK.c.kind == "photo", HELD_BACK.c.person.in_(among(ids)))
    )
    db.execute(COUNT_ERASURE, [{"person": id} for id in ids])
    withhold_faces(site, ids)
    retire_models(site)


def clean_up(site: Site) -> None:
    """Take what a write has erased off the disk: photos, their cache, the models, the journal."""
    discard_models(site)
    site.forget_deleted()


def is_snapshot_of(ids: Collection[str]) -> ColumnElement[bool]:
    """Return the condition for a snapshot that shows one of these people, or may."""
    visits = select(EVENTS.c.id).where(EVENTS.c.person.in_(among(ids)))
    resembling = select(EVENTS.c.id).where(EVENTS.c.nearest.in_(among(ids)))
    at_other_doors = select(RESEMBLANCES.c.event).where(
        RESEMBLANCES.c.person.in_(among(ids)), RESEMBLANCES.c.is_sure
    )
    answers = select(ANSWERS.c.id).where(ANSWERS.c.person.in_(among(ids)))
    return or_(
        SNAPSHOTS.c.event.in_(visits.union(resembling, at_other_doors)),
        SNAPSHOTS.c.answer.in_(answers),
    )


def retire_models(site: Site) -> None:
    """Give no door a model that holds faces. Each keeps its own until the next is made."""
    has_faces = DOORS.c.model.is_distinct_from(site.db.fact("empty model"))
    site.db.execute(update(DOORS).where(has_faces).values(model=None))


def discard_models(site: Site) -> None:
    """Delete the models that no door is to have."""
    wanted = {*site.db.scalars(select(DOORS.c.model)), site.db.fact("empty model")}
    for path in site.folder.models.glob("*.onnx"):
        if path.stem not in wanted:
            path.unlink(missing_ok=True)


def _is_finding_about(ids: Collection[str]) -> ColumnElement[bool]:
    return FINDINGS.c.person.in_(among(ids)) | FINDINGS.c.other.in_(among(ids))


def _keep_twins_out(site: Site, by: Actor, ids: Collection[str]) -> None:
    """Revoke whoever is refused for sharing a revoked person's face, if either face is to go.

    Without both faces no training could find that again, and their keys would start to work.
    It also makes a list's revocation of them one that no list can lift.
    """
    is_pair = FINDINGS.c.kind == "same person", _is_finding_about(ids)
    pairs = site.db.rows(select(FINDINGS.c.person, FINDINGS.c.other).where(*is_pair))
    twins = {id for pair in pairs for id in pair.values()}
    is_barred = PEOPLE.c.id.in_(among(twins)), PEOPLE.c.id.in_(BARRED)
    for id in site.db.scalars(select(PEOPLE.c.id).where(*is_barred)):
        changing.change(site, by, id, changing.PersonChange(revoked=True))
