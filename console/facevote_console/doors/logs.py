"""Whether each door's own log goes by the site's retention, as far as the door has said."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from facevote_access.protocol import Retention
from facevote_console.doors import doors
from facevote_console.doors.doors import Door
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import read_retention

State = Literal["unpaired", "too-old", "unconfirmed", "time-unknown", "holds-more", "within"]


class DoorLog(Struct):
    id: str
    name: str
    state: State  # when it was last heard
    online: bool
    seen: datetime | None
    has_model: bool  # it runs the newest, which lacks every face that was erased
    own_days: int | None  # for which its own settings keep events
    events: int | None  # that it holds beyond the retention, like the next; None is not known
    snapshots: int | None


def every(site: Site) -> list[DoorLog]:
    asked = read_retention(site.db)
    return [_log(door, asked) for door in doors.every(site) if door.state != "waiting"]


def _log(door: Door, asked: Retention) -> DoorLog:
    state, log = _state(door, asked), door.abilities.log if door.abilities else None
    counted = log if state in ("holds-more", "within") else None
    return DoorLog(
        door.id,
        door.name,
        state,
        door.online,
        door.seen,
        door.in_sync,
        own_days=log.own_days if log else None,
        events=counted.events if counted else None,
        snapshots=counted.snapshots if counted else None,
    )


def _state(door: Door, asked: Retention) -> State:
    if door.state == "unpaired":
        return "unpaired"
    if door.abilities is None or door.is_copied:
        return "unconfirmed"
    log = door.abilities.log
    if log is None:
        return "too-old"
    if log.retention != asked:
        return "unconfirmed"
    if not door.abilities.is_time_known:
        return "time-unknown"
    return "holds-more" if log.events or log.snapshots else "within"
