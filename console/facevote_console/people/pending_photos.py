"""Photos that wait for a manager, from a door or a link. Any of them may show someone else."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import delete, select

from facevote_console.changes import faces as kinds
from facevote_console.changes.door_enrolments import DOOR_PHOTO_TAKEN
from facevote_console.db.bulk import among
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import PHOTOS, RESEMBLANCES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, Unavailable
from facevote_console.people import consents, photos, resemblances
from facevote_console.site.core import Actor, Site

UNCOMPARED = "This picture has not yet been compared with the newest faces here."
IF_ANOTHER = "If it shows someone else, approving can let that person in as them."
DELETED = "That picture is no longer waiting. It has been deleted."
STAYS_APPROVED = "That picture stays approved. To undo that, delete it from their photos."


class Declined(Struct):
    deleted: int
    approved: int  # meanwhile, so they stay
    has_ended_consent: bool


class PendingPhoto(Struct):
    id: str
    by_link: bool
    door: str | None  # None if it came by a link, or the history no longer says
    door_name: str | None
    time: datetime
    warnings: list[str]


def of(site: Site, person: str) -> list[PendingPhoto]:
    with site.db.read():
        site.row(PEOPLE, person)
        waiting = [photo for photo in photos.of(site, person) if photo["is_pending"]]
        takings = _takings(site, person) if waiting else {}
        return [_described(site, photo, takings.get(photo["id"])) for photo in waiting]


def approve(site: Site, by: Actor, id: str, warnings_shown: Collection[str] = ()) -> None:
    """Approve one photo, unless it has a warning that the manager has not seen."""
    resemblances.compare_pending_photos(site)
    with site.db.write():
        photo = waiting(site, id)
        photos.check_consent(site, photo["person"])
        warnings = _warnings(site, photo)
        if unseen := [x for x in warnings if x == UNCOMPARED or x not in warnings_shown]:
            raise Conflict(f"Nothing was approved. {' '.join(unseen)} Look at it again.")
        site.db.update(PHOTOS, id, is_pending=False)
        site.db.execute(delete(RESEMBLANCES).where(RESEMBLANCES.c.photo == id))
        person, after = photo["person"], {"photos": [id]}
        site.record(by, kinds.PHOTOS_APPROVED, person=person, after=after, retrain=True)
    with suppress(Unavailable):  # the rest must now say whether they look like this one
        resemblances.compare_pending_photos(site)


def decline(site: Site, by: Actor, *ids: str) -> Declined:
    """Delete those of one person's photos that still wait. It is refused if none does."""
    with site.db.write():
        found = site.db.rows(select(PHOTOS).where(PHOTOS.c.id.in_(among(ids))))
        declined = [photo for photo in found if photo["is_pending"]]
        if not declined:
            raise Conflict(STAYS_APPROVED if found else DELETED)
        (person,) = {photo["person"] for photo in declined}
        deleted = [photo["id"] for photo in declined]
        site.db.execute(delete(PHOTOS).where(PHOTOS.c.id.in_(deleted)))
        site.record(by, kinds.PHOTOS_DECLINED, person=person, before={"photos": deleted})
        has_ended_consent = False
        if any(photo["is_self_sent"] for photo in declined):
            consents.take_back_unproved(site, by, person)
            has_ended_consent = site.row(PEOPLE, person)["consent"] is None
    site.forget_deleted()
    return Declined(len(declined), len(found) - len(declined), has_ended_consent)


def are_anothers(site: Site, person: str, ids: Collection[str]) -> bool:
    """Say whether any of these photos is not this person's."""
    return site.db.has(PHOTOS, PHOTOS.c.id.in_(among(ids)), PHOTOS.c.person.is_not(person))


def waiting(site: Site, id: str) -> Row:
    photo = site.db.first(select(PHOTOS).where(PHOTOS.c.id == id))
    if photo is None:
        raise Conflict(DELETED)
    if not photo["is_pending"]:
        raise Conflict(STAYS_APPROVED)
    return photo


def _takings(site: Site, person: str) -> dict[str, Row]:
    """Return, by photo, the record of a door's taking it."""
    query = (
        select(CHANGES.c.door, CHANGES.c.after, DOORS.c.name)
        .join_from(CHANGES, DOORS, DOORS.c.id == CHANGES.c.door)
        .where(CHANGES.c.person == person, CHANGES.c.kind == DOOR_PHOTO_TAKEN.name)
    )
    return {id: row for row in site.db.rows(query) if row["after"] for id in row["after"]["photos"]}


def _described(site: Site, photo: Row, taking: Row | None) -> PendingPhoto:
    stamp = (taking["after"].get("taken") if taking else None) or photo["created"]
    return PendingPhoto(
        id=photo["id"],
        by_link=bool(photo["is_self_sent"]),
        door=taking["door"] if taking else None,
        door_name=taking["name"] if taking else None,
        time=datetime.fromtimestamp(int(stamp), UTC),
        warnings=_warnings(site, photo),
    )


def _warnings(site: Site, photo: Row) -> list[str]:
    person, is_its = photo["person"], RESEMBLANCES.c.photo == photo["id"]
    alike = {row["id"]: row for row in resemblances.people_like(site, is_its)}
    own = alike.pop(person, None)
    warnings = [_like_another(row) for row in alike.values()]
    is_kept_out = RESEMBLANCES.c.kept_out.is_not(None) & RESEMBLANCES.c.is_sure
    if site.db.has(RESEMBLANCES, is_its, is_kept_out):
        warnings.append("This picture looks like a face that you keep out.")
    if resemblances.has_uncompared_photos(site, PHOTOS.c.id == photo["id"]):
        warnings.append(UNCOMPARED)
    elif photos.first(site, person) and not (own and own["is_sure"]):
        how = "looks only somewhat like" if own else "does not look like"
        warnings.append(f"This picture {how} their approved photos. {IF_ANOTHER}")
    return warnings


def _like_another(other: Row) -> str:
    how = "looks like" if other["is_sure"] else "looks somewhat like"
    return f"This picture {how} {other['name']}. If you approve it, doors may refuse them both."
