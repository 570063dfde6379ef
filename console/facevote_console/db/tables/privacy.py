"""What people agreed to, whose face has been erased, and the receipts of erasures."""

from sqlalchemy import JSON, Boolean, Column, Float, Integer, Table, Text, select

from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import metadata

# Thousands of people may agree to the same words, so each version is stored once.
CONSENT_WORDS = Table(
    "consent_words",
    metadata,
    Column("id", Text, primary_key=True),  # their digest
    Column("words", Text),
)

# Every consent that someone has given. `PEOPLE.c.consent` says whether the last is in force.
CONSENTS = Table(
    "consents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("person", Text),
    Column("stamp", Float),
    Column("how", Text),
    Column("words", Text),  # None if they were not recorded
    Column("had_declined", Boolean),  # until they gave it
    Column("withdrawn", Float),
)

# A restore compares `times` with a later site's or a door's, and so needs no clock. A row may be
# of someone whom the restored site does not have.
ERASED_FACES = Table(
    "erased_faces",
    metadata,
    Column("person", Text, primary_key=True),
    Column("times", Integer),
    Column("was_withdrawn", Boolean),  # one of those times, it was by their own wish
)

# The ids of those who withdrew their face, and have not agreed again.
WITHDRAWN = (
    select(ERASED_FACES.c.person)
    .join(PEOPLE, PEOPLE.c.id == ERASED_FACES.c.person)
    .where(ERASED_FACES.c.was_withdrawn, PEOPLE.c.declined)
)

RECEIPTS = Table(
    "receipts",
    metadata,
    Column("id", Text, primary_key=True),  # its number
    Column("kind", Text),  # erasure or withdrawal
    Column("stamp", Float),
    Column("actor", Text),
    Column("person", Text),  # who withdrew, until they are erased
    Column("erased", JSON),  # how many of each thing
    Column("backups", Integer),
    Column("former_devices", Integer),
    Column("kept_out", JSON),  # the ids of their faces that stayed, to be kept out
)

# The devices that were paired at the time of a receipt.
RECEIPT_DOORS = Table(
    "receipt_doors",
    metadata,
    Column("receipt", Text, primary_key=True),
    Column("door", Text, primary_key=True),
    Column("name", Text),
    Column("bearer", Text),  # another device cannot confirm in this one's place
    Column("confirmed", Float),
    Column("keeps_snapshots", Boolean),  # it was too old to erase those of a withdrawn face
)
