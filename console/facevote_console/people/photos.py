"""People's photos and clips: those that a manager adds, and those that people send themselves."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import bindparam, delete, select

from facevote_console.auth.guesses import count_guess
from facevote_console.auth.links import find_link, spend_link
from facevote_console.changes import faces as kinds
from facevote_console.db.database import Row
from facevote_console.db.tables.faces import PHOTOS, THUMBNAILS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, NotFound, Unavailable
from facevote_console.people import consents, gallery, learnt, resemblances
from facevote_console.people.consent_text import Words
from facevote_console.people.uploads import Outcome as Outcome
from facevote_console.people.uploads import Upload as Upload
from facevote_console.people.uploads import judged
from facevote_console.people.withheld_faces import withhold_face
from facevote_console.site.core import Actor, Site

TRIES_A_LINK = 10  # in a quarter of an hour
FIRST = select(PHOTOS.c.id).where(PHOTOS.c.person == bindparam("person"), ~PHOTOS.c.is_pending)
THUMBNAIL = select(THUMBNAILS.c.jpeg).where(THUMBNAILS.c.photo == bindparam("id"))


def of(site: Site, person: str) -> Sequence[Row]:
    return site.db.rows(gallery.PHOTOS_IN_ORDER.where(PHOTOS.c.person == person))


def first(site: Site, person: str) -> str | None:
    return site.db.scalar(FIRST, {"person": person})


def thumbnail(site: Site, id: str) -> bytes:
    jpeg = site.db.scalar(THUMBNAIL, {"id": id})
    if jpeg is None:
        raise NotFound("There is no such photo, or not any more.")
    return jpeg


def check_consent(site: Site, person: str) -> None:
    if not site.row(PEOPLE, person)["consent"]:
        consents.refuse_if_withdrawn(site, person)
        raise Conflict("Record their consent first.", "consent")


def add(site: Site, by: Actor, person: str, uploads: Sequence[Upload]) -> list[Outcome]:
    check_consent(site, person)
    with judged(site, uploads, person) as batch, site.db.write():
        if batch.kept:
            check_consent(site, person)  # it may have gone while the files were judged
            batch.keep(person=person)
            added = {"photos": batch.kept}
            site.record(by, kinds.PHOTOS_ADDED, person=person, after=added, retrain=True)
    return batch.outcomes


def remove(site: Site, by: Actor, id: str) -> Row:
    """Delete a photo, and return it. Unless it was pending, its person's face is withheld."""
    with site.db.write():
        photo = site.row(PHOTOS, id)
        person = photo["person"]
        if person is None:
            raise Conflict("That is a face that is kept out. Erase it under Review.")
        site.db.execute(delete(PHOTOS).where(PHOTOS.c.id == id))
        site.record(by, kinds.PHOTO_DELETED, person=person, subject=id, retrain=True)
        if not photo["is_pending"]:
            withhold_face(site, person)  # the photo may have shown someone else
        elif photo["is_self_sent"]:
            consents.take_back_unproved(site, by, person)
    site.forget_deleted()
    return photo


def enrol_oneself(
    site: Site,
    secret: str,
    uploads: Sequence[Upload],
    shown: Words | None = None,
    declines_learning: bool = False,
) -> list[Outcome]:
    """Take photos, and consent to the words `shown`. The link is spent once a photo is kept."""
    person, by = find_link(site, "enrol", secret)["person"], Actor("the holder of a link")
    count_guess(site, {f"enrol {person}": TRIES_A_LINK})
    with judged(site, uploads, person, will_wait=True) as batch, site.db.write():
        if batch.kept:
            spend_link(site, "enrol", secret)
            consents.record_by_link(site, by, person, shown)
            if declines_learning:  # anyone may hold a link, so it can never allow learning
                learnt.set_learns(site, by, person, False)
            batch.keep(is_pending=True, person=person, is_self_sent=True)
            site.record(by, kinds.PHOTOS_SENT, person=person, after={"photos": batch.kept})
    with suppress(Unavailable):  # a job tries again, and until then their page says so
        resemblances.compare_pending_photos(site)
    return batch.outcomes
