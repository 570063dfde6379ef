"""Groups, holidays and guest passes."""

from sqlalchemy import Boolean, Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

GROUPS = Table(
    "groups",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text),
    Column("key", Text),
    Column("owner", Text),  # in place of a name: one person's own hours
    Column("hours", Text),
    Column("starts", Text),
    Column("ends", Text),
    Column("rests_on_holidays", Boolean),
)

MEMBERSHIPS = Table(
    "memberships",
    metadata,
    Column("person", Text, primary_key=True),
    Column("grp", Integer, primary_key=True),
)

ADMISSIONS = Table(
    "admissions",
    metadata,
    Column("door", Text, primary_key=True),
    Column("grp", Integer, primary_key=True),
)

HOLIDAYS = Table(
    "holidays",
    metadata,
    Column("day", Text, primary_key=True),
    Column("name", Text),
)

PASSES = Table(
    "passes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text),
    Column("name", Text),
    Column("starts", Float),
    Column("ends", Float),
    Column("doors", Text),
    Column("once", Boolean),
    Column("used", Boolean),
    Column("withdrawn", Boolean),
    Column("created", Float),
)
