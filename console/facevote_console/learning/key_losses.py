"""What would be dropped with each of someone's keys, so that their page can say so first."""

from typing import NamedTuple

from sqlalchemy import select

from facevote_console.db.database import Row
from facevote_console.db.tables.door_photos import DOOR_PHOTOS
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.people import keys
from facevote_console.site.core import Site
from facevote_console.site.dropping import IS_LEARNT_BY_DAYS, MAY_BE_IN_A_MODEL


class Loss(NamedTuple):
    drops_sightings: bool
    withholds_face: bool
    drops_photos: bool  # that wait, from enrolling at a door


def of(site: Site, person: str) -> dict[str, Loss]:
    """Return it by the key's id."""
    return {key["id"]: _loss(site, person, key) for key in keys.of(site, person)}


def _loss(site: Site, person: str, key: Row) -> Loss:
    db, digests = site.db, [x for x in (key["digest"], key["number_digest"]) if x]
    doors, withholds = set[str](), False
    for table, may_be_held in MAY_BE_IN_A_MODEL.items():
        vouched = table.c.person == person, table.c.key.in_(digests)
        doors.update(db.scalars(select(table.c.door).where(*vouched)))
        withholds |= db.has(table, *vouched, may_be_held)
    there = SIGHTINGS.c.person == person, SIGHTINGS.c.door.in_(doors)
    withholds |= db.has(SIGHTINGS, *there, IS_LEARNT_BY_DAYS)
    return Loss(bool(doors), withholds, db.has(DOOR_PHOTOS, DOOR_PHOTOS.c.key.in_(digests)))
