"""The site's SQLite file, through SQLAlchemy Core. Any thread, and any process, may use it."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    CursorResult,
    Executable,
    RowMapping,
    Table,
    bindparam,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.engine import ExceptionContext

from facevote_console.db.tables.site import FACTS
from facevote_console.errors import DamagedSite, DiskFailure
from facevote_models.errors import FacevoteError

APPLICATION_ID = 0x46565354  # "FVST"
SITE_VERSION = 19  # the last revision in migrations/versions
PATIENCE = 20.0  # seconds to wait for another process's write
PRAGMAS = (
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = FULL",
    "temp_store = MEMORY",
    "cache_size = -1000",
)
READ_FACT = select(FACTS.c.value).where(FACTS.c.name == bindparam("name"))
WRITE_FACT = insert(FACTS).prefix_with("OR REPLACE")

Row = RowMapping
Values = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None  # a sequence runs it for each


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.before_commit: list[Callable[[], None]] = []  # each is still part of the write
        self.after_commit: list[Callable[[], None]] = []
        self._engine = _engine(path)
        self._local, self._writing = threading.local(), threading.RLock()
        try:
            self._check_and_upgrade()
        except (DamagedSite, DiskFailure) as error:
            advice = "If it is damaged, restore a backup"
            raise DamagedSite(f"{path}: {error.__cause__ or error}. {advice}") from None

    def _check_and_upgrade(self) -> None:
        version = self._pragma("user_version")
        if self._pragma("application_id") != APPLICATION_ID and self._pragma("schema_version"):
            raise FacevoteError(f"{self.path} is not a facevote site")
        if version > SITE_VERSION:
            raise FacevoteError(f"{self.path} was written by a newer facevote; upgrade this one")
        self._pragma("journal_mode = WAL")
        if version < SITE_VERSION:
            from facevote_console.db.migrations.upgrade import upgrade  # Alembic is slow to import

            # With foreign keys on, rebuilding a table would delete the rows that refer to it.
            self._pragma("foreign_keys = OFF")
            with self.write():
                upgrade(self.connection, self._pragma("user_version"))
                self._pragma(f"application_id = {APPLICATION_ID}")
                self._pragma(f"user_version = {SITE_VERSION}")
            self._pragma("foreign_keys = ON")
            self.scrub()  # a step may have deleted what must not be kept

    @property
    def connection(self) -> Connection:
        """This thread's connection."""
        if not hasattr(self._local, "connection"):
            self._local.connection = self._engine.connect()
            for pragma in PRAGMAS:
                self._pragma(pragma)
        return self._local.connection

    @property
    def sqlite(self) -> Any:
        """The driver's own connection, for its backups and for functions in SQL."""
        return self.connection.connection.driver_connection

    @property
    def in_transaction(self) -> bool:
        return self.sqlite.in_transaction

    def execute(self, statement: Executable, values: Values = None) -> CursorResult[Any]:
        return self.connection.execute(statement, values)

    def rows(self, query: Executable, values: Values = None) -> Sequence[Row]:
        return self.execute(query, values).mappings().all()

    def first(self, query: Executable, values: Values = None) -> Row | None:
        return self.execute(query, values).mappings().first()

    def scalars(self, query: Executable, values: Values = None) -> list[Any]:
        return list(self.execute(query, values).scalars().all())

    def scalar(self, query: Executable, values: Values = None) -> Any:
        return self.execute(query, values).scalar()

    def scan(self, *columns: Column[Any]) -> Iterator[tuple[Any, ...]]:
        """Return every row of one table, as tuples of text, integers and booleans.

        Each column comes as one JSON array. For thousands of rows that is several times quicker.
        """
        arrays = self.execute(select(*map(func.json_group_array, columns))).one()
        lists = [
            map(bool, values) if isinstance(column.type, Boolean) else values
            for column, values in zip(columns, map(json.loads, arrays))
        ]
        return zip(*lists)

    def count(self, table: Table, *conditions: ColumnElement[bool]) -> int:
        return self.scalar(select(func.count()).select_from(table).where(*conditions))

    def has(self, table: Table, *conditions: ColumnElement[bool]) -> bool:
        return bool(self.scalar(select(1).select_from(table).where(*conditions).limit(1)))

    def insert(self, table: Table, /, **values: Any) -> int:
        """Insert one row, and return its rowid."""
        return self.execute(insert(table), values).lastrowid

    def update(self, table: Table, id: str | int, /, **values: Any) -> None:
        self.execute(update(table).where(table.c.id == id).values(values))

    def fact(self, name: str) -> Any:
        return self.scalar(READ_FACT, {"name": name})

    def set_fact(self, name: str, value: Any) -> None:
        self.execute(WRITE_FACT, {"name": name, "value": value})

    @contextmanager
    def write(self) -> Iterator[None]:
        """Make all of the block's changes, or none. Inside another write, it is part of that."""
        if self.in_transaction:
            yield
            return
        with self._writing, self._transaction("IMMEDIATE"):
            yield
            for finish in self.before_commit:
                finish()
        for listener in self.after_commit:
            listener()

    @contextmanager
    def read(self) -> Iterator[None]:
        """Let every query in the block see the same moment."""
        if self.in_transaction:
            yield
            return
        with self._transaction("DEFERRED"):
            yield

    def scrub(self) -> bool:
        """Take deleted rows out of the journal too. Return False if a long reader prevents it."""
        with self._writing:
            self._pragma("busy_timeout = 300")
            try:
                return not self._pragma("wal_checkpoint(TRUNCATE)")
            finally:
                self._pragma(f"busy_timeout = {PATIENCE * 1000:.0f}")

    def close(self) -> None:
        self.connection.close()
        del self._local.connection

    def _pragma(self, text: str) -> Any:
        result = self.connection.exec_driver_sql(f"PRAGMA {text}")
        return result.scalar() if result.returns_rows else None

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self.connection.exec_driver_sql(f"BEGIN {kind}")
        try:
            yield
            self.connection.exec_driver_sql("COMMIT")
        finally:
            self.sqlite.rollback()  # it does nothing after a commit


class _CompilerWithHints(SQLiteCompiler):
    """Lets a query name its index, as in `with_hint(EVENTS, "INDEXED BY events_by_code")`."""

    def get_from_hint_text(self, table: Any, text: str | None) -> str | None:
        return text


def _engine(path: Path) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(path, PATIENCE, check_same_thread=False),
        poolclass=sqlalchemy.NullPool,
        isolation_level="AUTOCOMMIT",  # `_transaction` begins and ends each transaction itself
        hide_parameters=True,  # they hold names, which must stay out of the console's output
    )
    engine.dialect.statement_compiler = _CompilerWithHints
    sqlalchemy.event.listen(engine, "handle_error", _in_our_terms)
    return engine


def _in_our_terms(context: ExceptionContext) -> Exception | None:
    """Return our own error for a fault of the disk or the file, and None for any other."""
    error = context.original_exception
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedSite("The site's database is damaged. Restore a backup.")
    if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
        return DiskFailure()
    return None
