"""Whose access has ended, why, and when. In doubt it ended later, or has not ended."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, case, exists, func, insert, or_, select, true

from facevote_access.clocks import EARLIEST_TRUE_TIME
from facevote_access.moments import parse_moment
from facevote_console.changes import access, people
from facevote_console.changes.kind import UNTYPED
from facevote_console.db.database import Row
from facevote_console.db.tables.access import ADMISSIONS, GROUPS, MEMBERSHIPS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.leavers import LEAVERS, ONCE_ADMITTED
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site

Cause = Literal["revoked", "ended", "no-groups"]
TAKING_AWAY = [people.PERSON_REVOKED, people.PERSON_GROUPS_CHANGED, access.OWN_HOURS_DELETED]

_THEIR_GROUP = MEMBERSHIPS.c.person == PEOPLE.c.id, MEMBERSHIPS.c.grp == GROUPS.c.id
_HAS_DOOR = exists().where(
    MEMBERSHIPS.c.person == PEOPLE.c.id, MEMBERSHIPS.c.grp == ADMISSIONS.c.grp
)
_ONCE_HAD_DOOR = exists().where(ONCE_ADMITTED.c.person == PEOPLE.c.id)
_NEWLY_ADMITTED = select(PEOPLE.c.id).where(~_ONCE_HAD_DOOR, _HAS_DOOR)
_MAY_LOSE_GROUPS = ~exists().where(*_THEIR_GROUP, GROUPS.c.ends.is_(None)) & (
    _ONCE_HAD_DOOR | _HAS_DOOR
)
_MAY_HAVE_LEFT = (
    select(
        *PEOPLE.c["id", "name", "revoked", "starts", "ends"],
        _MAY_LOSE_GROUPS.label("may_lose_groups"),
        *LEAVERS.c["cause", "ended", "warned"],
    )
    .outerjoin(LEAVERS, LEAVERS.c.person == PEOPLE.c.id)
    .where(
        ~PEOPLE.c.held,  # only a restore has revoked them, and an owner has yet to look
        or_(PEOPLE.c.revoked, PEOPLE.c.ends.is_not(None), _MAY_LOSE_GROUPS),
        exists().where(PHOTOS.c.person == PEOPLE.c.id),
    )
)


class Ending(NamedTuple):
    name: str
    is_revoked: bool
    cause: Cause  # the earliest, if there are several
    ended: float
    warned: float | None  # as it is stored, unless they have since left in another way


class _Changed(NamedTuple):
    """When a person was last changed at all, and when something was last taken from them."""

    at_all: float = 0.0
    taken_away: float = 0.0


def note_the_admitted(site: Site) -> None:
    """Remember who has a door now, so that they can later be known to have lost it."""
    if site.db.scalar(_NEWLY_ADMITTED.limit(1)):
        with site.db.write():
            site.db.execute(insert(ONCE_ADMITTED).from_select(["person"], _NEWLY_ADMITTED))


def find(site: Site, ids: Collection[str] | None = None) -> dict[str, Ending]:
    """Return, by id, those of these people, or of all, who have a face and no access to come."""
    now, zone = site.clock.stamp(), site.zone

    @cache
    def stamp(typed: str, is_end: bool) -> float:
        return parse_moment(typed, zone, is_end).timestamp()

    with site.db.read():
        rows = site.db.rows(_MAY_HAVE_LEFT.where(_among(PEOPLE.c.id, ids)))
        if not rows:
            return {}
        groups_end = _ends_of_groups(site, ids, stamp)
        changed, group_deleted = _last_changes(site, ids, now), _last_group_deleted(site)

    def causes(row: Row) -> Iterator[tuple[float, Cause]]:
        last = changed.get(row["id"], _Changed())
        if row["revoked"]:
            yield _dated(row, "revoked", last, now), "revoked"
        elif row["starts"] and stamp(row["starts"], False) > now:
            return
        if row["ends"] and stamp(row["ends"], True) <= now:
            yield stamp(row["ends"], True), "ended"
        if row["may_lose_groups"] and groups_end[row["id"]] <= now:
            last = last._replace(at_all=max(last.at_all, group_deleted))
            yield max(groups_end[row["id"]], _dated(row, "no-groups", last, now)), "no-groups"

    endings = {}
    for row in rows:
        if earliest := min(causes(row), default=None):
            ended, cause = earliest
            warned = row["warned"] if (row["cause"], row["ended"]) == (cause, ended) else None
            endings[row["id"]] = Ending(row["name"], row["revoked"], cause, ended, warned)
    return endings


def _dated(row: Row, cause: Cause, last: _Changed, now: float) -> float:
    """Date an ending that has no date of its own: it was no later than their last change.

    Once that is stored, only another loss moves it, and a rename or an export does not.
    """
    first = row["ended"] if row["cause"] == cause else last.at_all
    ended = max(first, last.taken_away)
    return ended if EARLIEST_TRUE_TIME <= ended <= now else now


def _ends_of_groups(
    site: Site, ids: Collection[str] | None, stamp: Callable[[str, bool], float]
) -> defaultdict[str, float]:
    """Return when the last of each person's groups that have an end does end."""
    query = select(MEMBERSHIPS.c.person, GROUPS.c.ends).where(
        MEMBERSHIPS.c.grp == GROUPS.c.id,
        GROUPS.c.ends.is_not(None),
        _among(MEMBERSHIPS.c.person, ids),
    )
    latest: defaultdict[str, float] = defaultdict(float)
    for row in site.db.rows(query):
        latest[row["person"]] = max(latest[row["person"]], stamp(row["ends"], True))
    return latest


def _last_changes(site: Site, ids: Collection[str] | None, now: float) -> dict[str, _Changed]:
    takes_away = CHANGES.c.kind.in_([kind.name for kind in TAKING_AWAY]) & (CHANGES.c.stamp <= now)
    query = (
        select(
            CHANGES.c.person,
            func.max(CHANGES.c.stamp).label("at_all"),
            func.max(case((takes_away, CHANGES.c.stamp), else_=0.0)).label("taken_away"),
        )
        .where(CHANGES.c.person.is_not(None), _among(CHANGES.c.person, ids))
        .group_by(CHANGES.c.person)
    )
    return {x["person"]: _Changed(x["at_all"], x["taken_away"]) for x in site.db.rows(query)}


def _last_group_deleted(site: Site) -> float:
    """A deleted group's record does not name its members."""
    query = select(func.max(CHANGES.c.stamp)).where(
        CHANGES.c.person.is_(None), CHANGES.c.kind.in_([access.GROUP_DELETED.name, UNTYPED.name])
    )
    return site.db.scalar(query) or 0.0


def _among(column: ColumnElement[str], ids: Collection[str] | None) -> ColumnElement[bool]:
    return true() if ids is None else column.in_(ids)
