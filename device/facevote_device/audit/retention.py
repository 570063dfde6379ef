"""Pruning old events, by a clock that may be wrong."""

import sqlite3

from facevote_access.clocks import EARLIEST_TRUE_TIME, believe
from facevote_device.settings.schema import Log


def prune(db: sqlite3.Connection, retention: Log, now: float) -> None:
    kept_for, oldest = retention.days * 86400, 0.0
    with db:
        db.execute("BEGIN IMMEDIATE")
        if now >= EARLIEST_TRUE_TIME:
            last = db.execute("SELECT * FROM clock WHERE believed >= ?", [EARLIEST_TRUE_TIME])
            # A new log's first events may have waited in memory while the clock jumped.
            first = "SELECT stamp, stamp FROM events WHERE stamp >= ? AND NOT replay LIMIT 1"
            known = last.fetchone() or db.execute(first, [EARLIEST_TRUE_TIME]).fetchone()
            earlier, read = known or (now, now)
            believed = believe(earlier, read, now, kept_for)
            db.execute("DELETE FROM clock")
            db.execute("INSERT INTO clock VALUES (?, ?)", (believed, now))
            oldest = believed - kept_for
        db.execute(
            "DELETE FROM events WHERE stamp BETWEEN ? AND ? "
            "OR id <= (SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?)",
            (EARLIEST_TRUE_TIME, oldest, retention.max_events),
        )
