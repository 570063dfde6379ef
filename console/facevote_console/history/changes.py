"""Who changed what."""

from datetime import UTC, datetime
from typing import Any, BinaryIO

import sqlalchemy
from msgspec import Struct
from sqlalchemy import ColumnElement

from facevote_console.changes.catalogue import KINDS
from facevote_console.changes.people import PERSON_ERASED
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.history.history import Filter, write_sheet
from facevote_console.site.core import Site


class Change(Struct):
    id: int
    time: datetime
    actor: str
    what: str
    detail: str | None
    door: str | None
    person_id: str | None
    kind: str


def latest(
    site: Site,
    limit: int,
    before: int | None = None,
    person: str | None = None,
    door: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[Change]:
    """Newest first."""
    tests = {
        "id < ?": before,
        "person = ?": person,
        "door = ?": door,
        "stamp >= ?": since and since.timestamp(),
        "stamp < ?": until and until.timestamp(),
    }
    used = {test: value for test, value in tests.items() if value is not None}
    return select(site, " AND ".join(used) or "true", [*used.values()], limit)


def export(site: Site, wanted: Filter, file: BinaryIO) -> None:
    found = latest(site, -1, None, wanted.person, wanted.door, wanted.since, wanted.until)
    rows = (
        (
            x.time.astimezone(site.zone).isoformat(timespec="seconds"),
            x.actor,
            x.what,
            x.detail,
            x.door,
        )
        for x in found
    )
    write_sheet(file, ("time", "who", "what", "detail", "door"), rows)


def select(site: Site, where: str, values: list[Any], limit: int) -> list[Change]:  # TRANSITIONAL
    query = f"SELECT id FROM changes WHERE {where} ORDER BY id DESC LIMIT ?"
    return matching(site, CHANGES.c.id.in_(site.db.column(query, *values, limit)), limit=limit)


def matching(site: Site, *conditions: ColumnElement[bool], limit: int | None) -> list[Change]:
    """Return the changes that meet all these conditions on CHANGES, newest first."""
    query = (
        sqlalchemy.select(
            CHANGES, DOORS.c.name.label("door_name"), PEOPLE.c.name.label("person_name")
        )
        .outerjoin(DOORS, DOORS.c.id == CHANGES.c.door)
        .outerjoin(PEOPLE, PEOPLE.c.id == CHANGES.c.person)
        .where(*conditions)
        .order_by(CHANGES.c.id.desc())
        .limit(limit)
    )
    return [_change(row) for row in site.db.rows(query)]


def _change(row: Row) -> Change:
    kind, detail = KINDS[row["kind"]], row["old_detail"]
    if not row["old_sentence"] and (row["before"] or row["after"]):
        detail = kind.detail(row["before"] or {}, row["after"] or {})
    nameless = "someone" if kind is PERSON_ERASED else "someone (erased since)"
    sentence = row["old_sentence"] or kind.sentence
    return Change(
        row["id"],
        datetime.fromtimestamp(row["stamp"], UTC),
        row["actor"],
        what=sentence.replace("{person}", row["person_name"] or nameless),
        detail=detail,
        door=row["door_name"],
        person_id=row["person"] if row["person_name"] else None,
        kind=kind.name,
    )
