"""Who changed what."""

from datetime import UTC, datetime
from functools import cache
from typing import BinaryIO, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, select

from facevote_console.changes.catalogue import KINDS
from facevote_console.changes.kind import UNTYPED
from facevote_console.changes.people import PERSON_ERASED
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.history.door_changes import bears_on_door
from facevote_console.history.history import Query, write_sheet
from facevote_console.site.core import Site

NEWEST_FIRST = (
    select(CHANGES, DOORS.c.name.label("door_name"), PEOPLE.c.name.label("person_name"))
    .add_columns(ERASED.c.id.label("erased_id"))
    .outerjoin(ERASED, ERASED.c.id == CHANGES.c.person)
    .outerjoin(DOORS, DOORS.c.id == CHANGES.c.door)
    .outerjoin(PEOPLE, PEOPLE.c.id == CHANGES.c.person)
    .order_by(CHANGES.c.id.desc())
)
CONDITIONS = {
    "person": CHANGES.c.person == bindparam("person"),
    "door": bears_on_door(),
    "group": CHANGES.c.grp == bindparam("group"),
    "actor": CHANGES.c.actor == bindparam("actor"),
    "kind": CHANGES.c.kind == bindparam("kind"),
    "since": CHANGES.c.stamp >= bindparam("since"),
    "until": CHANGES.c.stamp < bindparam("until"),
    "before": CHANGES.c.id < bindparam("before"),
}


class Change(Struct):
    id: int
    time: datetime
    actor: str
    what: str
    detail: str | None
    door: str | None
    person_id: str | None  # None once they are erased
    kind: str
    door_id: str | None
    group_id: int | None
    subject_id: str | None  # of anything else that it is about: a pass, an account, a token


class ChangeFilter(NamedTuple):
    person: str | None = None
    door: str | None = None  # with the changes to who may use it
    group: int | None = None
    actor: str | None = None
    kind: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def find(site: Site, wanted: ChangeFilter, limit: int, before: int | None = None) -> list[Change]:
    """Return the newest changes that fit, with ids below `before`. A `limit` of -1 is none."""
    values = wanted._asdict() | {"before": before}
    values["since"] = wanted.since and wanted.since.timestamp()
    values["until"] = wanted.until and wanted.until.timestamp()
    query = _query(tuple(name for name, value in values.items() if value is not None))
    return [_change(row) for row in site.db.rows(query, values | {"limit": limit})]


def matching(site: Site, *conditions: ColumnElement[bool], limit: int | None) -> list[Change]:
    """Return the changes that meet all these conditions on CHANGES, newest first."""
    return [_change(row) for row in site.db.rows(NEWEST_FIRST.where(*conditions).limit(limit))]


def export(site: Site, wanted: ChangeFilter, file: BinaryIO) -> None:
    zone, rows = site.zone, []
    for change in find(site, wanted, limit=-1):
        time = change.time.astimezone(zone).isoformat(timespec="seconds")
        rows.append((time, change.actor, change.what, change.detail, change.door, change.kind))
    write_sheet(file, ("time", "who", "what", "detail", "door", "kind"), rows)


@cache
def _query(fields: tuple[str, ...]) -> Query:
    return NEWEST_FIRST.where(*(CONDITIONS[name] for name in fields)).limit(bindparam("limit"))


def _change(row: Row) -> Change:
    kind, detail = KINDS.get(row["kind"], UNTYPED), row["old_detail"]
    if not row["old_sentence"] and (row["before"] or row["after"]):
        detail = kind.detail(row["before"] or {}, row["after"] or {})
    is_erasure = kind is PERSON_ERASED
    why_nameless = "erased since" if row["erased_id"] else "removed by a restore"
    nameless = "someone" if is_erasure else f"someone ({why_nameless})"
    sentence = row["old_sentence"] or kind.sentence
    return Change(
        id=row["id"],
        time=datetime.fromtimestamp(row["stamp"], UTC),
        actor=row["actor"],
        what=sentence.replace("{person}", row["person_name"] or nameless),
        detail=detail,
        door=row["door_name"],
        person_id=row["person"] if row["person_name"] else None,
        kind=row["kind"],
        door_id=row["door"],
        group_id=row["grp"],
        # A program that keeps its own copy of someone needs their id, to erase that too.
        subject_id=row["person"] if is_erasure else row["subject"],
    )
