"""Accounts and their secrets. A secret that a browser or a program shows is kept as a hash."""

from sqlalchemy import Column, Float, Table, Text

from facevote_console.db.tables.site import metadata

ACCOUNTS = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("key", Text),
    Column("role", Text),
    Column("password", Text),
)

SESSIONS = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text),
    Column("account", Text),
    Column("browser", Text),
    Column("created", Float),
    Column("used", Float),
)

TOKENS = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text),
    Column("name", Text),
    Column("role", Text),
    Column("created", Float),
    Column("account", Text),  # its maker's, with which it ends; None if the terminal made it
)

LINKS = Table(
    "links",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("purpose", Text),
    Column("expires", Float),
    Column("account", Text),
    Column("person", Text),
    Column("maker", Text),  # the account that has seen its secret, with which it ends
)

GUESSES = Table(
    "guesses",
    metadata,
    Column("key", Text),
    Column("stamp", Float),
)
