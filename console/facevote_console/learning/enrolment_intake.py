"""Taking in the picture of someone who enrols at a door. It becomes a photo awaiting approval."""

import io
from contextlib import suppress

from sqlalchemy import update

from facevote_access.sightings import Sighting
from facevote_console.changes.door_enrolments import DOOR_PHOTO_TAKEN
from facevote_console.db.tables.door_photos import DOOR_PHOTOS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.learning import DOOR_ENROLMENTS, TAKEN_SIGHTINGS
from facevote_console.errors import Unavailable
from facevote_console.learning import enrolling, grounds
from facevote_console.learning.intake import JPEG_START
from facevote_console.people import resemblances
from facevote_console.people.uploads import Upload, judged
from facevote_console.site.core import Actor, Site


def take(site: Site, door: str, sighting: Sighting) -> None:
    """Keep the picture if it is allowed and good enough. The door need not send it again."""
    picture, person, db = sighting.picture or b"", sighting.person, site.db
    if not (picture.startswith(JPEG_START) and _is_wanted(site, door, sighting)):
        return
    upload = Upload("door.jpg", io.BytesIO(picture), is_aligned=True)
    with judged(site, [upload], person) as batch, db.write():
        if not _is_wanted(site, door, sighting):  # that may have changed while it was judged
            return
        db.insert(TAKEN_SIGHTINGS, id=sighting.id, stamp=site.clock.stamp())
        theirs = update(DOOR_ENROLMENTS).where(DOOR_ENROLMENTS.c.person == person)
        db.execute(theirs.values(problem=batch.outcomes[0].reason))
        if not batch.kept:
            return
        batch.keep(is_pending=True, person=person)
        db.insert(DOOR_PHOTOS, photo=batch.kept[0], person=person, key=sighting.key)
        by = Actor(site.row(DOORS, door)["name"])
        taken = min(sighting.time.timestamp(), site.clock.stamp())
        after = {"photos": batch.kept, "taken": taken}
        site.record(by, DOOR_PHOTO_TAKEN, person=person, door=door, after=after)
    with suppress(Unavailable):  # a job tries again, and until then their page says so
        resemblances.compare_pending_photos(site)


def _is_wanted(site: Site, door: str, sighting: Sighting) -> bool:
    person = sighting.person
    return (
        enrolling.allowance(site, person) is not None
        and sighting.key is not None
        and grounds.is_their_key(site, person, sighting.key)
        and grounds.has_access(site, person, door)
        and enrolling.count_waiting(site, person) < enrolling.MOST_WAITING
        and not site.db.has(TAKEN_SIGHTINGS, TAKEN_SIGHTINGS.c.id == sighting.id)
    )
