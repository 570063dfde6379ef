"""Each door's latest ring, and what has come of it."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, func, select

from facevote_console.changes.doorbell import RING_IGNORED, RING_UNLOCKED
from facevote_console.db.database import Row
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors.commands import ANSWERED_WITHIN
from facevote_console.site.core import Site

# In seconds. After the first, whoever rang has probably gone.
WAITS_FOR, SHOWN_FOR = 300, 86400

State = Literal["waiting", "unlocking", "unlocked", "ignored", "missed"]

LATEST = (
    select(EVENTS, func.max(EVENTS.c.id))  # with `max`, SQLite takes the rest from the same row
    .with_hint(EVENTS, "INDEXED BY events_by_kind")
    .where(EVENTS.c.event == "ring", EVENTS.c.stamp >= bindparam("since"))
    .where(EVENTS.c.received > 0, ~EVENTS.c.replay)
    .group_by(EVENTS.c.door)
)
LAST_ANSWER = (
    select(CHANGES.c.kind, CHANGES.c.actor, CHANGES.c.stamp)
    .where(CHANGES.c.subject == bindparam("ring"))
    .where((CHANGES.c.kind == RING_UNLOCKED.name) | (CHANGES.c.kind == RING_IGNORED.name))
    .order_by(CHANGES.c.id.desc())
    .limit(1)
)
LATER_UNLOCK = (
    select(EVENTS.c.id)
    .with_hint(EVENTS, "INDEXED BY events_by_door")
    .where(EVENTS.c.door == bindparam("door"), EVENTS.c.id > bindparam("ring"))
    .where(EVENTS.c.stamp.between(bindparam("since"), bindparam("until")))
    .where(EVENTS.c.event == "remote", ~EVENTS.c.replay)
    .limit(1)
)


class Ring(Struct):
    id: int  # of its event
    door_id: str
    code: str  # what rang
    at: datetime  # by the console's clock
    # It is "unlocked" only on the door's word. An unlock that fails leaves it waiting.
    state: State
    answered_by: str | None  # None too if the door was unlocked in another way


def latest(site: Site, door: str) -> Ring | None:
    """Return the door's last ring, if that was within a day."""
    return next(iter(_latest(site, [door], SHOWN_FOR)), None)


def waiting(site: Site, doors: Collection[str]) -> list[Ring]:
    """Return the rings that still want an answer, at most one for each door."""
    return [ring for ring in _latest(site, doors, WAITS_FOR) if ring.state == "waiting"]


def by_id(site: Site, door: str, id: int) -> Ring | None:
    query = select(EVENTS).where(EVENTS.c.door == door, EVENTS.c.event == "ring")
    row = site.db.first(query.where(EVENTS.c.id == id)) if abs(id) < 2**63 else None
    return _ring(site, row) if row else None


def _latest(site: Site, doors: Collection[str], within: float) -> list[Ring]:
    # A door whose clock is slow has its rings listed that much earlier.
    slowest = min([0.0, *(site.presence.connections[door].skew for door in doors)])
    rows = site.db.rows(LATEST, {"since": site.clock.stamp() + slowest - within})
    return [_ring(site, row) for row in rows if row["door"] in doors and _age(site, row) <= within]


def _age(site: Site, row: Row) -> float:
    """Go by the door's own clock too, since a ring may have waited in its log."""
    now, skew = site.clock.stamp(), site.presence.connections[row["door"]].skew
    rang = datetime.fromisoformat(row["time"]).timestamp() - skew
    return now - min(rang, row["received"], now)


def _ring(site: Site, row: Row) -> Ring:
    age, answer = _age(site, row), site.db.first(LAST_ANSWER, {"ring": str(row["id"])})
    at = datetime.fromtimestamp(max(0, round(site.clock.stamp() - age)), UTC)
    state = _state(site, row, age, answer)
    is_overruled = state == "unlocked" and answer and answer["kind"] == RING_IGNORED.name
    by = answer["actor"] if answer and not is_overruled else None
    return Ring(row["id"], row["door"], row["code"], at, state, by)


def _state(site: Site, row: Row, age: float, answer: Row | None) -> State:
    patience = ANSWERED_WITHIN["unlock"]
    meanwhile = {"since": row["stamp"], "until": row["stamp"] + WAITS_FOR + patience}
    if site.db.scalar(LATER_UNLOCK, {"door": row["door"], "ring": row["id"], **meanwhile}):
        return "unlocked"
    if answer and answer["kind"] == RING_IGNORED.name:
        return "ignored"
    if answer and abs(site.clock.stamp() - answer["stamp"]) < patience:
        return "unlocking"
    return "waiting" if age <= WAITS_FOR else "missed"
