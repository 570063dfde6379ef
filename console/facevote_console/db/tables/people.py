"""People, and who has been erased."""

from sqlalchemy import Boolean, Column, Float, Table, Text

from facevote_console.db.tables.site import metadata

LIST_COLUMNS = "list columns"  # the fact that has the meanings which were confirmed, by heading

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
    Column("external_id", Text),  # in the site's own list of people
    Column("external_key", Text),
    Column("email", Text),  # a family may share one
    Column("listed_name", Text),  # as a list last gave it, if any list has
    # The widest dates since they were added, or since a list gave any. Narrower ones are by hand.
    Column("given_starts", Text),
    Column("given_ends", Text),
    # Why a list revoked them: "marked" or "missing". No list lifts a revocation that has neither.
    Column("list_revocation", Text),
    Column("learns", Boolean),  # doors may learn their face from their visits
)

ERASED = Table(
    "erased",
    metadata,
    Column("id", Text, primary_key=True),
    Column("former", Text),
)

# Salted hashes by which a list's row is known to be someone who was erased.
ERASED_MARKS = Table(
    "erased_marks",
    metadata,
    Column("erased", Text, primary_key=True),  # the id that they had
    Column("kind", Text, primary_key=True),  # an `identities.MarkKind`
    Column("hash", Text, primary_key=True),
)

# The cards that a list gave someone, or that were taken from them by hand. No list gives one again.
KNOWN_CARDS = Table(
    "known_cards",
    metadata,
    Column("person", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
)
