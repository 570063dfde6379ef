"""Pruning old events, by a clock that may be wrong."""

import sqlite3
from datetime import UTC, datetime

from facevote_device.settings.schema import Log

# Events from an unset clock look decades old. They leave by count, and not by age.
EARLIEST_TRUE_TIME = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
LONGEST_STEP = 1 / 20  # of the retention: the most that one jump of the clock can cost


def believe(believed: float, read: float, now: float, kept_for: float) -> float:
    """The time to prune by, from its last value and the clock's last reading.

    A jump ahead looks the same as months without power. After either, this follows at twice the
    clock's speed, so a true time is reached and a false one does little harm.
    """
    return min(now, believed + min(2 * max(0.0, now - read), LONGEST_STEP * kept_for))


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
