"""From the database's rows to the parts of a revision."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from sqlalchemy import select

from facevote_access.moments import parse_moment
from facevote_access.protocol import (
    GuestPass,
    Member,
    Permit,
    Retention,
    Revision,
)
from facevote_console.db.database import Database
from facevote_console.db.tables.access import ADMISSIONS, GROUPS, HOLIDAYS, PASSES
from facevote_console.db.tables.faces import BARRED, BARRED_AT_DOORS, WITHHELD_EVERYWHERE
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.learning import DOOR_ENROLMENTS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.site.clock import Clock
from facevote_console.site.erased_faces import read_erased_faces

ENDED_PASSES_STAY = 86400  # seconds, so that a door can say that a pass has ended
AGREED = "retention agreed"  # a fact that a new site has, and an upgraded one gets from an owner


def read_common(db: Database) -> Revision:
    """Return what every door is told. By itself it admits nobody."""
    preferences, erased = json.loads(db.fact("preferences")), db.rows(select(ERASED))
    return Revision(
        db.fact("id"),
        preferences["timezone"],
        permits={},
        members=[],
        holidays=[date.fromisoformat(day) for day in db.scalars(select(HOLIDAYS.c.day))],
        erased=[row["id"] for row in erased],
        erased_names=[row["former"] for row in erased if row["former"]],
        model=None,
        keeps_snapshots=preferences["snapshots"],
        salt=db.fact("salt"),
        retention=read_retention(db),
        erased_faces=read_erased_faces(db),
    )


def read_retention(db: Database) -> Retention:
    kept = json.loads(db.fact("preferences"))
    snapshot_days = kept["snapshot_days"] if kept["snapshots"] else 0
    return Retention(kept["days"], snapshot_days, bool(db.fact(AGREED)))


def parse_period(
    starts: str | None, ends: str | None, zone: ZoneInfo
) -> tuple[datetime | None, datetime | None]:
    """Return when a stored start and end fall. An end that is a date takes in that whole day."""
    return (
        parse_moment(starts, zone) if starts else None,
        parse_moment(ends, zone, is_end=True) if ends else None,
    )


def read_permits(db: Database, zone: ZoneInfo) -> defaultdict[str, dict[int, Permit]]:
    """Return each door's permits, by group."""
    permits = {}
    for row in db.rows(select(GROUPS)):
        hours, period = (
            tuple(json.loads(row["hours"])),
            parse_period(row["starts"], row["ends"], zone),
        )
        permits[row["id"]] = Permit(hours, *period, row["rests_on_holidays"])
    by_door: defaultdict[str, dict[int, Permit]] = defaultdict(dict)
    for door, group in db.scan(ADMISSIONS.c.door, ADMISSIONS.c.grp):
        by_door[door][group] = permits[group]
    return by_door


def read_members(
    db: Database, groups: dict[str, tuple[int, ...]], zone: ZoneInfo
) -> Iterable[Member]:
    pins: dict[tuple[str, str], str] = {}
    cards: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    numbers: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    keys = db.scan(KEYS.c.person, KEYS.c.kind, KEYS.c.digest, KEYS.c.number_digest)
    for person, kind, key, number in keys:
        if number:
            numbers[person] += (number,)
        if kind != "card":
            pins[person, kind] = key
        elif key != number:
            cards[person] += (key,)
    barred = set(db.scalars(BARRED))
    people = db.scan(PEOPLE.c.id, PEOPLE.c.name, PEOPLE.c.revoked, PEOPLE.c.starts, PEOPLE.c.ends)
    for id, name, is_revoked, starts, ends in people:
        yield Member(
            id,
            name,
            groups[id],
            is_revoked or id in barred,
            *parse_period(starts, ends, zone),
            pin=pins.get((id, "pin")),
            duress=pins.get((id, "duress")),
            cards=numbers.get(id, ()) + cards.get(id, ()),
            numbered=len(numbers.get(id, ())),
        )


def read_bars(db: Database) -> defaultdict[str, set[str]]:
    """Return, by door, the ids of those whose face is withheld from it."""
    everywhere = set(db.scalars(WITHHELD_EVERYWHERE))
    bars: defaultdict[str, set[str]] = defaultdict(everywhere.copy)
    for row in db.rows(select(BARRED_AT_DOORS)):
        bars[row["door"]].add(row["person"])
    return bars


def read_learning(db: Database) -> tuple[bool, tuple[str, ...]]:
    """Return whether doors report sightings, and the ids of those who have declined that."""
    preferences = json.loads(db.fact("preferences"))
    learns = bool(preferences.get("learns")) and preferences["profile"] == "deep"
    # A door is told who has declined even while it learns nobody, since a restore asks it.
    return learns, tuple(db.scalars(select(PEOPLE.c.id).where(~PEOPLE.c.learns)))


def read_enrolling(db: Database, clock: Clock) -> dict[str, datetime]:
    """Return, by id, until when someone may enrol at a door."""
    query = select(DOOR_ENROLMENTS).join(PEOPLE, PEOPLE.c.id == DOOR_ENROLMENTS.c.person)
    is_allowed = DOOR_ENROLMENTS.c.ends > clock.stamp(), PEOPLE.c.consent.is_not(None)
    rows = db.rows(query.where(*is_allowed))
    return {row["person"]: datetime.fromtimestamp(row["ends"], UTC) for row in rows}


def read_passes(db: Database, clock: Clock) -> defaultdict[str, list[GuestPass]]:
    """Return each door's passes."""
    passes = defaultdict(list)
    for row in db.rows(select(PASSES).where(PASSES.c.ends > clock.stamp() - ENDED_PASSES_STAY)):
        given = GuestPass(
            row["id"],
            row["name"],
            row["digest"],
            datetime.fromtimestamp(row["starts"], UTC),
            datetime.fromtimestamp(row["ends"], UTC),
            is_single=row["once"],
            is_used=row["used"],
            is_withdrawn=row["withdrawn"],
        )
        for door in json.loads(row["doors"]):
            passes[door].append(given)
    return passes
