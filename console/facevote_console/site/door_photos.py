"""Ending allowances to enrol at a door, and deleting the photos that wait, when their ground goes.

Every write that changes the site ends with `drop_groundless`, as it does for what doors learn.
"""

from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, delete, exists, select

from facevote_console.db.tables.door_photos import DOOR_PHOTOS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.learning import DOOR_ENROLMENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.dropping import NO_CONSENT, has_lost_its_key

if TYPE_CHECKING:
    from facevote_console.site.core import Site

IS_APPROVED = exists().where(PHOTOS.c.id == DOOR_PHOTOS.c.photo, ~PHOTOS.c.is_pending)
HAS_A_PHOTO = exists().where(PHOTOS.c.person == DOOR_ENROLMENTS.c.person, ~PHOTOS.c.is_pending)
IS_REVOKED = exists().where(PEOPLE.c.id == DOOR_ENROLMENTS.c.person, PEOPLE.c.revoked)


def drop_groundless(site: "Site") -> None:
    db = site.db
    if db.has(DOOR_ENROLMENTS):
        db.execute(delete(DOOR_ENROLMENTS).where(HAS_A_PHOTO | IS_REVOKED))
    if db.has(DOOR_PHOTOS):
        db.execute(delete(DOOR_PHOTOS).where(IS_APPROVED))  # it is now a photo like any other
        delete_waiting(site, has_lost_its_key(DOOR_PHOTOS))
    # One that a restore has put back is known as a door's only by not having come through a link.
    _delete_pending(site, PHOTOS.c.person.in_(NO_CONSENT), ~PHOTOS.c.is_self_sent)


def delete_waiting(site: "Site", condition: ColumnElement[bool]) -> None:
    _delete_pending(site, PHOTOS.c.id.in_(select(DOOR_PHOTOS.c.photo).where(condition)))


def _delete_pending(site: "Site", *conditions: ColumnElement[bool]) -> None:
    if site.db.execute(delete(PHOTOS).where(*conditions, PHOTOS.c.is_pending)).rowcount:
        site.forget_deleted_soon()
