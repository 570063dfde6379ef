"""People, and who has been erased."""

from sqlalchemy import Boolean, Column, Float, Table, Text

from facevote_console.db.tables.site import metadata

PEOPLE = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("key", Text),
    Column("search_key", Text),  # only where it differs from `key`
    Column("revoked", Boolean),
    Column("starts", Text),  # as it was typed, like `ends`; read in the site's time zone
    Column("ends", Text),
    Column("consent", Text),
    Column("consented", Float),
    Column("declined", Boolean),
    Column("created", Float),
    Column("former", Text),  # the hash of the name that a door knew them by before it had a console
    Column("held", Boolean),  # revoked by a restore, for an owner to look at
)

ERASED = Table(
    "erased",
    metadata,
    Column("id", Text, primary_key=True),
    Column("former", Text),
)
