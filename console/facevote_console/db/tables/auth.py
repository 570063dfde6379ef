"""Accounts and their secrets. A secret that a browser or a program shows is kept as a hash."""

from sqlalchemy import JSON, Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

ACCOUNTS = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("key", Text),
    Column("role", Text),
    Column("password", Text),
    Column("code_secret", Text),  # shared with an authenticator app, so it cannot be a hash
    Column("used_steps", JSON),  # the steps of time whose codes were used last
    Column("recovery_codes", JSON),  # the hashes of those that are left
    Column("codes_version", Integer),  # see auth/versions.py
    Column("wrong_codes", Integer),  # since the last right one
    Column("last_wrong_code", Float),
)
HAS_CODES = ACCOUNTS.c.code_secret.is_not(None)

SESSIONS = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text),
    Column("account", Text),
    Column("browser", Text),
    Column("created", Float),
    Column("used", Float),
    Column("offered_secret", Text),  # shown for an authenticator app, and not yet confirmed
    Column("offered", Float),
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
    Column("ends", Float),  # None for one from before format 14, until it is renewed
    Column("used", Float),
    Column("version", Integer),  # see auth/versions.py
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
