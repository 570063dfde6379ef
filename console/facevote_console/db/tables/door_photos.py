"""The photos that doors took of people who enrolled there, while they wait for approval."""

from sqlalchemy import Column, Table, Text

from facevote_console.db.tables.site import metadata

DOOR_PHOTOS = Table(
    "door_photos",
    metadata,
    Column("photo", Text, primary_key=True),
    Column("person", Text),
    Column("key", Text),  # the digest of the PIN or the card that was shown for it
)
