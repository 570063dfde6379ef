"""Backups and restores."""

from sqlalchemy import Column, Float, Table, Text

from facevote_console.db.tables.site import metadata

BACKUPS = Table(
    "backups",
    metadata,
    Column("stamp", Float),
    Column("actor", Text),
)
