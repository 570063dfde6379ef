"""Refused and doubtful visits that wait for an answer, grouped by face."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import exists, func, select

from facevote_console.db.database import Row
from facevote_console.db.tables.access import ADMISSIONS, MEMBERSHIPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import PHOTOS, RESEMBLANCES, SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import NotFound
from facevote_console.people import resemblances
from facevote_console.people.kept_out import keep_photos_out as keep_photos_out
from facevote_console.site.core import Site

SHOWN = 200  # the latest visits that wait for an answer
NEAR_THRESHOLD = 0.8  # a door's guess is worth showing from this share of the threshold
# With any other code the door either suspected a picture, or could not tell.
PROVED_LIVE = ("unknown", "face")
SAME_VISIT = 30  # seconds between a refusal and its sighting, which may wait for a key

_IS_ITS_SIGHTING = (
    SIGHTINGS.c.person == EVENTS.c.nearest,
    SIGHTINGS.c.door == EVENTS.c.door,
    SIGHTINGS.c.kind != "grant",
    EVENTS.c.code == "unknown",
    EVENTS.c.stamp.between(SIGHTINGS.c.stamp - SAME_VISIT, SIGHTINGS.c.stamp + SAME_VISIT),
)
# A visit that is also a sighting is answered as that.
_HAS_SIGHTING = exists().where(EVENTS.c.id == SNAPSHOTS.c.event, *_IS_ITS_SIGHTING)
WAITING = (
    select(SNAPSHOTS.c.event)
    .where(SNAPSHOTS.c.answer.is_(None), SNAPSHOTS.c.is_doubtful, SNAPSHOTS.c.kept_out.is_(None))
    .where(~_HAS_SIGHTING)
    .order_by(SNAPSHOTS.c.event.desc())
    .limit(SHOWN)
)
VISITS = (
    select(
        *EVENTS.c["id", "stamp", "event", "code", "score"],
        *SNAPSHOTS.c["face", "compared", "ruled_out"],
        func.coalesce(EVENTS.c.person, EVENTS.c.nearest).label("guess"),  # the door's
        DOORS.c.id.label("door_id"),
        DOORS.c.name.label("door"),
    )
    .join_from(SNAPSHOTS, EVENTS, EVENTS.c.id == SNAPSHOTS.c.event)
    .join(DOORS, DOORS.c.id == EVENTS.c.door)
)
FIRST_PHOTO = select(PHOTOS.c.id).where(PHOTOS.c.person == PEOPLE.c.id, ~PHOTOS.c.is_pending)
MEMBERS = select(PEOPLE.c.id, PEOPLE.c.name, FIRST_PHOTO.limit(1).label("photo"))


class Suggestion(NamedTuple):
    """Who a visitor may be."""

    id: str
    name: str
    photo: str | None
    is_sure: bool
    has_door: bool  # a group of theirs has the door of the latest visit


class Case(NamedTuple):
    """Visits that seem to show one face, newest first."""

    key: str  # stays the same as more visits join
    visits: list[Row]
    suggestion: Suggestion | None
    alike: Sequence[Row]  # the members whom doors may refuse if this face is kept out

    @property
    def may_enrol(self) -> bool:
        return self.visits[0]["code"] in PROVED_LIVE


def waiting(site: Site) -> int:
    return len(site.db.scalars(WAITING))


def needs_sorting(site: Site) -> bool:
    return resemblances.has_unsorted_visits(site, site.db.scalars(WAITING))


def sort_waiting(site: Site) -> None:
    resemblances.sort_visits(site, site.db.scalars(WAITING))


def cases(site: Site) -> tuple[list[Case], int]:
    """Return the cases, and how many visits have yet to be sorted into one."""
    by_key, unsorted = defaultdict(list), 0
    with site.db.read():
        events = site.db.scalars(WAITING)
        for visit in site.db.rows(VISITS.where(EVENTS.c.id.in_(events)).order_by(-EVENTS.c.id)):
            if visit["compared"] is None:
                unsorted += 1
            else:
                by_key[_case_key(visit)].append(visit)
        resembling = select(RESEMBLANCES.c.event).where(RESEMBLANCES.c.event.in_(events))
        with_likeness = set(site.db.scalars(resembling))
        threshold = site.db.fact("threshold")
        found = []
        for key, visits in by_key.items():
            ids = [visit["id"] for visit in visits if visit["id"] in with_likeness]
            alike = members_like(site, ids) if ids else []
            found.append(Case(key, visits, _suggestion(site, visits, alike, threshold), alike))
    return found, unsorted


def members_like(site: Site, events: Sequence[int]) -> Sequence[Row]:
    return resemblances.people_like(site, RESEMBLANCES.c.event.in_(events))


def _case_key(visit: Row) -> str:
    """Visits that allow different answers are different cases, even of one face."""
    if visit["event"] == "granted":
        return f"{visit['face']}-granted-{visit['guess']}"
    if visit["code"] in PROVED_LIVE:
        return f"{visit['face']}-live"
    return f"{visit['face']}-{'spoof' if visit['code'] == 'spoof' else 'unproved'}"


def _suggestion(
    site: Site, visits: list[Row], alike: Sequence[Row], threshold: float | None
) -> Suggestion | None:
    """Suggest whom the door let in, or else the closest of all members, or the door's guess."""
    open_visits = [visit for visit in visits if visit["ruled_out"] is None]
    if not open_visits:
        return None
    best = max(open_visits, key=lambda visit: visit["score"] or 0)
    is_close = threshold is not None and (best["score"] or 0) > NEAR_THRESHOLD * threshold
    if best["event"] == "granted":
        id, is_sure = best["guess"], False
    elif alike:
        id, is_sure = alike[0]["id"], alike[0]["is_sure"]
    elif is_close:
        id, is_sure = best["guess"], False
    else:
        return None
    member = site.db.first(MEMBERS.where(PEOPLE.c.id == id))
    if member is None:
        return None
    door_groups = select(ADMISSIONS.c.grp).where(ADMISSIONS.c.door == visits[0]["door_id"])
    has_door = site.db.has(
        MEMBERSHIPS, MEMBERSHIPS.c.person == id, MEMBERSHIPS.c.grp.in_(door_groups)
    )
    return Suggestion(**member, is_sure=is_sure, has_door=has_door)


def snapshots_of_sighting(site: Site, sighting: str) -> list[int]:
    """Return the unanswered snapshots of the same visit."""
    its_visits = select(EVENTS.c.id).where(SIGHTINGS.c.id == sighting, *_IS_ITS_SIGHTING)
    is_open = SNAPSHOTS.c.event.in_(its_visits), SNAPSHOTS.c.answer.is_(None)
    return site.db.scalars(select(SNAPSHOTS.c.event).where(*is_open))


def snapshot(site: Site, event: int) -> bytes:
    jpeg = site.db.scalar(select(SNAPSHOTS.c.jpeg).where(SNAPSHOTS.c.event == event))
    if not jpeg:
        raise NotFound("That snapshot is no longer kept.")
    return jpeg
