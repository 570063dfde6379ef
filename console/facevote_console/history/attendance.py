"""Attendance: for each person and day, when they first came in and last went out."""

import json
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cache
from itertools import islice
from typing import BinaryIO, NamedTuple

from msgspec import Struct
from sqlalchemy import bindparam, func, select

from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Refused
from facevote_console.history.history import Query, write_sheet
from facevote_console.history.visitors import IS_REAL_GRANT, start_of
from facevote_console.limits import MAX_ATTENDANCE_DAYS, MAX_ATTENDANCE_ROWS
from facevote_console.site.core import Site

COLUMNS = ("date", "name", "external_id", "guest", "first_in", "last_out", "last_seen", "doors")
PLACES_A_DAY = 10**7  # a cursor is a day's number times this, plus a place in that day
YEARS = range(1970, 3000)


class Attendance(Struct):
    date: date
    name: str
    person_id: str | None
    external_id: str | None
    guest: bool
    first_in: datetime | None
    last_out: datetime | None
    last_seen: datetime  # it is later than `last_out` if they came in again
    doors: list[str]


class Period(NamedTuple):
    first: date
    last: date


def period(site: Site, since: str, until: str) -> Period:
    """Read two typed dates. The last is today unless it is given, and the first is the last."""
    last = _date(until, "until") if until else site.clock.now().astimezone(site.zone).date()
    first = _date(since, "since") if since else last
    if first > last:
        raise Refused("The last day is earlier than the first.", "until")
    if (last - first).days >= MAX_ATTENDANCE_DAYS:
        raise Refused(f"Ask for at most {MAX_ATTENDANCE_DAYS} days at a time.", "since")
    return Period(first, last)


def _date(typed: str, field: str) -> date:
    try:
        if (day := date.fromisoformat(typed.strip())).year in YEARS:
            return day
    except ValueError:
        pass
    raise Refused("Write a date like 2027-03-01.", field)


def find(
    site: Site, days: Period, person: str | None, limit: int, cursor: int = 0
) -> tuple[list[Attendance], int | None]:
    """Return some rows by day and name, and the cursor of the next ones if there are any."""
    with site.db.read():
        found = list(islice(_rows(site, days, person, cursor, limit + 1), limit + 1))
    return [row for _, row in found[:limit]], found[limit][0] if found[limit:] else None


def export(site: Site, days: Period, person: str | None, file: BinaryIO) -> None:
    def cells() -> Iterator[list[object]]:
        for count, (_, row) in enumerate(_rows(site, days, person)):
            if count == MAX_ATTENDANCE_ROWS:
                raise Refused(f"That is over {count:,} rows. Ask for fewer days.", "since")
            times = (x and x.isoformat() for x in (row.first_in, row.last_out, row.last_seen))
            guest = "yes" if row.guest else "no"
            yield [str(row.date), row.name, row.external_id, guest, *times, "; ".join(row.doors)]

    with site.db.read():
        write_sheet(file, COLUMNS, cells())


def _rows(
    site: Site, days: Period, person: str | None, cursor: int = 0, most: int = -1
) -> Iterator[tuple[int, Attendance]]:
    """Yield each row with its cursor, and at most `most` of one day."""
    zone, doors = site.zone, dict(site.db.scan(DOORS.c.id, DOORS.c.name))
    from_day, from_place = divmod(cursor, PLACES_A_DAY)

    def local(stamp: float) -> datetime:
        return datetime.fromtimestamp(int(stamp), zone)

    for number in range(max(days.first.toordinal(), from_day), days.last.toordinal() + 1):
        day, offset = date.fromordinal(number), from_place if number == from_day else 0
        bounds = {"since": start_of(day, zone), "until": start_of(day + timedelta(days=1), zone)}
        values = bounds | {"person": person, "limit": most, "offset": offset}
        for place, row in enumerate(site.db.rows(_one_day(person is not None), values), offset):
            attendance = Attendance(
                day,
                row["name"],
                row["person"],
                row["external_id"],
                guest=bool(row["is_guest"]),
                first_in=row["first_in"] and local(row["first_in"]),
                last_out=row["last_out"] and local(row["last_out"]),
                last_seen=local(row["last_seen"]),
                doors=sorted(doors[door] for door in json.loads(row["doors"])),
            )
            yield number * PLACES_A_DAY + place, attendance


@cache
def _one_day(is_for_one: bool) -> Query:
    stamp, whose = EVENTS.c.stamp, func.coalesce(*EVENTS.c["person", "other_id", "name"])
    grants = (
        select(
            whose.label("whose"),
            EVENTS.c.person,
            func.max(EVENTS.c.name).label("name"),
            func.max(EVENTS.c.code == "pass").label("is_guest"),
            func.min(stamp).filter(~EVENTS.c.way_out).label("first_in"),
            func.max(stamp).filter(EVENTS.c.way_out).label("last_out"),
            func.max(stamp).label("last_seen"),
            func.json_group_array(EVENTS.c.door.distinct()).label("doors"),
        )
        .where(IS_REAL_GRANT, stamp >= bindparam("since"), stamp < bindparam("until"))
        .where(EVENTS.c.person == bindparam("person") if is_for_one else whose.is_not(None))
        .with_hint(EVENTS, f"INDEXED BY events_by_{'person' if is_for_one else 'kind'}")
        .group_by(whose)
        .subquery()
    )
    return (
        select(
            func.coalesce(PEOPLE.c.name, grants.c.name, "").label("name"),
            grants.c.person,
            PEOPLE.c.external_id,
            *grants.c["is_guest", "first_in", "last_out", "last_seen", "doors"],
        )
        .outerjoin_from(grants, PEOPLE, PEOPLE.c.id == grants.c.person)
        .order_by(func.coalesce(PEOPLE.c.key, func.lower(grants.c.name)), grants.c.whose)
        .limit(bindparam("limit"))
        .offset(bindparam("offset"))
    )
