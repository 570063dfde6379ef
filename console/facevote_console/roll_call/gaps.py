"""Why a roll call's list may lack someone: what its doors have not seen, or not reported."""

from collections.abc import Iterator
from typing import Literal

from sqlalchemy import bindparam, select

from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.history import EVENTS
from facevote_console.history.dating import TOLERANCE
from facevote_console.site.core import Site

Cause = Literal["offline", "unsent", "too-old", "wrong-clock", "stood-open"]
IN_USE = select(*DOORS.c["id", "name", "must_reconcile"]).where(DOORS.c.state == "paired")
STANDING_OPEN = ("open-hours", "hold")
STOOD_OPEN = (
    select(EVENTS.c.door)
    .where(EVENTS.c.code.in_(STANDING_OPEN), EVENTS.c.stamp >= bindparam("since"))
    .where(EVENTS.c.event.in_(("unlocked", "locked")))
    .with_hint(EVENTS, "INDEXED BY events_by_code")
)


def of_doors(site: Site, since: float) -> dict[Cause, list[str]]:
    """Return the names of the doors that have each kind of gap, for a list from `since`."""
    found: dict[Cause, list[str]] = {}
    stood_open = set(site.db.execute(STOOD_OPEN, {"since": since}).scalars())
    for door in site.db.rows(IN_USE.order_by(DOORS.c.key)):
        for cause in _causes(site, door, door["id"] in stood_open):
            found.setdefault(cause, []).append(door["name"])
    return found


def _causes(site: Site, door: Row, stood_open: bool) -> Iterator[Cause]:
    connection = site.presence.connections[door["id"]]
    status = connection.live
    if stood_open or (status and status.opening and status.opening.cause in STANDING_OPEN):
        yield "stood-open"
    if status is None:
        yield "offline"
        return
    if status.has_unsent or door["must_reconcile"]:
        yield "unsent"
    elif status.has_unsent is None:
        yield "too-old"
    if abs(connection.skew) > TOLERANCE:
        yield "wrong-clock"
