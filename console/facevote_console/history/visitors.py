"""Whom the doors have let in or out: the site's people, guests, and anyone known only by name."""

from datetime import date, datetime, time, tzinfo
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import and_, bindparam, func, select

from facevote_console.db.database import Row
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Site
from facevote_models.names import name_key

IS_REAL_GRANT = and_(EVENTS.c.event == "granted", ~EVENTS.c.replay)
_IS_RECENT = EVENTS.c.stamp >= bindparam("since")
_FACTS = EVENTS.c["id", "stamp", "door", "way_out", "code"]

# One look-up for each person, so the time does not grow with the number of events.
_THEIR_LAST = (
    select(EVENTS.c.id)
    .where(EVENTS.c.person == PEOPLE.c.id, _IS_RECENT, IS_REAL_GRANT)
    .with_hint(EVENTS, "INDEXED BY events_by_person")
    .order_by(EVENTS.c.stamp.desc(), EVENTS.c.id.desc())
    .limit(1)
    .correlate(PEOPLE)
)
_OF_PEOPLE = select(EVENTS.c.person, PEOPLE.c.name, *_FACTS).join_from(
    PEOPLE, EVENTS, EVENTS.c.id == _THEIR_LAST.scalar_subquery()
)
_OF_ONE = _OF_PEOPLE.where(PEOPLE.c.id == bindparam("only"))
_OF_OTHERS = (
    select(EVENTS.c.other_id, EVENTS.c.name, *_FACTS)
    .where(EVENTS.c.name.is_not(None), _IS_RECENT, IS_REAL_GRANT)
    .with_hint(EVENTS, "INDEXED BY named_events_by_time")
    .order_by(EVENTS.c.stamp, EVENTS.c.id)
)


class LastGrant(NamedTuple):
    name: str
    event: int
    stamp: float
    door: str  # its id
    is_way_out: bool
    is_guest: bool


def last_grants(site: Site, since: float, only: str | None = None) -> dict[str, LastGrant]:
    """Return each one's latest grant since then, by their id, their pass's, or `key_of_name`."""
    values, of_people = {"since": since, "only": only}, _OF_PEOPLE if only is None else _OF_ONE
    found = {row["person"]: _grant(row) for row in site.db.rows(of_people, values)}
    for row in site.db.rows(_OF_OTHERS, values):
        key = row["other_id"] or key_of_name(row["name"])
        if only in (None, key) and (key not in found or found[key].stamp <= row["stamp"]):
            found[key] = _grant(row)
    return found


def _grant(row: Row) -> LastGrant:
    is_guest = row["code"] == "pass"
    return LastGrant(row["name"], row["id"], row["stamp"], row["door"], row["way_out"], is_guest)


def key_of_name(name: str) -> str:
    """Return what stands for someone who has no id."""
    return f"name-{sha256(name_key(name).encode()).hexdigest()[:16]}"


def last_event(site: Site) -> int:
    return site.db.scalar(select(func.max(EVENTS.c.id))) or 0


def start_of(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()
