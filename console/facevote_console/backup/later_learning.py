"""Keeping through a restore what doors have learnt, and which faces are withheld from them.

A backup holds no sighting, since any of them may have been forgotten after it was made.
"""

from collections import defaultdict

from sqlalchemy import delete, insert, select

from facevote_access.protocol import Revision
from facevote_console.backup import holding, later_changes
from facevote_console.backup.aspects import ASPECTS
from facevote_console.db.bulk import among
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.learning import SIGHTINGS, TAUGHT, VISIT_SCORES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.people.withheld_faces import withhold_faces
from facevote_console.privacy.faces import clean_up, retire_models
from facevote_console.site import dropping
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import read_bars

AT_ONCE = 500


def carry_over(site: Site, later: Site) -> None:
    """Take the replaced site's sightings, but for those whose ground the restored one lacks."""
    people = set(site.db.scalars(select(PEOPLE.c.id)))
    doors = site.db.scalars(select(DOORS.c.id))
    for table in (SIGHTINGS, VISIT_SCORES):
        is_known = table.c.person.in_(among(people)), table.c.door.in_(among(doors))
        for rows in later.db.execute(select(table).where(*is_known)).mappings().partitions(AT_ONCE):
            site.db.execute(insert(table), [dict(row) for row in rows])
    if not later_changes.follows_backup(site, later):
        dropping.drop_all(site)  # they may have been forgotten before the backup was made
    ours, theirs = _photos(site), _photos(later)
    with_other_photos = [id for id in people if ours[id] != theirs[id]]
    dropping.drop(site, lambda table: table.c.person.in_(among(with_other_photos)))
    bars = read_bars(later.db)
    if withheld := people & {id for door in doors for id in bars[door]}:
        dropping.withhold_until_trained(site, withheld)
    site.advance()


def leave_none(replaced: Site) -> None:
    """Delete a replaced site's sightings and scores, and the models that may hold them."""
    db = replaced.db
    if any(db.has(table) for table in (SIGHTINGS, VISIT_SCORES, TAUGHT)):
        with db.write():
            dropping.drop_all(replaced)
            db.execute(delete(TAUGHT))
            retire_models(replaced)
            replaced.advance(retrain=True)
    clean_up(replaced)


def hold_withheld_faces(site: Site, door: str, later: Revision) -> None:
    """Hold back the photos of those whose face a door remembers as withheld, inside a write.

    The door cannot say why it was, and the reason may be a wrong photo that the backup has.
    """
    remembered = {member.id for member in later.members if member.is_face_withheld}
    news = among(remembered - read_bars(site.db)[door])
    if people := set(site.db.scalars(select(PEOPLE.c.id).where(PEOPLE.c.id.in_(news)))):
        photos = ASPECTS["photo"].read(site)
        theirs = {item: False for item in photos if item.person in people}
        holding.hold_stricter(site, photos, theirs, edited=set())
        withhold_faces(site, people)


def _photos(site: Site) -> defaultdict[str, set[str]]:
    """Return the ids of each person's photos, against which their sightings were judged."""
    photos = defaultdict(set)
    for row in site.db.rows(select(PHOTOS.c.id, PHOTOS.c.person).where(~PHOTOS.c.is_pending)):
        photos[row["person"]].add(row["id"])
    return photos
