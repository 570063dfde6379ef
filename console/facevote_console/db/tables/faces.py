"""Photos, and what has been said and found about the faces in them."""

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, Table, Text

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
)
