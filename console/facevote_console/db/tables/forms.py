"""The forms that were sent. Neither what one held nor what it showed can be read from here."""

from sqlalchemy import Column, Float, Table, Text

from facevote_console.db.tables.site import metadata

SENT_FORMS = Table(
    "sent_forms",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("stamp", Float),
)
