"""Reading the audit log, and erasing from it. An older one is read as it is."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from facevote_device.events import Event, Record
from facevote_device.log.schema import LogError, connect, explained
from facevote_models.names import name_key

PATIENCE = 10.0  # seconds to wait for the door to finish a write
ERASED = "(a name was erased)"
LISTED = re.compile(r'"(.*?)"(?=[,;]| and |$)')  # a name in a reload's list
# The codes whose reasons can quote the settings, a file's name or an error.
QUOTING = "('rules-in-doubt', 'reload', 'model', 'replay', 'state', 'listener', 'crash')"


class AuditLog:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise LogError(f"there is no audit log at {path}; name the door's --config")
        self._path = path
        with explained(path):
            self._db, version = connect(path, PATIENCE)
        self._db.create_function("name_key", 1, lambda name: name and name_key(name))
        self._code = "code" if version > 1 else "code_of(event, reason)"
        self._nearest = "nearest" if version > 1 else "NULL"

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

    def people(self) -> list[str]:
        with explained(self._path):
            return [
                name for (name,) in self._db.execute("SELECT DISTINCT person FROM events") if name
            ]

    def names(self) -> set[str]:
        """Its people, and those whom only a reload lists."""
        reloads = (record.event.reason for record in self.read(kind="reloaded"))
        return {*self.people(), *(name for text in reloads for name in LISTED.findall(text))}

    def erase(self, person: str) -> int:
        """Delete a person's events, and take their name out of the text of others."""
        self._db.create_function("without", 2, lambda kind, text: _without(person, kind, text))
        with explained(self._path):
            mentions = self._db.execute(
                "UPDATE events SET reason = without(event, reason) "
                f"WHERE {self._code} IN {QUOTING} AND reason != without(event, reason)"
            ).rowcount
            if self._nearest == "nearest":  # such a face may well be theirs
                forgetting = "UPDATE events SET nearest = NULL, score = NULL, snapshot = NULL"
                mentions += self._db.execute(
                    f"{forgetting} WHERE name_key(nearest) = ?", [name_key(person)]
                ).rowcount
        deleting = "DELETE FROM events WHERE name_key(person) = :name"
        return mentions + self._scrub(deleting, name=name_key(person))

    def nameless_snapshots(self) -> int:
        counting = "SELECT count(*) FROM events WHERE person IS NULL AND snapshot IS NOT NULL"
        with explained(self._path):
            return self._db.execute(counting).fetchone()[0]

    def erase_snapshots(self) -> int:
        return self._scrub("UPDATE events SET snapshot = NULL WHERE snapshot IS NOT NULL")

    def _scrub(self, statement: str, **values: str) -> int:
        """Leaves no trace of the old rows in the file or its journal."""
        with explained(self._path):
            changed = self._db.execute(statement, values).rowcount
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LogError("another program is reading the log; close it, and erase again")
        return changed

    def close(self) -> None:
        self._db.close()


def _without(person: str, kind: str, reason: str) -> str:
    """A fault goes whole, since it may also hold the name mistyped."""
    name = r"[\s_-]*".join(map(re.escape, name_key(person).split())).replace("'", r"\\?['\u2019]")
    if not name or not re.search(rf"(?<![^\W_]){name}", name_key(reason)):
        return reason
    if kind == "reloaded":
        key = name_key(person)
        return LISTED.sub(lambda found: ERASED if name_key(found[1]) == key else found[0], reason)
    return ERASED
