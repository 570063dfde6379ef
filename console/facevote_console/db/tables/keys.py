"""People's PINs and cards."""

from sqlalchemy import Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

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
