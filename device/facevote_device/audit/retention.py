"""Pruning the audit log by age and by count.

At a door with a console, sent events leave before unsent ones, and an unsent alarm never leaves.
"""

import sqlite3
from datetime import UTC, datetime

from facevote_access.clocks import EARLIEST_TRUE_TIME, believe
from facevote_device.settings.schema import Log

# Neither an unsent alarm nor the unsent notice of what was dropped is pruned, or counted.
SPARED = """
    SELECT id FROM events WHERE event = 'alarm' AND NOT sent
    UNION SELECT id FROM dropped JOIN events USING (id, time) WHERE NOT sent
"""


def prune(db: sqlite3.Connection, retention: Log, now: datetime | None, has_console: bool) -> None:
    """Delete what is too old or too much. While `now` is unknown, nothing is too old."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        oldest = _oldest_kept(db, retention.days * 86400, now)
        if has_console:
            _prune_sent_first(db, oldest, retention.max_events)
            return
        db.execute(
            "DELETE FROM events WHERE stamp BETWEEN ? AND ? "
            "OR id <= (SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?)",
            (EARLIEST_TRUE_TIME, oldest, retention.max_events),
        )


def _oldest_kept(db: sqlite3.Connection, kept_for: float, now: datetime | None) -> float:
    """Return the time of the oldest event to keep. Even a clock that is known may be wrong."""
    if now is None or now.timestamp() < EARLIEST_TRUE_TIME:
        return 0.0
    stamp = now.timestamp()
    last = "SELECT believed, read FROM clock WHERE believed >= ?"
    # A new log's first events may have waited in memory while the clock jumped.
    first = "SELECT stamp, stamp FROM events WHERE stamp >= ? AND NOT replay LIMIT 1"
    known = db.execute(last, [EARLIEST_TRUE_TIME]).fetchone()
    if known is None:
        known = db.execute(first, [EARLIEST_TRUE_TIME]).fetchone()
    earlier, read = known or (stamp, stamp)
    believed = believe(earlier, read, stamp, kept_for)
    db.execute("DELETE FROM clock")
    db.execute("INSERT INTO clock VALUES (?, ?)", (believed, stamp))
    return believed - kept_for


def _prune_sent_first(db: sqlite3.Connection, oldest: float, max_events: int) -> None:
    prunable = f"FROM events WHERE id NOT IN ({SPARED})"
    too_old = f"SELECT id, sent, stamp {prunable} AND stamp BETWEEN ? AND ?"
    unsent = _delete(db, too_old, EARLIEST_TRUE_TIME, oldest)
    (count,) = db.execute(f"SELECT count(*) {prunable}").fetchone()
    if count > max_events:
        too_many = f"SELECT id, sent, stamp {prunable} ORDER BY sent DESC, id LIMIT ?"
        unsent += _delete(db, too_many, count - max_events)
    if unsent:
        _note_dropped(db, len(unsent), min(unsent), max(unsent))


def _delete(db: sqlite3.Connection, query: str, *values: float) -> list[float]:
    """Delete the events that the query finds, and return the times of the unsent ones."""
    rows = db.execute(query, values).fetchall()
    db.executemany("DELETE FROM events WHERE id = ?", [(id,) for id, _, _ in rows])
    return [stamp for _, is_sent, stamp in rows if not is_sent]


def _note_dropped(db: sqlite3.Connection, count: int, first: float, last: float) -> None:
    """Keep one fault in the log that counts them all. A fault for each would fill the log."""
    waiting = "SELECT id, count, first FROM dropped JOIN events USING (id, time) WHERE NOT sent"
    if notice := db.execute(waiting).fetchone():
        id, earlier_count, earlier_first = notice
        count, first = count + earlier_count, min(first, earlier_first)
        db.execute("DELETE FROM events WHERE id = ?", [id])
    began, ended = (datetime.fromtimestamp(each, UTC) for each in (first, last))
    reason = (
        f"events that the console never had were dropped: {count:,}, from {began:%Y-%m-%d %H:%M} "
        f"to {ended:%Y-%m-%d %H:%M} UTC. No alarm was among them"
    )
    # It takes the newest event's time, since the clock may be unknown.
    newest = db.execute("SELECT stamp, time FROM events ORDER BY id DESC LIMIT 1").fetchone()
    stamp, time = newest or (last, ended.isoformat(timespec="milliseconds"))
    id = db.execute(
        "INSERT INTO events (stamp, time, event, code, reason, model, replay) "
        "VALUES (?, ?, 'fault', 'log', ?, '', 0)",
        (stamp, time, reason),
    ).lastrowid
    db.execute("DELETE FROM dropped")
    db.execute("INSERT INTO dropped VALUES (?, ?, ?, ?)", (id, time, count, first))
