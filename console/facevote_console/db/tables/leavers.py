"""Whose access has ended, and whose face is kept all the same."""

from sqlalchemy import Column, Float, Table, Text

from facevote_console.db.tables.site import metadata

# People with a face and no access, as the console last found them.
LEAVERS = Table(
    "leavers",
    metadata,
    Column("person", Text, primary_key=True),
    Column("cause", Text),
    Column("ended", Float),
    Column("warned", Float),  # the fact "notice given", when Now began to give notice of them
)

KEPT_FACES = Table(
    "kept_faces",
    metadata,
    Column("person", Text, primary_key=True),
    Column("until", Text),  # the last day, in the site's time zone; None is until further notice
)

# Everyone who has ever been in a group with a door. Only they can leave by losing their groups.
ONCE_ADMITTED = Table("once_admitted", metadata, Column("person", Text, primary_key=True))
