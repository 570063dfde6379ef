"""What each door has learnt of each person, or may learn."""

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    Integer,
    LargeBinary,
    Table,
    Text,
    exists,
    literal_column,
    select,
)

from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.site import metadata

SIGHTINGS = Table(
    "sightings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", Text),
    Column("door", Text),
    Column("kind", Text),  # a `facevote_models.learning.Kind`
    Column("stamp", Float),  # of the visit
    Column("day", Text),  # on which the console received it, if it knew the time
    Column("cells", LargeBinary),
    Column("score", Float),  # the door's
    Column("anchor_score", Float),  # None until it is judged
    Column("key", Text),  # the digest of the PIN or the card that vouched for it
    # "new" until it is judged, and then "pending" or "learnt". It is "retired" once the newest
    # model has left it out, for as long as the door may be running an older one.
    Column("state", Text),
    Column("is_trained", Boolean),  # a model may hold it
    Column("is_approved", Boolean),  # by a manager, so it rests on no other sighting
    Column("picture", LargeBinary),  # only while it waits
)

# The ids that doors have sent lately, so that one which was dropped or rejected does not come back.
TAKEN_SIGHTINGS = Table(
    "taken_sightings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("stamp", Float),  # of the visit
)

# What each door's newest model holds of each person, beyond their photos.
TAUGHT = Table(
    "taught",
    metadata,
    Column("person", Text, primary_key=True),
    Column("door", Text, primary_key=True),
    Column("sightings", Integer),
    Column("threshold", Float),  # None if their scores there give none above the site's
)

# The latest visits of each person at each door, which outlive their codes.
VISIT_SCORES = Table(
    "visit_scores",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sighting", Text),  # the id that it had
    Column("person", Text),
    Column("door", Text),
    Column("stamp", Float),
    Column("score", Float),
    Column("anchor_score", Float),
    Column("key", Text),
    Column("is_learnable", Boolean),  # only these count towards the person's threshold
    Column("is_falling", Boolean),  # only on the latest, if the scores up to it keep falling
)

_THEIR_PHOTOS = PHOTOS.c.person == VISIT_SCORES.c.person, ~PHOTOS.c.is_pending
# A new photo moves the anchor, so the scores from before it say nothing any more.
IS_SINCE_THEIR_PHOTOS = ~exists().where(*_THEIR_PHOTOS, PHOTOS.c.created > VISIT_SCORES.c.stamp)
# The ids of those whose scores keep falling. The partial index needs its column bare.
FALLING = select(VISIT_SCORES.c.person).where(literal_column("is_falling"), IS_SINCE_THEIR_PHOTOS)

# People with no photo, whom a manager has allowed to enrol at a door.
DOOR_ENROLMENTS = Table(
    "door_enrolments",
    metadata,
    Column("person", Text, primary_key=True),
    Column("ends", Float),
    Column("problem", Text),  # why the latest photo was not kept
)
