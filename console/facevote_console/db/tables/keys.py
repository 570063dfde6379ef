"""People's PINs and cards."""

from sqlalchemy import Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

KEYS = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text),  # of a PIN, or of the text that a reader gives for a card
    Column("kind", Text),  # pin, duress or card
    Column("person", Text),
    Column("length", Integer),  # of a PIN
    Column("created", Float),
    Column("number_digest", Text),  # of a card's number, if that is known
    Column("label", Text),  # tells a card from its holder's others
)
