"""Backups, restores and imports."""

from facevote_console.changes.kind import Kind

LOG_IMPORTED = Kind("log-imported", "imported an audit log")
RULES_IMPORTED = Kind("rules-imported", "imported the rules of a door.toml")
KEYS_IMPORTED = Kind("keys-imported", "imported a door's PINs and cards")
