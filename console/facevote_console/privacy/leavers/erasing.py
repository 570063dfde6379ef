"""Erasing leavers' faces: when they are due, or sooner at someone's word."""

import time
from collections.abc import Collection

from sqlalchemy import delete, func, select

from facevote.summary import first_of
from facevote_console.changes import backup, settings
from facevote_console.changes import faces as face_kinds
from facevote_console.changes.leavers import LEAVER_ERASED
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.leavers import KEPT_FACES, LEAVERS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict
from facevote_console.history.pruning import PAUSE
from facevote_console.people import kept_out
from facevote_console.privacy import faces
from facevote_console.privacy.leavers import listing, notice
from facevote_console.privacy.leavers.choices import chosen, refuse_if_kept_since
from facevote_console.site.core import CONSOLE, Actor, Site

AT_ONCE = 100  # people in one write, so that no revocation waits long
# After any of these, the last training no longer says who resembles whom.
NEW_FACES = [
    face_kinds.PHOTOS_ADDED,
    face_kinds.PHOTOS_APPROVED,
    face_kinds.VISITOR_NAMED,
    settings.SETTINGS_CHANGED,
    backup.BACKUP_RESTORED,
    backup.PERSON_ACCEPTED,
]


def erase_due(site: Site) -> None:
    """Bring the notice up to date, and erase the faces whose notice has run its time."""
    due = notice.update_all(site)
    if not (due and site.is_trained):
        return
    for start in range(0, len(due), AT_ONCE):
        with site.db.write():
            _erase(site, CONSOLE, _still_due(site, due[start : start + AT_ONCE]))
        time.sleep(PAUSE)
    _clean_up(site)


def erase_now(site: Site, by: Actor, ids: Collection[str], since: str | None = None) -> None:
    """Erase these leavers' faces, or none if any of them might then pass as a member."""
    with site.db.write():
        for leaver in _compared(site, ids, since):
            if leaver.resembles:
                members = first_of([each.name for each in leaver.resembles], 3)
                raise Conflict(
                    f"Without its code, the face of {leaver.name} might pass as {members}. "
                    "Nothing was erased."
                )
        _erase(site, by, set(ids))
    _clean_up(site)


def keep_out(site: Site, by: Actor, id: str, since: str | None = None) -> None:
    """Take a leaver's face from their name, and keep it as one that passes as nobody."""
    site.folder.check_room()
    with site.db.write():
        (leaver,) = _compared(site, [id], since)
        if not leaver.may_be_kept_out:
            raise Conflict(
                f"The face of {leaver.name} is a member's too, so it cannot be kept out."
            )
        kept_out.add_copy_of(site, by, id)
        _erase(site, by, [id])
    _clean_up(site)


def _still_due(site: Site, ids: list[str]) -> list[str]:
    if listing.pause(site) or _has_uncompared_faces(site):
        return []
    now, given = site.clock.stamp(), site.db.fact(listing.NOTICE_GIVEN)
    return [x.leaver.id for x in listing.timings(site, ids) if notice.has_run_out(x, now, given)]


def _compared(site: Site, ids: Collection[str], since: str | None) -> list[listing.Leaver]:
    """Return these leavers, if it is known whom they resemble."""
    leavers = chosen(site, ids)
    refuse_if_kept_since(site, ids, since)
    if _has_uncompared_faces(site):
        raise Conflict(
            "The newest photos have yet to be learned, so it is not known whom this face "
            "resembles. Try again once the training is done."
        )
    return leavers


def _has_uncompared_faces(site: Site) -> bool:
    is_later = CHANGES.c.number > (site.db.fact("trained") or 0)
    is_new_face = CHANGES.c.kind.in_([kind.name for kind in NEW_FACES])
    return not site.is_trained and site.db.has(CHANGES, is_later, is_new_face)


def _erase(site: Site, by: Actor, ids: Collection[str]) -> None:
    counting = select(PHOTOS.c.person, func.count().label("photos")).where(PHOTOS.c.person.in_(ids))
    for row in site.db.rows(counting.group_by(PHOTOS.c.person)):
        before, after = {"photos": row["photos"]}, {"photos": 0}
        site.record(by, LEAVER_ERASED, person=row["person"], before=before, after=after)
    faces.erase_faces(site, by, ids)
    for table in (LEAVERS, KEPT_FACES):
        site.db.execute(delete(table).where(table.c.person.in_(ids)))


def _clean_up(site: Site) -> None:
    faces.clean_up(site)
    notice.update_all(site)
