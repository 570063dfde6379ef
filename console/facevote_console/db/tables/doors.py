"""Doors."""

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, Table, Text

from facevote_console.db.tables.site import metadata

DOORS = Table(
    "doors",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("key", Text),
    Column("state", Text),  # waiting, then paired, then unpaired
    Column("code", Text),
    Column("code_expires", Float),
    Column("secret", LargeBinary),
    Column("bearer", Text),
    Column("locked_down", Boolean),
    Column("zone", Text),
    Column("model", Text),
    Column("modes", Text),
    Column("infrared_with_pin", Boolean),
    Column("seen", Float),
    Column("version", Text),
    Column("has_revision", Text),
    Column("has_model", Text),
    Column("has_number", Integer),  # the last change that it is known to have
    Column("must_reconcile", Boolean),
    Column("infrared_face", Boolean),
)
