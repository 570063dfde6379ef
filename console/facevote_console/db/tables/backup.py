"""Backups and restores."""

from sqlalchemy import JSON, Column, Float, Integer, LargeBinary, Table, Text

from facevote_console.db.tables.site import metadata

BACKUPS = Table(
    "backups",
    metadata,
    Column("stamp", Float),
    Column("actor", Text),
)

# What a restore did not bring back as the backup had it. No row holds a person's or a guest's name.
HELD_BACK = Table(
    "held_back",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text),
    Column("person", Text),
    Column("door", Text),
    Column("grp", Integer),
    Column("subject", Text),  # anything else that it is about, such as a pass's id or a day
    Column("label", Text),  # what to call the subject
    Column("backup", JSON(none_as_null=True)),  # the value in the backup
    Column("kept", JSON(none_as_null=True)),  # the stricter value that took its place
    Column("number", Integer),  # the site's count of changes when it was held back
    Column("removed", LargeBinary),  # the rows and the file that were taken out, as MessagePack
)

# The site as it was restored, for any door that calls later. The next restore replaces it.
RESTORED_VALUES = Table(
    "restored_values",
    metadata,
    Column("kind", Text),
    Column("person", Text),
    Column("door", Text),
    Column("grp", Integer),
    Column("subject", Text),
    Column("value", JSON(none_as_null=True)),
)
