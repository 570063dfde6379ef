"""People, their keys, and who has been erased."""

from sqlalchemy import Boolean, Column, Float, Integer, Table, Text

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

KEYS = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text),
    Column("kind", Text),  # pin, duress or card
    Column("person", Text),
    Column("length", Integer),  # of a PIN
    Column("ending", Text),  # a card's last digits
    Column("created", Float),
)

ERASED = Table(
    "erased",
    metadata,
    Column("id", Text, primary_key=True),
    Column("former", Text),
)
