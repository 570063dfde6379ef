"""Guest passes. Only a code's digest is kept, so it can be shown just once."""

import json
from collections.abc import Collection
from datetime import datetime, time, timedelta
from typing import Literal

import sqlalchemy
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, insert, literal_column, select

from facevote_access.keys import key_digest, new_pass_code
from facevote_access.moments import parse_moment
from facevote_console.access.groups import usable_doors
from facevote_console.changes.access import PASS_ERASED, PASS_MADE, PASS_WITHDRAWN
from facevote_console.db.database import Row
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.backup import HELD_BACK, RESTORED_VALUES
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import ERASED
from facevote_console.db.tables.roll_call import ROLL_MARKS
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import LONGEST_PASS, MAX_PASSES
from facevote_console.site import first_door
from facevote_console.site.checks import checked_period, clean_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.typed_dates import day_in_words

State = Literal["valid", "not started", "ended", "used", "withdrawn"]


class Pass(Struct):
    id: str
    name: str
    starts: datetime
    ends: datetime
    doors: list[str]
    once: bool
    state: State
    code: str | None = None  # the text in the QR code; only when it is made


def _state(row: Row, now: float) -> State:
    if row["withdrawn"]:
        return "withdrawn"
    if row["once"] and row["used"]:
        return "used"
    if row["ends"] <= now:
        return "ended"
    return "not started" if row["starts"] > now else "valid"


def _passes(site: Site, rows: Collection[Row]) -> list[Pass]:
    now, zone = site.clock.stamp(), site.zone
    return [
        Pass(
            row["id"],
            row["name"],
            starts=datetime.fromtimestamp(row["starts"], zone),
            ends=datetime.fromtimestamp(row["ends"], zone),
            doors=json.loads(row["doors"]),
            once=row["once"],
            state=_state(row, now),
        )
        for row in rows
    ]


def get(site: Site, id: str) -> Pass:
    return _passes(site, [site.row(PASSES, id)])[0]


def count(site: Site) -> int:
    return site.db.count(PASSES)


def latest(site: Site, limit: int, offset: int = 0) -> list[Pass]:
    """Return a page of them, newest first, with those that no longer work last."""
    is_over = PASSES.c.withdrawn | (PASSES.c.once & PASSES.c.used) | _has_ended(site)
    return _page(site, is_over, limit, offset)


def in_steady_order(site: Site, limit: int, offset: int) -> list[Pass]:
    """Return a page in which withdrawing moves no pass, so a second click meets no neighbour."""
    return _page(site, _has_ended(site), limit, offset)


def _has_ended(site: Site) -> ColumnElement[bool]:
    return PASSES.c.ends <= site.clock.stamp()


def _page(site: Site, goes_last: ColumnElement[bool], limit: int, offset: int) -> list[Pass]:
    query = select(PASSES).order_by(goes_last, sqlalchemy.desc(literal_column("rowid")))
    return _passes(site, site.db.rows(query.limit(limit).offset(offset)))


def usual_doors(site: Site) -> list[str]:
    """Return the site's first door, or none if that has been removed or unpaired."""
    is_first = DOORS.c.id == first_door.id_of(site)
    return site.db.scalars(select(DOORS.c.id).where(is_first, DOORS.c.state != "unpaired"))


def make(
    site: Site,
    by: Actor,
    name: str,
    starts: str | None,
    ends: str,
    doors: Collection[str] | None,
    once: bool,
) -> Pass:
    """Make a pass. With no `doors` it is for the site's first, even if that is yet to be added."""
    id, code, name = new_id(), new_pass_code(), clean_name(name)
    with site.db.write():
        first, last = _period(site, starts, ends)
        chosen, now = _doors(site, doors), site.clock.stamp()
        if site.db.count(PASSES, PASSES.c.ends > now) >= MAX_PASSES:
            raise Conflict(f"A site can have at most {MAX_PASSES:,} passes that have not ended.")
        digest = key_digest("pass", code, site.db.fact("salt"))
        fields = {"name": name, "starts": first.timestamp(), "ends": last.timestamp(), "once": once}
        site.db.insert(
            PASSES, id=id, digest=digest, doors=json.dumps(chosen), created=now, **fields
        )
        site.record(by, PASS_MADE, subject=id, after=fields | {"doors": chosen})
        return replace(get(site, id), code=code)


def _period(site: Site, starts: str | None, ends: str) -> tuple[datetime, datetime]:
    period, now = checked_period(site, starts, ends), site.clock.now()
    if not period["ends"]:
        raise Refused("A pass needs an end.", "ends")
    first = parse_moment(period["starts"], site.zone) if period["starts"] else now
    last = parse_moment(period["ends"], site.zone, is_end=True)
    if last <= now:
        raise Refused("That end has already passed, so the pass would never work.", "ends")
    if last - first > timedelta(LONGEST_PASS):
        raise Refused(f"A pass must end after it starts, and within {LONGEST_PASS} days.", "ends")
    return first, last


def _doors(site: Site, chosen: Collection[str] | None) -> list[str]:
    if chosen:
        return usable_doors(site, chosen)
    if chosen is not None:
        raise Refused("Choose a door.", "doors")
    usual = usual_doors(site)
    if not usual and first_door.id_of(site):
        raise Refused("The site's first door is gone, so say which doors the pass opens.", "doors")
    return usual


def withdraw(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        given = get(site, id)
        if given.state != "withdrawn":
            site.db.update(PASSES, id, withdrawn=True)
            after = {"withdrawn": True, "name": given.name, "doors": given.doors}
            site.record(by, PASS_WITHDRAWN, subject=id, before={"withdrawn": False}, after=after)


def erase(site: Site, by: Actor, id: str) -> None:
    """Erase a pass with its name and its visits, here and at every door."""
    with site.db.write():
        site.row(PASSES, id)
        delete(site, id)
        site.record(by, PASS_ERASED, subject=id)
    site.forget_deleted()


def delete(site: Site, id: str) -> None:
    """Do the database's part of an erasure, inside a write."""
    site.db.execute(sqlalchemy.delete(PASSES).where(PASSES.c.id == id))
    site.db.execute(sqlalchemy.delete(EVENTS).where(EVENTS.c.other_id == id))
    site.db.execute(sqlalchemy.delete(ROLL_MARKS).where(ROLL_MARKS.c.key == id))
    for table in (HELD_BACK, RESTORED_VALUES):
        site.db.execute(sqlalchemy.delete(table).where(table.c.subject == id))
    site.forget_details(id)
    site.db.execute(insert(ERASED).prefix_with("OR REPLACE"), {"id": id, "former": None})


def period_in_words(given: Pass) -> str:
    """Say when a pass works. One that ends at a midnight ends with the day before."""
    starts, ends = given.starts, given.ends
    ends_at_midnight = ends.time() == time()
    last_day = ends.date() - timedelta(days=1) if ends_at_midnight else ends.date()
    first, last = day_in_words(starts), day_in_words(last_day)
    if ends_at_midnight and starts.time() == time():
        return f"{first}, all day" if first == last else f"{first} to the end of {last}"
    if first == last:
        end = "24:00" if ends_at_midnight else f"{ends:%H:%M}"
    else:
        end = f"the end of {last}" if ends_at_midnight else f"{last} {ends:%H:%M}"
    return f"{first} {starts:%H:%M} to {end}"
