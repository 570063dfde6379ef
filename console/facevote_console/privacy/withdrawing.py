"""Withdrawing someone's face at their wish, so that only a new consent by hand brings it back."""

from collections.abc import Collection

from sqlalchemy import update

from facevote_console.changes.privacy import FACE_WITHDRAWN
from facevote_console.db.bulk import among
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.privacy import ERASED_FACES
from facevote_console.people import consents
from facevote_console.privacy import faces, receipts
from facevote_console.site.core import Actor, Site
from facevote_console.storage import imports


def withdraw(site: Site, by: Actor, id: str) -> str:
    """Erase someone's face and end their consent, and return the receipt's number."""
    with site.db.write():
        site.row(PEOPLE, id)
        number = receipts.issue(site, by, "withdrawal", [id])
        withdraw_all(site, by, [id])
    imports.end_all(site.folder, imports.Ending.ERASURE)
    faces.clean_up(site)
    return number


def withdraw_all(site: Site, by: Actor, ids: Collection[str]) -> None:
    """Do the database's part, inside a write. Call `faces.clean_up` after it."""
    faces.erase_faces(site, by, ids)
    theirs = update(ERASED_FACES).where(ERASED_FACES.c.person.in_(among(ids)))
    site.db.execute(theirs.values(was_withdrawn=True))
    for id in ids:
        consents.end(site, id)
        site.record(by, FACE_WITHDRAWN, person=id)
