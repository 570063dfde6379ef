"""Writing the audit log, and mending it.

The file is open only for each burst of events. So whatever happens to it between them is seen, and
nothing is ever written to a file that has lost its name.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from facevote_access.events import GUEST_ARRIVES, Event, Record, Report
from facevote_device.audit.retention import prune
from facevote_device.audit.schema import EXTRAS, ForeignLog, connect, explained, migrate
from facevote_device.settings.schema import Log
from facevote_device.system.owner import share_with_folder
from facevote_device.system.watching import stamp
from facevote_models.names import printable
from facevote_models.private import private_folder

PATIENCE = 1.0  # seconds to wait for another program's write
PRUNE_EVERY = 3600  # seconds; or after a hundredth of max_events, if that is sooner
SIDE_FILES = ("-wal", "-shm", "-journal")
SAME_ROW = "(SELECT id FROM events WHERE id = ? AND time = ?)"  # null if the file is another
RECENT = 5000  # events that are read back after another program has changed the file


class LogWriter:
    """Writes the log, for one thread at a time.

    `known_time` gives the time to prune by, or None while that is unknown. While `has_console`
    says so, unsent events outlive sent ones.
    """

    def __init__(
        self,
        path: Path,
        retention: Log,
        known_time: Callable[[], datetime | None],
        report: Report,
        has_console: Callable[[], bool] = lambda: False,
    ) -> None:
        self._path, self._retention = path.absolute(), retention
        self._known_time, self._report, self._has_console = known_time, report, has_console
        self._db: sqlite3.Connection | None = None
        self._left_as: tuple[int, ...] | None = None  # the file's stamp after our last write
        self._newest: tuple[int | None, str] | None = None  # a row and its time
        self._pruned_at, self._added = float("-inf"), 0

    def put(self, record: Record, row: int | None = None, must_sync: bool = False) -> int | None:
        """Add a record, or correct the one that is in `row`. Returns its row."""
        values = record.to_json() | {
            "stamp": record.time.timestamp(),
            "reason": printable(record.event.reason),
            "snapshot": record.event.snapshot if self._retention.snapshots else None,
            "person_id": record.person_id,
            "nearest_id": record.nearest_id,
            "way_out": record.event.is_way_out,
        }
        with self._opened() as db:
            # Other events reach the disk together, as the burst ends.
            db.execute(f"PRAGMA synchronous = {'FULL' if must_sync else 'NORMAL'}")
            columns, marks = ", ".join(values), ", ".join("?" * len(values))
            row = db.execute(
                f"REPLACE INTO events (id, {columns}) VALUES ({SAME_ROW}, {marks})",
                [row, values["time"], *values.values()],
            ).lastrowid
            if record.event.pass_id:  # the guest was a stranger until they held it up
                db.execute(
                    "UPDATE events SET snapshot = NULL WHERE id > ? AND stamp > ? "
                    "AND person IS NULL",
                    [(row or 0) - 100, record.time.timestamp() - GUEST_ARRIVES],
                )
            if not self._is_in_place():
                raise OSError("it was deleted or replaced during a write")
        self._added += 1
        if record.event.person is None:  # erasing someone leaves these
            self._newest = row, str(values["time"])
        return row

    def last_live_event(self) -> tuple[str, str] | None:
        """Return its kind and reason. A notice of dropped events may follow a door's stop."""
        with self._opened() as db:
            return db.execute(
                "SELECT event, reason FROM events WHERE NOT replay "
                "AND NOT (event = 'fault' AND code = 'log') ORDER BY id DESC LIMIT 1"
            ).fetchone()

    def tidy(self) -> None:
        """Prune if that is due, mend what another program has done, and close the file."""
        is_old = time.monotonic() - self._pruned_at > PRUNE_EVERY
        if is_old or self._added >= self._retention.max_events / 100:
            self._pruned_at, self._added = time.monotonic(), 0
            with self._opened() as db:
                prune(db, self._retention, self._known_time(), self._has_console())
                if not self._holds_newest(db):
                    self._newest = None
        elif self._db is None and stamp(self._path) != self._left_as:
            with self._opened():
                pass
        self.close()

    def close(self) -> None:
        if self._db:
            was_in_place, db, self._db = self._is_in_place(), self._db, None
            with suppress(sqlite3.Error):
                if not was_in_place:
                    db.execute("PRAGMA wal_checkpoint")  # a moved file keeps its last events
            db.close()
            if was_in_place:
                self._left_as = stamp(self._path)
            else:
                self._drop_side_files()

    def _holds_newest(self, db: sqlite3.Connection) -> bool:
        """Say whether our last row is there. If not, an older copy was put over the file."""
        if not self._newest or db.execute(f"SELECT {SAME_ROW}", self._newest).fetchone()[0]:
            return True
        # A console's retention, of a day or more, may have taken it.
        now, written = self._known_time(), datetime.fromisoformat(self._newest[1])
        return self._has_console() and now is not None and now - written >= timedelta(days=1)

    def _is_in_place(self) -> bool:
        now = stamp(self._path)
        return bool(now and self._left_as and now[0] == self._left_as[0])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with explained(self._path):
            try:
                if self._db and not self._is_in_place():
                    self.close()
                yield self._db or self._open()
            except (sqlite3.Error, OSError) as error:
                self.close()
                if _is_damage(error):
                    self._set_aside("damaged")
                raise

    def _open(self) -> sqlite3.Connection:
        try:
            return self._connect()
        except (sqlite3.Error, ForeignLog) as error:
            # A database that was there from the start is some other program's, and is left alone.
            if not (_is_damage(error) or (isinstance(error, ForeignLog) and self._left_as)):
                raise
            self._set_aside("damaged" if _is_damage(error) else "replaced")
        return self._connect()

    def _connect(self) -> sqlite3.Connection:
        found = stamp(self._path)
        if found is None:
            self._drop_side_files()
            (private_folder(self._path.parent) / self._path.name).touch(0o600)
            share_with_folder(self._path)
        db, version = connect(self._path, PATIENCE)
        try:
            db.execute("PRAGMA journal_mode = WAL")
            migrate(db, version)
            if found is None or found != self._left_as:
                db.executescript(EXTRAS)
                db.execute(
                    f"SELECT max(code) FROM (SELECT * FROM events ORDER BY id DESC LIMIT {RECENT})"
                )
            is_ours = self._holds_newest(db)
        except sqlite3.Error:
            db.close()
            raise
        if self._left_as and not (version and is_ours and found and found[0] == self._left_as[0]):
            self._newest = None
            self._tell("was replaced" if version else "was deleted or moved, and a new one begun")
        self._db, self._left_as = db, stamp(self._path)
        return db

    def _set_aside(self, why: str) -> None:
        aside = f"{self._path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
        for ending in (*SIDE_FILES, ""):
            with suppress(FileNotFoundError):
                Path(f"{self._path}{ending}").rename(aside + ending)
        self._left_as = self._newest = None
        self._tell(f"was {why}: it is kept as {Path(aside).name}, and a new one begun")

    def _drop_side_files(self) -> None:
        """They belong to a file that is gone, and SQLite would apply them to its successor."""
        for ending in SIDE_FILES:
            Path(f"{self._path}{ending}").unlink(missing_ok=True)

    def _tell(self, what: str) -> None:
        self._report(Event("fault", "log", f"audit log {self._path} {what}"))


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
