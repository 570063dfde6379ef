"""Who changed what."""

from datetime import UTC, datetime
from typing import Any, BinaryIO

from msgspec import Struct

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
        "changes.id < ?": before,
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


def select(site: Site, where: str, values: list[Any], limit: int) -> list[Change]:
    rows = site.db.all(
        "SELECT changes.id, stamp, actor, what, detail, doors.name, people.id, people.name "
        "FROM changes LEFT JOIN doors ON doors.id = door LEFT JOIN people ON people.id = person "
        f"WHERE {where} ORDER BY changes.id DESC LIMIT ?",
        *values,
        limit,
    )
    return [
        Change(
            id, datetime.fromtimestamp(stamp, UTC), actor, _told(what, name), detail, door, person
        )
        for id, stamp, actor, what, detail, door, person, name in rows
    ]


def _told(what: str, name: str | None) -> str:
    return what.replace("{}", name or "someone" + " (erased since)" * (what != "erased {}"))
