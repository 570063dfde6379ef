"""The audit log, in SQLite."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from facevote_device.config.settings import Log
from facevote_device.events import Event, Record
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, printable
from facevote_models.private import private_folder

LOG_VERSION = 1
APPLICATION_ID = 0x46564C47  # "FVLG"
PRUNE_EVERY = 3600  # seconds; or after a hundredth of max_events, if that is sooner
# Events from an unset clock look decades old. They leave by count, and not by age.
EARLIEST_TRUE_TIME = datetime(2025, 1, 1, tzinfo=UTC).timestamp()

SCHEMA = f"""
BEGIN;
CREATE TABLE events (
    id INTEGER PRIMARY KEY, stamp REAL NOT NULL, time TEXT NOT NULL, event TEXT NOT NULL,
    person TEXT, reason TEXT NOT NULL, score REAL, model TEXT NOT NULL,
    replay INTEGER NOT NULL, frame INTEGER, snapshot BLOB
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {LOG_VERSION};
COMMIT;
"""


class LogError(FacevoteError):
    pass


class AuditLog:
    """One small write for each event, and none for a frame."""

    def __init__(self, path: Path, retention: Log | None = None) -> None:
        """Without `retention`, the log must exist, and nothing is pruned."""
        self._path, self._retention = path, retention
        self._pruned_at, self._added = float("-inf"), 0
        if retention is None and not path.is_file():
            raise LogError(f"there is no audit log at {path}; name the door's --config")
        with self._explained():
            if not path.exists():
                (private_folder(path.parent) / path.name).touch(0o600)
            self._db = sqlite3.connect(
                path, timeout=1, isolation_level=None, check_same_thread=False
            )
            self._db.create_function("name_key", 1, lambda name: name and name_key(name))
            self._prepare()

    def _prepare(self) -> None:
        (owner,), (version,), (tables,) = (
            self._db.execute(query).fetchone()
            for query in (
                "PRAGMA application_id",
                "PRAGMA user_version",
                "SELECT count(*) FROM sqlite_master",
            )
        )
        if tables and owner != APPLICATION_ID:
            raise LogError(f"{self._path} is not a facevote audit log")
        if version > LOG_VERSION:
            raise LogError(f"{self._path} was written by a newer facevote; upgrade this one")
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            self._db.execute(f"PRAGMA {pragma}")
        if not tables:
            self._db.executescript(SCHEMA)

    def append(self, record: Record) -> None:
        """On disk when this returns."""
        row = record.to_json() | {
            "stamp": record.time.timestamp(),
            "reason": printable(record.event.reason),
            "snapshot": record.event.snapshot,
        }
        with self._explained():
            marks = ", ".join("?" * len(row))
            self._db.execute(
                f"INSERT INTO events ({', '.join(row)}) VALUES ({marks})", [*row.values()]
            )
        self._added += 1

    @property
    def prune_is_due(self) -> bool:
        return self._retention is not None and (
            time.monotonic() - self._pruned_at > PRUNE_EVERY
            or self._added >= self._retention.max_events / 100
        )

    def prune(self) -> None:
        if not (self._retention and self.prune_is_due):
            return
        self._pruned_at, self._added = time.monotonic(), 0
        oldest = time.time() - self._retention.days * 86400
        with self._explained():
            self._db.execute(
                "DELETE FROM events WHERE stamp BETWEEN ? AND ? "
                "OR id <= (SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?)",
                (EARLIEST_TRUE_TIME, oldest, self._retention.max_events),
            )

    def read(
        self,
        person: str | None = None,
        kind: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        last: int | None = None,
    ) -> Iterator[Record]:
        filters = {
            "name_key(person) = ?": None if person is None else name_key(person),
            "event = ?": kind,
            "stamp >= ?": since and since.timestamp(),
            "stamp < ?": until and until.timestamp(),
        }
        used = {test: value for test, value in filters.items() if value is not None}
        with self._explained():
            rows = self._db.execute(
                "SELECT time, model, replay, frame, event, reason, person, score, snapshot "
                "FROM events WHERE id IN (SELECT id FROM events "
                f"WHERE {' AND '.join(used) or 'true'} ORDER BY id DESC LIMIT ?) ORDER BY id",
                [*used.values(), last or -1],
            )
            for when, model, replay, frame, *event in rows:
                yield Record(
                    Event(*event), datetime.fromisoformat(when), model, bool(replay), frame
                )

    def people(self) -> list[str]:
        with self._explained():
            return [
                name for (name,) in self._db.execute("SELECT DISTINCT person FROM events") if name
            ]

    def erase(self, person: str) -> int:
        """Remove every event that names a person."""
        return self._scrub(
            "DELETE FROM events WHERE name_key(person) = :name "
            "OR (event = 'fault' AND instr(name_key(reason), '\"' || :name || '\"'))",
            name=name_key(person),
        )

    def erase_snapshots(self) -> int:
        return self._scrub("UPDATE events SET snapshot = NULL WHERE snapshot IS NOT NULL")

    def _scrub(self, statement: str, **values: str) -> int:
        """Leaves no trace of the old rows in the file or its journal."""
        with self._explained():
            changed = self._db.execute(statement, values).rowcount
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LogError("another program is reading the log; close it, and erase again")
        return changed

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LogError(f"audit log {self._path}: {error}") from None
