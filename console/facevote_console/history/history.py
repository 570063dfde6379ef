"""What happened at the doors."""

import codecs
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, tzinfo
from functools import cache
from itertools import chain
from typing import Any, BinaryIO, Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    FromClause,
    Select,
    bindparam,
    exists,
    func,
    literal_column,
    select,
    tuple_,
)

from facevote.batch.spreadsheet import write_csv
from facevote_access.events import COLUMNS, Code, Kind
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.history.dating import TOLERANCE
from facevote_console.site.core import Site

Topic = Literal["visit", "ring", "alarm", "open", "lock", "health"]
Query = Select[*tuple[Any, ...]]
AT_ONCE = 2000  # rows, so that no long job holds up a revocation
# The index for each field of a filter, from the one that narrows a search most.
INDEXES = {
    "person": "events_by_person",
    "door": "events_by_door",
    "code": "events_by_code",
    "event": "events_by_kind",
    "topic": "events_by_topic",
}
# A slow clock at a door must not bury an alarm, so the list of alarms goes by when each came.
ARRIVAL = func.max(EVENTS.c.stamp, EVENTS.c.received)
IS_ALARM = EVENTS.c.topic == literal_column("'alarm'")  # a partial index needs the very text


class Event(Struct):
    """With the keys of a door's own events first."""

    time: str
    event: str  # a newer door may send a kind or a code that this console does not know
    person: str | None
    reason: str
    score: float | None
    model: str
    replay: bool
    frame: int | None
    code: str
    nearest: str | None
    id: int
    door: str
    door_id: str
    person_id: str | None
    at: datetime  # `time`, or when it reached the console if the door's clock cannot be right
    has_snapshot: bool
    received: datetime | None  # None if it was imported
    way_out: bool  # a grant at a way out, which means that the person left

    @property
    def came_late(self) -> bool:
        return self.received is not None and (self.received - self.at).total_seconds() > TOLERANCE

    @property
    def is_misdated(self) -> bool:
        return abs((datetime.fromisoformat(self.time) - self.at).total_seconds()) > TOLERANCE


class Filter(NamedTuple):
    topic: Topic | None = None
    door: str | None = None
    person: str | None = None
    event: Kind | None = None
    code: Code | None = None
    since: datetime | None = None
    until: datetime | None = None

    def values(self) -> dict[str, Any]:
        """Return the fields that are set, as the parameters of `fitting`."""
        values = self._asdict()
        values["since"] = self.since and self.since.timestamp()
        values["until"] = self.until and self.until.timestamp()
        return {name: value for name, value in values.items() if value is not None}


def events(site: Site, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
    """Return the newest events that fit or, with `before`, those listed after that event."""
    values = wanted.values()
    query = _page(frozenset(values), wanted.topic == "alarm", before is not None)
    return _read(site, query, {**values, "limit": limit, "before": before})


def by_id(site: Site, id: int) -> Event | None:
    return next(iter(_read(site, _one(), {"id": id})), None)


def export(site: Site, wanted: Filter, file: BinaryIO) -> None:
    columns = (*COLUMNS, "door")

    def rows() -> Iterator[list[object]]:
        before = None
        while page := events(site, wanted, AT_ONCE, before):
            yield from ([getattr(each, column) for column in columns] for each in page)
            before = page[-1].id

    with site.db.read():
        write_sheet(file, columns, rows())


def write_sheet(file: BinaryIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    file.write(codecs.BOM_UTF8)  # or Excel garbles accents
    write_csv(file, chain([header], rows))


def fitting(query: Query, fields: frozenset[str], are_alarms: bool = False) -> Query:
    """Narrow a query on EVENTS by a parameter for each of these fields of a filter."""
    tested = [name for name in INDEXES if name in fields]
    index = INDEXES[tested[0]] if tested else "events_by_time"
    if are_alarms:
        tested.remove("topic")
        query = query.where(IS_ALARM)
        if "person" not in fields:
            index = "alarms_by_arrival"
    query = query.where(*(EVENTS.c[name] == bindparam(name) for name in tested))
    if "since" in fields:
        query = query.where(_listed_time(are_alarms) >= bindparam("since"))
    if "until" in fields:
        query = query.where(EVENTS.c.stamp < bindparam("until"))
    return query.with_hint(EVENTS, f"INDEXED BY {index}")


def _listed_time(are_alarms: bool) -> ColumnElement[float]:
    return ARRIVAL if are_alarms else EVENTS.c.stamp


@cache
def _page(fields: frozenset[str], are_alarms: bool, is_later_page: bool) -> Query:
    """Build a page's query. It finds the ids in an index alone, and reads only their rows."""
    time, id = _listed_time(are_alarms), EVENTS.c.id
    ids = fitting(select(id), fields, are_alarms)
    if is_later_page:
        last = select(time, id).where(id == bindparam("before")).correlate(None)
        ids = ids.where(tuple_(time, id) < last.scalar_subquery())
    found = ids.order_by(time.desc(), id.desc()).limit(bindparam("limit")).subquery()
    return _with_names(found.join(EVENTS, id == found.c.id)).order_by(time.desc(), id.desc())


@cache
def _one() -> Query:
    return _with_names(EVENTS).where(EVENTS.c.id == bindparam("id"))


def _with_names(source: FromClause) -> Query:
    person, nearest = PEOPLE.alias("who"), PEOPLE.alias("whom")
    plain = "id", "time", "stamp", "received", "event", "code", "reason", "score", "model"
    return select(
        *EVENTS.c[*plain, "replay", "frame", "door", "person", "way_out"],
        DOORS.c.name.label("door_name"),
        func.coalesce(person.c.name, EVENTS.c.name).label("person_name"),
        func.coalesce(nearest.c.name, EVENTS.c.nearest_name).label("nearest_name"),
        exists().where(SNAPSHOTS.c.event == EVENTS.c.id).label("has_snapshot"),
    ).select_from(
        source.join(DOORS, DOORS.c.id == EVENTS.c.door)
        .outerjoin(person, person.c.id == EVENTS.c.person)
        .outerjoin(nearest, nearest.c.id == EVENTS.c.nearest)
    )


def _read(site: Site, query: Query, values: dict[str, Any]) -> list[Event]:
    zone = site.zone
    return [_event(row, zone) for row in site.db.rows(query, values)]


def _event(row: Row, zone: tzinfo) -> Event:
    return Event(
        time=datetime.fromisoformat(row["time"]).astimezone(zone).isoformat("T", "milliseconds"),
        event=row["event"],
        person=row["person_name"],
        reason=row["reason"],
        score=row["score"],
        model=row["model"],
        replay=row["replay"],
        frame=row["frame"],
        code=row["code"],
        nearest=row["nearest_name"],
        id=row["id"],
        door=row["door_name"],
        door_id=row["door"],
        person_id=row["person"],
        at=datetime.fromtimestamp(row["stamp"], UTC),
        has_snapshot=row["has_snapshot"],
        received=datetime.fromtimestamp(row["received"], UTC) if row["received"] else None,
        way_out=row["way_out"],
    )
