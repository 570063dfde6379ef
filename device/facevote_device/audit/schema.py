"""The audit log's file: opening it, and bringing an older one up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from facevote_access.events import Code
from facevote_models.errors import FacevoteError

APPLICATION_ID = 0x46564C47  # "FVLG"

# What takes a log from each version to the next.
MIGRATIONS = [
    f"""
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, stamp REAL NOT NULL, time TEXT NOT NULL, event TEXT NOT NULL,
        person TEXT, reason TEXT NOT NULL, score REAL, model TEXT NOT NULL,
        replay INTEGER NOT NULL, frame INTEGER, snapshot BLOB
    );
    PRAGMA application_id = {APPLICATION_ID};
    """,
    """
    ALTER TABLE events ADD COLUMN code TEXT NOT NULL DEFAULT '';
    ALTER TABLE events ADD COLUMN nearest TEXT;
    UPDATE events SET code = code_of(event, reason);
    CREATE TABLE clock (believed REAL NOT NULL, read REAL NOT NULL);
    INSERT INTO clock SELECT stamp, stamp FROM events WHERE NOT replay ORDER BY id DESC LIMIT 1;
    """,
    """
    ALTER TABLE events ADD COLUMN person_id TEXT;
    ALTER TABLE events ADD COLUMN nearest_id TEXT;
    ALTER TABLE events ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX unsent ON events (id) WHERE NOT sent;
    """,
    "ALTER TABLE events ADD COLUMN way_out INTEGER;",
]
LOG_VERSION = len(MIGRATIONS)
# Only a door's writer needs these, and a program that does not know them reads the log as before.
EXTRAS = """
    CREATE INDEX IF NOT EXISTS unsent_alarms ON events (id) WHERE event = 'alarm' AND NOT sent;
    CREATE TABLE IF NOT EXISTS dropped (id INTEGER, time TEXT, count INTEGER, first REAL);
"""

# Version 1 had no codes. They follow from the event, or else from how its reason starts.
CODES_OF_EVENTS: dict[str, Code] = {
    "granted": "face",
    "remote": "remote",
    "exit": "exit-button",
    "opened": "contact",
    "closed": "contact",
    "throttled": "many-refusals",
    "reloaded": "reload",
    "stopped": "stopping",
}
CODES_OF_REASONS: dict[str, Code] = {
    **{code.replace("-", " "): code for code in get_args(Code)},
    "granted": "face",
    "exit": "exit-button",
    "time is up": "time-up",
    "stranger": "unknown",
    "no steady match": "unsteady",
    "this model has no": "no-spoof-check",
    "faces unlock nothing": "no-spoof-check",
    "watching": "live",
    "recognition is too slow": "too-slow",
    "audit log": "log",
    "the audit log": "log",
    "MQTT broker": "broker",
    "ignored an MQTT command": "command-ignored",
    "not reloaded: cannot use the model": "model",
    "not reloaded: the model": "model",
    "not reloaded": "rules-in-doubt",
    "kept the old": "rules-in-doubt",
}


class LogError(FacevoteError):
    pass


class ForeignLog(LogError):
    """Another program's database."""


def code_of(event: str, reason: str) -> Code:
    starts = [start for start in CODES_OF_REASONS if reason.startswith(start)]
    return CODES_OF_EVENTS.get(event) or CODES_OF_REASONS[max(starts, key=len, default="crash")]


def connect(path: Path, patience: float) -> tuple[sqlite3.Connection, int]:
    """Return a connection to a file that exists, and its version: 0 if it is empty."""
    db = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw", patience, isolation_level=None, uri=True
    )
    try:
        db.create_function("code_of", 2, code_of)
        owner, version, tables = db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise ForeignLog(f"{path} is not a facevote audit log")
        if version > LOG_VERSION:
            raise LogError(f"{path} was written by a newer facevote; upgrade this one")
        db.execute("PRAGMA secure_delete = ON")
    except BaseException:
        db.close()
        raise
    return db, version if tables else 0


def migrate(db: sqlite3.Connection, version: int, migrations: list[str] = MIGRATIONS) -> None:
    """Bring the file up to date, in one transaction."""
    if steps := "".join(migrations[version:]):
        newest = len(migrations)
        db.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {newest}; COMMIT;")


def set_aside_copies(path: Path) -> list[Path]:
    """Return the damaged logs that a door has kept beside this one."""
    return sorted(
        each for each in path.parent.iterdir() if each.name.startswith(f"{path.name}.corrupt-")
    )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise LogError(f"audit log {path}: {error}") from error
