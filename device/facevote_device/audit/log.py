"""Reading the audit log, and erasing from it. An older one is read as it is."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from facevote_access.events import Event, Record
from facevote_access.protocol import Logged
from facevote_access.redaction import LISTED, QUOTING, name_hash, without
from facevote_device.audit.schema import LogError, connect, explained
from facevote_models.names import name_key

PATIENCE = 10.0  # seconds to wait for the door to finish a write
FORGETTING = "UPDATE events SET nearest = NULL, score = NULL, snapshot = NULL"


class AuditLog:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise LogError(f"there is no audit log at {path}; name the door's --config")
        self._path = path
        with explained(path):
            self._db, version = connect(path, PATIENCE)
        self.version = version
        self._db.create_function("name_key", 1, lambda name: name and name_key(name))
        self._code = "code" if version > 1 else "code_of(event, reason)"
        self._nearest = "nearest" if version > 1 else "NULL"
        self._ids = "person_id, nearest_id" if version > 2 else "NULL AS person_id"
        self._way_out = "way_out" if version > 3 else "NULL"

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
        with explained(self._path):
            rows = self._db.execute(
                f"SELECT time, model, replay, frame, event, {self._code}, "
                f"reason, person, score, snapshot, {self._nearest} "
                "FROM events WHERE id IN (SELECT id FROM events "
                f"WHERE {' AND '.join(used) or 'true'} ORDER BY id DESC LIMIT ?) ORDER BY id",
                [*used.values(), last or -1],
            )
            for when, model, replay, frame, *event in rows:
                yield Record(
                    Event(*event), datetime.fromisoformat(when), model, bool(replay), frame
                )

    def rows(self) -> Iterator[Logged]:
        """Yield every event, oldest first."""
        return self._logged("true", -1)

    def unsent(self, count: int) -> list[Logged]:
        """Return the next events for the console: only alarms, for as long as any are unsent."""
        alarms = list(self._logged("event = 'alarm' AND NOT sent", count))
        return alarms or list(self._logged("NOT sent", count))

    def _logged(self, condition: str, count: int) -> Iterator[Logged]:
        with explained(self._path):
            cursor = self._db.execute(
                f"SELECT id AS row, time, event, {self._code} AS code, reason, model, replay, "
                f"frame, score, person, {self._nearest} AS nearest, snapshot, {self._ids}, "
                f"{self._way_out} AS way_out "
                f"FROM events WHERE {condition} ORDER BY id LIMIT ?",
                [count],
            )
            names = [name for name, *_ in cursor.description]
            for row in cursor:
                values = dict(zip(names, row))
                values["time"] = datetime.fromisoformat(values["time"])
                values["replay"] = bool(values["replay"])
                values["way_out"] = None if values["way_out"] is None else bool(values["way_out"])
                yield Logged(**values)

    def mark_sent(self, rows: list[Logged]) -> None:
        """Note that the console has these. A grant that was taken back meanwhile stays unsent."""
        with explained(self._path), self._db:
            self._db.execute("PRAGMA synchronous = NORMAL")  # a grant must not wait for this
            self._db.execute("BEGIN IMMEDIATE")
            self._db.executemany(
                "UPDATE events SET sent = 1 WHERE id = ? AND time = ? AND event = ?",
                [(x.row, x.time.isoformat(timespec="milliseconds"), x.event) for x in rows],
            )

    def sent_alarms(self) -> set[tuple[int, datetime]]:
        """Return the row and the time of each alarm that the console has taken."""
        return {(each.row, each.time) for each in self._logged("event = 'alarm' AND sent", -1)}

    def mark_all_unsent(self) -> None:
        with explained(self._path):
            self._db.execute("UPDATE events SET sent = 0 WHERE sent")

    def erase_members(self, ids: set[str], hashes: set[str]) -> None:
        """Erase a console's people, by id, and by their name's hash from before the pairing."""
        with explained(self._path):
            named = self._db.execute(
                "SELECT person_id, person FROM events UNION SELECT nearest_id, nearest FROM events"
            ).fetchall()
        for id in ids & {id for id, _ in named}:
            with explained(self._path):
                self._db.execute(f"{FORGETTING}, nearest_id = NULL WHERE nearest_id = ?", [id])
            self._scrub("DELETE FROM events WHERE person_id = :id", id=id)
        for name in {name for id, name in named if name and not id} | self._listed():
            if name_hash(name) in hashes:
                self.erase(name, only_without_id=True)

    def people(self) -> list[str]:
        with explained(self._path):
            return [
                name for (name,) in self._db.execute("SELECT DISTINCT person FROM events") if name
            ]

    def names(self) -> set[str]:
        """Return its people, and those whom only a reload lists."""
        return {*self.people(), *self._listed()}

    def _listed(self) -> set[str]:
        reloads = (record.event.reason for record in self.read(kind="reloaded"))
        return {name for text in reloads for name in LISTED.findall(text)}

    def erase(self, person: str, only_without_id: bool = False) -> int:
        """Delete a person's events, and take their name out of the text of others."""
        spared = " AND coalesce(person_id, nearest_id) IS NULL" if only_without_id else ""
        self._db.create_function("without", 2, lambda *row: without(person, *row))
        with explained(self._path):
            mentions = self._db.execute(
                "UPDATE events SET reason = without(event, reason) "
                f"WHERE {self._code} IN {QUOTING} AND reason != without(event, reason)"
            ).rowcount
            if self._nearest == "nearest":  # such a face may well be theirs
                mentions += self._db.execute(
                    f"{FORGETTING} WHERE name_key(nearest) = ?{spared}", [name_key(person)]
                ).rowcount
        deleting = f"DELETE FROM events WHERE name_key(person) = :name{spared}"
        return mentions + self._scrub(deleting, name=name_key(person))

    def nameless_snapshots(self) -> int:
        counting = "SELECT count(*) FROM events WHERE person IS NULL AND snapshot IS NOT NULL"
        with explained(self._path):
            return self._db.execute(counting).fetchone()[0]

    def erase_snapshots(self) -> int:
        return self._scrub("UPDATE events SET snapshot = NULL WHERE snapshot IS NOT NULL")

    def erase_snapshots_of(self, ids: set[str]) -> None:
        """Erase the snapshots that show these people of a console, or may. Their events stay."""
        theirs = (
            "snapshot IS NOT NULL AND (person_id IN (SELECT value FROM json_each(:ids)) "
            "OR nearest_id IN (SELECT value FROM json_each(:ids)))"
        )
        values = {"ids": json.dumps(list(ids))}
        with explained(self._path):
            has_any = self._db.execute(f"SELECT 1 FROM events WHERE {theirs}", values).fetchall()
        if has_any:  # scrubbing rewrites the whole file
            self._scrub(f"UPDATE events SET snapshot = NULL WHERE {theirs}", **values)

    def _scrub(self, statement: str, **values: str) -> int:
        """Run the statement, and leave no trace of the old rows in the file or its journal."""
        with explained(self._path):
            changed = self._db.execute(statement, values).rowcount
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LogError("another program is reading the log; close it, and erase again")
        return changed

    def close(self) -> None:
        self._db.close()
