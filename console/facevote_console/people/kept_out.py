"""Faces that are kept out: they join the models with no name, so they pass as nobody."""

from collections.abc import Collection, Sequence
from pathlib import Path

from sqlalchemy import delete, func, select

from facevote_console.changes import faces as kinds
from facevote_console.db.bulk import among
from facevote_console.db.database import Row
from facevote_console.db.tables.faces import KEPT_OUT, PHOTOS, SNAPSHOTS, THUMBNAILS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, NotFound
from facevote_console.limits import MAX_KEPT_OUT
from facevote_console.people.uploads import Batch, Outcome, Upload, judged
from facevote_console.site.checks import check_count
from facevote_console.site.core import Actor, Site, new_id

REVIEW_AFTER = 90 * 86400  # seconds


def listed(site: Site, limit: int, offset: int = 0) -> Sequence[Row]:
    """Return a page of them, each with a `photo` and its `returns`. The first due come first."""
    photo = select(PHOTOS.c.id).where(PHOTOS.c.kept_out == KEPT_OUT.c.id).limit(1)
    is_return = (SNAPSHOTS.c.kept_out == KEPT_OUT.c.id) & SNAPSHOTS.c.answer.is_(None)
    return site.db.rows(
        select(
            KEPT_OUT,
            photo.label("photo"),
            select(func.count()).where(is_return).label("returns"),
            select(func.max(SNAPSHOTS.c.stamp)).where(is_return).label("last_return"),
        )
        .order_by(KEPT_OUT.c.review)
        .limit(limit)
        .offset(offset)
    )


def count(site: Site) -> int:
    return site.db.count(KEPT_OUT)


def of_people(site: Site, people: Collection[str]) -> list[str]:
    """Return the ids of the faces that were made of these people's photos."""
    return site.db.scalars(select(KEPT_OUT.c.id).where(KEPT_OUT.c.person.in_(among(people))))


def still_kept(site: Site, ids: Collection[str]) -> list[str]:
    return site.db.scalars(select(KEPT_OUT.c.id).where(KEPT_OUT.c.id.in_(among(ids))))


def photos_of(site: Site, person: str) -> Sequence[Row]:
    return site.db.rows(select(PHOTOS).where(PHOTOS.c.kept_out.in_(of_people(site, [person]))))


def keep_photos_out(site: Site, by: Actor, uploads: Sequence[Upload]) -> list[Outcome]:
    """Keep out the one person whom these files show."""
    with judged(site, uploads, None) as batch, site.db.write():
        if batch.kept:
            add(site, by, batch)
    return batch.outcomes


def add(site: Site, by: Actor, batch: Batch, answer: int | None = None) -> None:
    """Store a batch as one face, inside a write. Undoing its `answer` deletes it."""
    id = _new_face(site, answer)
    batch.keep(kept_out=id)
    site.record(by, kinds.FACE_KEPT_OUT, subject=id, after={"photos": batch.kept}, retrain=True)


def add_copy_of(site: Site, by: Actor, person: str) -> None:
    """Keep out a copy of someone's approved photos, inside a write. No door learns whose."""
    photos = site.db.rows(select(PHOTOS).where(PHOTOS.c.person == person, ~PHOTOS.c.is_pending))
    if not photos:
        raise Conflict("They have no approved photo, so there is no face to keep out.")
    id = _new_face(site, leaver=person)
    copies = [_copy(site, photo, id) for photo in photos]
    site.record(by, kinds.FACE_KEPT_OUT, subject=id, after={"photos": copies}, retrain=True)


def _new_face(site: Site, answer: int | None = None, leaver: str | None = None) -> str:
    check_count(site, KEPT_OUT, MAX_KEPT_OUT, "faces that are kept out")
    id, now = new_id(), site.clock.stamp()
    origin = {"answer": answer, "person": leaver, "is_leavers": leaver is not None}
    site.db.insert(KEPT_OUT, id=id, created=now, review=now + REVIEW_AFTER, **origin)
    return id


def _copy(site: Site, photo: Row, face: str) -> str:
    """The copy has a new id, since the changes that added the photo name its person."""
    id, folder = new_id(), site.folder.photos
    file = id + Path(photo["file"]).suffix
    Upload(file, folder / photo["file"]).save(folder / file)
    nameless = {"person": None, "answer": None, "is_self_sent": False, "kept_out": face}
    site.db.insert(PHOTOS, **{**photo, **nameless, "id": id, "file": file})
    thumbnail = site.db.scalar(select(THUMBNAILS.c.jpeg).where(THUMBNAILS.c.photo == photo["id"]))
    site.db.insert(THUMBNAILS, photo=id, jpeg=thumbnail)
    return id


def renew(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        before = {"review": site.row(KEPT_OUT, id)["review"]}
        after = {"review": site.clock.stamp() + REVIEW_AFTER}
        site.db.update(KEPT_OUT, id, **after)
        site.record(by, kinds.KEPT_OUT_RENEWED, subject=id, before=before, after=after)


def erase(site: Site, by: Actor, id: str) -> None:
    erase_many(site, by, [id])


def erase_many(site: Site, by: Actor, ids: Collection[str]) -> None:
    with site.db.write():
        if not delete_faces(site, by, ids):
            raise NotFound("There is no such face, or not any more.")
    site.forget_deleted()


def delete_faces(site: Site, by: Actor, ids: Collection[str]) -> list[str]:
    """Erase those of these faces that are still there, inside a write, and return their ids."""
    present = still_kept(site, ids)
    for id in present:
        site.db.execute(delete(KEPT_OUT).where(KEPT_OUT.c.id == id))
        site.record(by, kinds.KEPT_OUT_ERASED, subject=id, retrain=True)
    return present


def erased_ids(site: Site) -> list[str]:
    is_erasure = CHANGES.c.kind == kinds.KEPT_OUT_ERASED.name
    return site.db.scalars(select(CHANGES.c.subject).where(is_erasure))
