"""Finding and deleting what a door's log holds for longer than its console keeps it.

Only events that the console has are deleted. The work is done in small parts, since a grant waits
for any other write to the log.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from facevote_access.clocks import EARLIEST_TRUE_TIME, believe
from facevote_access.protocol import Retention
from facevote_device.audit.log import PATIENCE
from facevote_device.audit.schema import LOG_VERSION, connect, explained

DAY = 86400  # seconds
AT_ONCE = 500  # events


class Overdue(NamedTuple):
    events: int = 0
    snapshots: int = 0


def count(path: Path, retention: Retention, now: datetime | None) -> Overdue:
    """Count what is older than the console keeps, whether or not it has been sent."""
    events, snapshots = _conditions(retention, now.timestamp() if now else 0.0)
    with _opened(path) as db:
        if db is None:
            return Overdue()
        counting = "SELECT count(*) FROM events WHERE {}"
        return Overdue(*(db.execute(counting.format(x)).fetchone()[0] for x in (events, snapshots)))


def delete_some(path: Path, retention: Retention, now: datetime | None) -> bool:
    """Delete a part of it, if an owner has agreed. Say whether nothing is left to do for now."""
    with _opened(path) as db:
        if db is None:
            return True
        events, snapshots = _conditions(retention, _believed_time(db, retention, now))
        if not retention.is_agreed:
            return True
        for change, condition in (
            ("UPDATE events SET snapshot = NULL", snapshots),
            ("DELETE FROM events", f"{events} AND sent"),
        ):
            if _change_some(db, change, condition):
                return False
        return True


def take_off_the_disk(path: Path) -> bool:
    """Overwrite what was deleted, which until now is in the file. Say whether that was possible."""
    with _opened(path) as db:
        if db is None:
            return True
        db.execute("PRAGMA busy_timeout = 0")  # were this to wait for a reader, a grant would too
        is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        return not is_busy


def _conditions(retention: Retention, now: float) -> tuple[str, str]:
    """Return the SQL for overdue events, and for overdue snapshots. With 0, nothing is too old."""
    events = _is_older(now - retention.days * DAY)
    snapshots = "snapshot IS NOT NULL"
    if retention.snapshot_days:
        snapshots += f" AND {_is_older(now - min(retention.days, retention.snapshot_days) * DAY)}"
    return events, snapshots


def _is_older(oldest: float) -> str:
    """An event from an unset clock is too old once a dated event that followed it is."""
    is_dated_and_old = f"stamp BETWEEN {EARLIEST_TRUE_TIME} AND {oldest}"
    last_old = f"SELECT max(id) FROM events WHERE {is_dated_and_old} AND NOT replay"
    return f"({is_dated_and_old} OR stamp < {EARLIEST_TRUE_TIME} AND id < ({last_old}))"


def _change_some(db: sqlite3.Connection, change: str, condition: str) -> bool:
    """The search may read the whole log, so it is done before the write begins."""
    found = f"SELECT id, time FROM events WHERE {condition} ORDER BY id LIMIT {AT_ONCE}"
    rows = db.execute(found).fetchall()
    if rows:
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.executemany(f"{change} WHERE id = ? AND time = ?", rows)
    return bool(rows)


def _believed_time(db: sqlite3.Connection, retention: Retention, now: datetime | None) -> float:
    """Return a time that a jump of the clock moves only a little, or 0 while it is unknown.

    The log's own `clock` will not do, since one jump may move that by all of a shorter retention.
    """
    if now is None or now.timestamp() < EARLIEST_TRUE_TIME:
        return 0.0
    stamp = now.timestamp()
    shortest = min(retention.days, retention.snapshot_days or retention.days)
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("CREATE TABLE IF NOT EXISTS console_clock (believed REAL, read REAL)")
        last = "SELECT * FROM console_clock UNION ALL SELECT * FROM clock WHERE believed >= ?"
        earlier, read = db.execute(last, [EARLIEST_TRUE_TIME]).fetchone() or (stamp, stamp)
        believed = believe(earlier, read, stamp, shortest * DAY)
        db.execute("DELETE FROM console_clock")
        db.execute("INSERT INTO console_clock VALUES (?, ?)", (believed, stamp))
    return believed


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection | None]:
    """Yield the log, or None until the door has begun it, or brought it up to date."""
    if not path.is_file():
        yield None
        return
    with explained(path):
        db, version = connect(path, PATIENCE)
        with closing(db):
            yield db if version == LOG_VERSION else None
