"""What happened at the doors."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, tzinfo
from itertools import chain
from typing import Any, BinaryIO, Literal, NamedTuple

from msgspec import Struct

from facevote.batch.spreadsheet import write_csv
from facevote_access.events import COLUMNS, Code, Kind
from facevote_console.db.database import Row
from facevote_console.site.core import Site

Topic = Literal["visit", "alarm", "lock", "health"]
CHARTED = 10_000  # the latest visits, at most
AT_ONCE = 2000  # rows, so that no long job holds up a revocation


class Event(Struct):
    """With the keys of a door's own events first."""

    time: str
    event: Kind
    person: str | None
    reason: str
    score: float | None
    model: str
    replay: bool
    frame: int | None
    code: str  # a newer door may send one that this console does not know
    nearest: str | None
    id: int
    door: str
    door_id: str
    person_id: str | None
    at: datetime  # `time`, or when it reached the console if the door's clock cannot be right
    has_snapshot: bool


class Filter(NamedTuple):
    topic: Topic | None = None
    door: str | None = None
    person: str | None = None
    event: Kind | None = None
    code: Code | None = None
    since: datetime | None = None
    until: datetime | None = None

    def sql(self) -> tuple[str, list[Any]]:
        """The FROM and WHERE of a query, with the index that narrows it most."""
        tests = {
            "e.person = ?": self.person,
            "e.door = ?": self.door,
            "e.code = ?": self.code,
            "e.event = ?": self.event,
            "e.topic = ?": self.topic,
            "e.stamp >= ?": self.since and self.since.timestamp(),
            "e.stamp < ?": self.until and self.until.timestamp(),
        }
        used = {test: value for test, value in tests.items() if value is not None}
        indexes = zip(("person", "door", "code", "kind", "topic"), tests.values())
        index = next((name for name, value in indexes if value is not None), "time")
        where = " AND ".join(used) or "true"
        return f"events AS e INDEXED BY events_by_{index} WHERE {where}", [*used.values()]


def events(site: Site, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
    """Newest first, from after the event `before`."""
    source, values = wanted.sql()
    if before is not None:
        source += " AND (e.stamp, e.id) < (SELECT stamp, id FROM events WHERE id = ?)"
        values.append(before)
    return _select(site, source, values, limit)


def by_id(site: Site, id: int) -> list[Event]:
    return _select(site, "events AS e WHERE e.id = ?", [id], 1)


def _select(site: Site, source: str, values: list[Any], limit: int) -> list[Event]:
    rows = site.db.all(
        "SELECT e.*, doors.name AS door_name, coalesce(who.name, e.name) AS who, "
        "coalesce(whom.name, nearest_name) AS whom, "
        "EXISTS (SELECT 1 FROM snapshots WHERE event = e.id) AS has_snapshot "
        f"FROM (SELECT e.id FROM {source} ORDER BY e.stamp DESC, e.id DESC LIMIT ?) "
        "JOIN events AS e USING (id) JOIN doors ON doors.id = e.door "
        "LEFT JOIN people AS who ON who.id = e.person "
        "LEFT JOIN people AS whom ON whom.id = nearest "
        "ORDER BY e.stamp DESC, e.id DESC",
        *values,
        limit,
    )
    zone = site.zone
    return [_event(row, zone) for row in rows]


def _event(row: Row, zone: tzinfo) -> Event:
    return Event(
        **{key: row[key] for key in ("event", "reason", "score", "model", "frame", "code", "id")},
        time=datetime.fromisoformat(row["time"]).astimezone(zone).isoformat("T", "milliseconds"),
        person=row["who"],
        nearest=row["whom"],
        replay=bool(row["replay"]),
        door=row["door_name"],
        door_id=row["door"],
        person_id=row["person"],
        at=datetime.fromtimestamp(row["stamp"], UTC),
        has_snapshot=bool(row["has_snapshot"]),
    )


def export(site: Site, wanted: Filter, file: BinaryIO) -> None:
    def rows() -> Iterator[list[object]]:
        before = None
        while page := events(site, wanted, AT_ONCE, before):
            yield from ([getattr(each, column) for column in (*COLUMNS, "door")] for each in page)
            before = page[-1].id

    with site.db.read():
        write_sheet(file, (*COLUMNS, "door"), rows())


class Tally(NamedTuple):
    let_in: list[int]  # by hour of the day
    refused: list[int]
    causes: list[tuple[str, int]]
    is_partial: bool

    @property
    def totals(self) -> list[int]:
        return [*map(sum, zip(self.let_in, self.refused))]


def tally(site: Site, wanted: Filter) -> Tally:
    source, values = wanted._replace(topic="visit").sql()
    rows = site.db.all(
        "SELECT CAST(stamp / 900 AS INTEGER) AS quarter, "
        "iif(event = 'denied', code, NULL) AS cause, count(*) "
        f"FROM (SELECT stamp, event, code FROM {source} ORDER BY stamp DESC LIMIT {CHARTED}) "
        "WHERE event != 'exit' GROUP BY quarter, cause",
        *values,
    )
    let_in, refused, causes, zone = [0] * 24, [0] * 24, Counter[str](), site.zone
    for quarter, cause, count in rows:
        (refused if cause else let_in)[datetime.fromtimestamp(quarter * 900, zone).hour] += count
        if cause:
            causes[cause] += count
    more = site.db.one(f"SELECT 1 FROM {source} LIMIT 1 OFFSET {CHARTED}", *values)
    return Tally(let_in, refused, causes.most_common(), bool(more))


def write_sheet(file: BinaryIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    file.write(codecs.BOM_UTF8)  # or Excel garbles accents
    write_csv(file, chain([header], rows))
