"""Writing thousands of rows with one statement.

The driver's `executemany` takes Python's lock again for each row. Beside a busy thread that takes
milliseconds a row, and every other write waits. These hand SQLite all the rows as one JSON array.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Select, Table, func, select, true
from sqlalchemy.dialects.sqlite import Insert, insert

from facevote_console.db.database import Database

Rows = Sequence[Mapping[str, Any]]  # each has the same columns, in the same order


def insert_many(db: Database, table: Table, rows: Rows) -> None:
    if rows:
        db.execute(_insertion(table, rows))


def store_many(db: Database, table: Table, rows: Rows, keeping: Iterable[str] = ()) -> None:
    """Insert these rows. One whose `id` is there is updated, but for the columns in `keeping`."""
    if rows:
        statement = _insertion(table, rows)
        columns = {name: statement.excluded[name] for name in rows[0].keys() - {"id", *keeping}}
        db.execute(statement.on_conflict_do_update(["id"], set_=columns))


def among(values: Iterable[str]) -> Select[Any]:
    """Select these values, for a column's `in_`."""
    return select(_each(list(values)).c.value)


def _insertion(table: Table, rows: Rows) -> Insert:
    each, names = _each([tuple(row.values()) for row in rows]), list(rows[0])
    cells = [func.json_extract(each.c.value, f"$[{at}]") for at in range(len(names))]
    # With no WHERE, SQLite would read an ON CONFLICT as part of a join.
    return insert(table).from_select(names, select(*cells).where(true()))


def _each(values: list[Any]) -> Any:
    return func.json_each(msgspec.json.encode(values).decode()).table_valued("value")
