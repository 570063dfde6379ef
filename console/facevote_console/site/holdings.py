"""The revisions that each door may be obeying: the one it confirmed, and any sent to it since.

They are kept in memory. Storing every door's at every change would be slow, so a door's are stored
only once it lags or goes away. What is stored holds no names, so an erasure need not touch it.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace
from sqlalchemy import bindparam, delete, insert, literal_column, select

from facevote_access.protocol import Revision
from facevote_console.db.database import Database
from facevote_console.db.tables.doors import HELD_REVISIONS
from facevote_console.errors import DiskFailure
from facevote_console.site.clock import Clock
from facevote_console.site.presence import OFFLINE_AFTER

Held = dict[str, bytes | None]  # by digest, oldest first; None if its content is unknown

DELETE_OF_DOOR = delete(HELD_REVISIONS).where(HELD_REVISIONS.c.door == bindparam("door"))


@dataclass
class _Holding:
    revisions: Held  # it is replaced, and never changed in place
    settled: float  # when the door last confirmed all that it had been sent
    stored: Held | None = None

    @property
    def is_stored_wrongly(self) -> bool:
        return self.stored is not None and self.stored.keys() != self.revisions.keys()


class Holdings:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock
        self._doors: dict[str, _Holding] = {}
        self._guard = threading.Lock()

    def __contains__(self, door: str) -> bool:
        return door in self._doors

    def of(self, door: str) -> Held:
        return self._doors[door].revisions

    def knows(self, door: str, digest: str) -> bool:
        return door in self._doors and self.of(door).get(digest) is not None

    def recall(self, door: str, confirmed: str | None, current: Held) -> None:
        """Begin with what was stored, or else with the digest that the door last confirmed."""
        query = select(HELD_REVISIONS).where(HELD_REVISIONS.c.door == door)
        rows = self._db.rows(query.order_by(literal_column("rowid")))
        stored = {row["digest"]: row["data"] for row in rows}
        revisions = dict(stored)
        if confirmed or (confirmed == "" and not stored):
            revisions.setdefault(confirmed, current.get(confirmed))
        holding = _Holding(revisions, self._clock.seconds(), stored or None)
        self._doors.setdefault(door, holding)

    def hear(self, door: str, in_force: str, received: str, current: Held) -> None:
        """Take a door's word. `in_force` is empty while the door is between two revisions."""
        holding = self._doors[door]
        with self._guard:
            known = holding.revisions | current
            obeyed = [in_force] if in_force else list(holding.revisions)[:1]
            holding.revisions = {x: known.get(x) for x in (*obeyed, received) if x}
            is_settled = bool(in_force) and len(holding.revisions) == 1
            if is_settled:
                holding.settled = self._clock.seconds()
        if is_settled or holding.is_stored_wrongly:
            self._drop_stored(door)

    def send(self, door: str, digest: str, data: bytes) -> None:
        """Note a revision that may arrive, though the door never confirms it."""
        holding = self._doors[door]
        with self._guard:
            holding.revisions = holding.revisions | {digest: data}
        if holding.is_stored_wrongly:
            self._drop_stored(door)

    def start_afresh(self, door: str) -> None:
        """Note that a new device has taken this door's place, and obeys nothing yet."""
        self._db.execute(DELETE_OF_DOOR, {"door": door})
        self._doors[door] = _Holding({}, self._clock.seconds())

    def store_lagging(self) -> None:
        """Store the revisions of each door that has not settled for a while."""
        for door, holding in list(self._doors.items()):
            is_lagging = self._clock.seconds() - holding.settled >= OFFLINE_AFTER
            if is_lagging and holding.revisions and holding.stored is None:
                with suppress(DiskFailure):  # after a restart they are then unknown
                    self._store(door, holding)

    def _store(self, door: str, holding: _Holding) -> None:
        revisions = holding.revisions
        rows = [
            {"door": door, "digest": digest, "data": data and _nameless(data)}
            for digest, data in revisions.items()
        ]
        with self._db.write():
            if self._doors[door] is holding:
                self._db.execute(DELETE_OF_DOOR, {"door": door})
                self._db.execute(insert(HELD_REVISIONS), rows)
        holding.stored = revisions
        if holding.is_stored_wrongly:  # the door called meanwhile
            self._drop_stored(door)

    def _drop_stored(self, door: str) -> None:
        holding = self._doors[door]
        if holding.stored is not None:
            with suppress(DiskFailure):
                with self._db.write():
                    self._db.execute(DELETE_OF_DOOR, {"door": door})
                holding.stored = None


def _nameless(data: bytes) -> bytes:
    revision = msgspec.msgpack.decode(data, type=Revision)
    revision.members = [replace(member, name="") for member in revision.members]
    revision.passes = [replace(given, name="") for given in revision.passes]
    revision.erased_names = []
    return msgspec.msgpack.encode(revision)
