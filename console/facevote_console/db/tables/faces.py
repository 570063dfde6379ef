"""Photos, and what has been said and found about the faces in them."""

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, Table, Text, select, union

from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import metadata

PHOTOS = Table(
    "photos",
    metadata,
    Column("id", Text, primary_key=True),
    Column("file", Text),
    Column("person", Text),
    Column("kept_out", Text),
    Column("answer", Integer),
    Column("is_aligned", Boolean),
    Column("is_pending", Boolean),
    Column("faces", Integer),
    Column("created", Float),
    Column("is_self_sent", Boolean),  # it came through the person's own link
    Column("compared", Integer),  # the fact "faces", when its resemblances were found
    Column("is_stripped", Boolean),  # its file is known to hold no location
)

THUMBNAILS = Table(
    "thumbnails",
    metadata,
    Column("photo", Text, primary_key=True),
    Column("jpeg", LargeBinary),
)

ANSWERS = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text),
    Column("visits", Integer),
    Column("person", Text),
    Column("stamp", Float),
    Column("actor", Text),
)

KEPT_OUT = Table(
    "kept_out",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created", Float),
    Column("review", Float),
    Column("answer", Integer),
    Column("is_leavers", Boolean),  # it was made of a leaver's photos, which were then erased
    Column("person", Text),  # that leaver, until they are erased
)

FINDINGS = Table(
    "findings",
    metadata,
    Column("kind", Text),
    Column("person", Text),
    Column("other", Text),
)

SNAPSHOTS = Table(
    "snapshots",
    metadata,
    Column("event", Integer, primary_key=True),
    Column("stamp", Float),
    Column("is_doubtful", Boolean),
    Column("face", Integer),  # the first visit that showed the same face
    Column("answer", Integer),
    Column("ruled_out", Integer),
    Column("jpeg", LargeBinary),
    Column("descriptor", LargeBinary),
    Column("compared", Integer),  # the fact "faces", when its resemblances were found
    Column("kept_out", Text),  # the face that it shows, if that was kept out already
)

# A snapshot (`event`) or a pending `photo` looks like a `person`, or like a face that is kept out.
RESEMBLANCES = Table(
    "resemblances",
    metadata,
    Column("event", Integer),
    Column("photo", Text),
    Column("person", Text),
    Column("kept_out", Text),
    Column("score", Float),
    Column("is_sure", Boolean),
)

# Since the last training, a face that passed as this person has been taken away from them.
DISOWNED_FACES = Table(
    "disowned_faces",
    metadata,
    Column("person", Text, primary_key=True),
)

# A training has since succeeded, but this door has yet to confirm a model without the wrong face.
BARRED_AT_DOORS = Table(
    "barred_at_doors",
    metadata,
    Column("person", Text, primary_key=True),
    Column("door", Text, primary_key=True),
)

_REVOKED_TWIN = PEOPLE.alias("revoked_twin")
_IS_OF_A_REVOKED_TWIN = (FINDINGS.c.kind == "same person") & _REVOKED_TWIN.c.revoked

# The ids of those whom doors refuse though they are not revoked, as in `PEOPLE.c.id.in_(BARRED)`.
# A face that is revoked under one name does not get in under another.
BARRED = union(
    select(FINDINGS.c.person.label("id"))
    .join(_REVOKED_TWIN, _REVOKED_TWIN.c.id == FINDINGS.c.other)
    .where(_IS_OF_A_REVOKED_TWIN),
    select(FINDINGS.c.other)
    .join(_REVOKED_TWIN, _REVOKED_TWIN.c.id == FINDINGS.c.person)
    .where(_IS_OF_A_REVOKED_TWIN),
)

# The ids of those whose face is withheld from every door, since no model without it exists yet.
WITHHELD_EVERYWHERE = select(DISOWNED_FACES.c.person)
