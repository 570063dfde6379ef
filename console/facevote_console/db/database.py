"""The site's SQLite file. Any thread, and any process, may use it."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from facevote_device.audit.schema import migrate
from facevote_models.errors import FacevoteError

APPLICATION_ID = 0x46565354  # "FVST"
SITE_VERSION = 2  # N.sql takes a site from the version before to N
PATIENCE = 20.0  # seconds to wait for another process's write

Row = sqlite3.Row


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.after_commit: list[Callable[[], None]] = []
        self._local, self._writing = threading.local(), threading.RLock()
        try:
            owner, version = self.value("PRAGMA application_id"), self.value("PRAGMA user_version")
            if owner != APPLICATION_ID and self.value("SELECT count(*) FROM sqlite_master"):
                raise FacevoteError(f"{path} is not a facevote site")
            if version > SITE_VERSION:
                raise FacevoteError(f"{path} was written by a newer facevote; upgrade this one")
            self.run("PRAGMA journal_mode = WAL")
            migrate(self.connection, version, _migrations())
        except sqlite3.Error as error:
            raise FacevoteError(f"{path}: {error}. If it is damaged, restore a backup") from None

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's."""
        if not hasattr(self._local, "db"):
            db = sqlite3.connect(self.path, PATIENCE, isolation_level=None)
            db.row_factory = Row
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;"
                "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1000"
            )
            self._local.db = db
        return self._local.db

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def all(self, sql: str, *values: Any) -> list[Row]:
        return self.run(sql, *values).fetchall()

    def one(self, sql: str, *values: Any) -> Row | None:
        return next(iter(self.all(sql, *values)), None)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def insert(self, table: str, **values: Any) -> int:
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        statement = f"INSERT INTO {table} ({columns}) VALUES ({marks})"
        return self.run(statement, *values.values()).lastrowid or 0

    def update(self, table: str, id: str | int, **values: Any) -> None:
        settings = ", ".join(f"{column} = ?" for column in values)
        self.run(f"UPDATE {table} SET {settings} WHERE id = ?", *values.values(), id)

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", name, value)

    @contextmanager
    def write(self) -> Iterator[None]:
        """All or nothing. Inside another, it is part of that one."""
        if self.connection.in_transaction:
            yield
            return
        with self._writing, self._transaction("IMMEDIATE"):
            yield
        for listener in self.after_commit:
            listener()

    @contextmanager
    def read(self) -> Iterator[None]:
        """Every query sees the same moment."""
        if self.connection.in_transaction:
            yield
            return
        with self._transaction("DEFERRED"):
            yield

    def scrub(self) -> bool:
        """Whether deleted rows are now gone from the journal too. A long reader can prevent it."""
        with self._writing:
            self.run("PRAGMA busy_timeout = 300")
            try:
                return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.run(f"PRAGMA busy_timeout = {PATIENCE * 1000:.0f}")

    def close(self) -> None:
        self.connection.close()
        del self._local.db

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self.run(f"BEGIN {kind}")
        with self.connection:
            yield


def _migrations() -> list[str]:
    steps = [
        (files(__package__) / f"{version}.sql").read_text("utf-8")
        for version in range(1, SITE_VERSION + 1)
    ]
    return [f"{steps[0]} PRAGMA application_id = {APPLICATION_ID};", *steps[1:]]
