"""The leavers: when each one's face is due to be erased, or what stands in the way."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import select, union

from facevote_access.moments import parse_moment
from facevote_console.db.tables.faces import FINDINGS
from facevote_console.db.tables.leavers import KEPT_FACES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.privacy.leavers import endings
from facevote_console.privacy.leavers.endings import Cause, Ending
from facevote_console.site import retention
from facevote_console.site.core import NOTICE_DAYS, Site

DAY = 86400  # seconds, like the next
NOTICE = NOTICE_DAYS * DAY
NOTICE_GIVEN = "notice given"  # a fact: the seconds for which Now has given notice of anyone

Pause = Literal["never", "not-agreed", "restored", "time-unknown"]

_EITHER_WAY = union(
    select(FINDINGS.c.kind, FINDINGS.c.person, FINDINGS.c.other),
    select(FINDINGS.c.kind, FINDINGS.c.other, FINDINGS.c.person),
).subquery()
# Each row says that a `person` resembles someone who is not revoked.
_RESEMBLED = (
    select(_EITHER_WAY.c.kind, _EITHER_WAY.c.person, PEOPLE.c.id, PEOPLE.c.name)
    .join(PEOPLE, PEOPLE.c.id == _EITHER_WAY.c.other)
    .where(~PEOPLE.c.revoked)
    .order_by(PEOPLE.c.key)
)


class Likeness(Struct):
    """A member as whom a leaver might pass, were the leaver's code gone."""

    id: str
    name: str
    is_same_face: bool


class Leaver(Struct):
    id: str
    name: str
    revoked: bool
    cause: Cause
    ended: datetime
    kept: bool  # someone has chosen to keep their face, and that has not run out
    kept_until: str | None  # None is until further notice
    resembles: list[Likeness]  # with any, their face is never erased unasked
    due: datetime | None  # at the earliest; None if it is kept until someone decides

    @property
    def may_be_kept_out(self) -> bool:
        """A member's own face cannot be kept out: it would either refuse them, or pass as them."""
        return not any(each.is_same_face for each in self.resembles)


class Timing(Struct):
    """A leaver, with what the count of their notice needs."""

    leaver: Leaver
    ending: Ending
    runs_out: float | None  # when their days, and any keeping, are over


def pause(site: Site) -> Pause | None:
    """Return why no face is being erased by itself just now, or None if faces are."""
    if site.preferences.leaver_days is None:
        return "never"
    if not retention.is_agreed(site):
        return "not-agreed"
    if site.db.fact("restored"):
        return "restored"
    return None if site.clock.is_known() else "time-unknown"


def every(site: Site) -> list[Leaver]:
    """Return them all: first those who need a decision, then by the date, and last the kept."""

    def order(leaver: Leaver) -> tuple[bool, float, str]:
        due = leaver.due.timestamp() if leaver.due else 0.0
        return leaver.kept, due, leaver.name.casefold()

    return sorted((each.leaver for each in timings(site)), key=order)


def of(site: Site, id: str) -> Leaver | None:
    return next((each.leaver for each in timings(site, [id])), None)


def timings(site: Site, ids: Collection[str] | None = None) -> list[Timing]:
    """Work out afresh which of these people, or of all, have left, and when each is due."""
    with site.db.read():
        found = endings.find(site, ids)
        if not found:
            return []
        keeps = dict(site.db.scan(KEPT_FACES.c.person, KEPT_FACES.c.until))
        likenesses, given = _likenesses(site, found), site.db.fact(NOTICE_GIVEN) or 0.0
        days, zone, now = site.preferences.leaver_days, site.zone, site.clock.stamp()
    listed = []
    for id, ending in found.items():
        until, kept_to = keeps.get(id), 0.0
        if id in keeps:
            kept_to = parse_moment(until, zone, is_end=True).timestamp() if until else float("inf")
        runs_out = due = None
        if days is not None and kept_to != float("inf"):
            runs_out = max(ending.ended + days * DAY, kept_to)
        if runs_out is not None and not likenesses[id]:
            shown = 0.0 if ending.warned is None else given - ending.warned
            due = _moment(max(runs_out, now + NOTICE - shown))
        is_kept = kept_to > now
        leaver = Leaver(
            id,
            ending.name,
            ending.is_revoked,
            ending.cause,
            _moment(max(ending.ended, 0.0)),
            is_kept,
            until if is_kept else None,
            likenesses[id],
            due,
        )
        listed.append(Timing(leaver, ending, runs_out))
    return listed


def _moment(stamp: float) -> datetime:
    return datetime.fromtimestamp(int(stamp), UTC)


def _likenesses(site: Site, leavers: dict[str, Ending]) -> defaultdict[str, list[Likeness]]:
    """Return, for each leaver, the members whom the last training found to be like them."""
    rows = [row for row in site.db.rows(_RESEMBLED) if row["person"] in leavers]
    gone_too = endings.find(site, {row["id"] for row in rows}) if rows else {}
    likenesses = defaultdict(list)
    for row in rows:
        # An end is easily moved, and must not then bring back a face that was revoked.
        if leavers[row["person"]].is_revoked or row["id"] not in gone_too:
            likeness = Likeness(row["id"], row["name"], row["kind"] == "same person")
            likenesses[row["person"]].append(likeness)
    return likenesses
