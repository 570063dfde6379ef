"""How well each door recognises one person, and their sightings. No code leaves here."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import select

from facevote_console.changes.sightings import SIGHTING_APPROVED
from facevote_console.db.tables.access import ADMISSIONS, MEMBERSHIPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.learning import SIGHTINGS, TAUGHT, VISIT_SCORES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors
from facevote_console.learning import falling
from facevote_console.learning.scores import learnable
from facevote_console.site.core import Site
from facevote_models.learning import Kind, usual_score

EASILY = 0.10  # above the threshold, where an ordinary bad day still passes
HowWell = Literal["well", "barely", "poorly"]


class Sighting(Struct):
    id: str
    pending: bool  # it waits for a manager, or for more days
    door: str
    door_name: str
    time: datetime
    kind: Kind
    score: float  # the door's
    anchor_score: float  # against their own photos
    approved: bool  # by a manager
    has_picture: bool


class Recognition(Struct):
    door: str
    door_name: str
    visits: int  # whose scores are kept
    usual_score: float | None  # None until there are enough
    usual_learnable_score: float | None  # of those fit to learn from, which set their threshold
    how_well: HowWell | None
    is_falling: bool
    pending: int
    is_confirmed: bool  # the door runs its latest model
    # The rest is None unless that is so, and that model has them.
    threshold: float | None = None
    has_own_threshold: bool | None = None
    learnt: int | None = None  # the sightings in that model


def sightings(site: Site, person: str) -> list[Sighting]:
    """Return those that wait or are learnt, the newest first."""
    site.row(PEOPLE, person)
    query = (
        select(
            *SIGHTINGS.c["id", "door", "stamp", "kind", "score", "anchor_score"],
            (SIGHTINGS.c.state == "pending").label("pending"),
            SIGHTINGS.c.is_approved.label("approved"),
            SIGHTINGS.c.picture.is_not(None).label("has_picture"),
            DOORS.c.name.label("door_name"),
        )
        .join_from(SIGHTINGS, DOORS, DOORS.c.id == SIGHTINGS.c.door)
        .where(SIGHTINGS.c.person == person, SIGHTINGS.c.state.in_(("pending", "learnt")))
        .order_by(SIGHTINGS.c.stamp.desc())
    )
    found = [dict(row) for row in site.db.rows(query)]
    return [Sighting(time=datetime.fromtimestamp(int(x.pop("stamp")), UTC), **x) for x in found]


def recognition(site: Site, person: str) -> list[Recognition]:
    """Return a summary for each door that has reported a visit of theirs."""
    kept = sightings(site, person)
    pending = Counter(each.door for each in kept if each.pending)
    scores = defaultdict(list)
    visits = select(*VISIT_SCORES.c["door", "score", "stamp"]).where(
        VISIT_SCORES.c.person == person
    )
    for visit in site.db.rows(visits.order_by(VISIT_SCORES.c.stamp, VISIT_SCORES.c.id)):
        scores[visit["door"]].append(visit)
    reporting = {*scores, *(each.door for each in kept)}
    if not reporting:
        return []
    falling_at, site_threshold = falling.doors_of(site, person), site.db.fact("threshold")
    their_groups = select(MEMBERSHIPS.c.grp).where(MEMBERSHIPS.c.person == person)
    their_doors = site.db.scalars(
        select(ADMISSIONS.c.door).where(ADMISSIONS.c.grp.in_(their_groups))
    )
    found = []
    for door in doors.every(site):
        if door.id not in reporting:
            continue
        summary = Recognition(
            door.id,
            door.name,
            visits=len(scores[door.id]),
            usual_score=None,
            usual_learnable_score=usual_score(learnable(site, person, door.id)),
            how_well=None,
            is_falling=door.id in falling_at,
            pending=pending[door.id],
            is_confirmed=door.in_sync,
        )
        if door.in_sync and door.id in their_doors:
            summary.learnt, own = _in_its_model(site, person, door.id)
            summary.threshold, summary.has_own_threshold = own or site_threshold, own is not None
        threshold, taught = summary.threshold or site_threshold, _last_taught(site, person, door.id)
        # The near misses from before the door was taught one say nothing of how it does now.
        summary.usual_score = usual_score(
            [
                x["score"]
                for x in scores[door.id]
                if x["stamp"] > taught or x["score"] >= (threshold or 0)
            ]
        )
        summary.how_well = _how_well(summary.usual_score, threshold)
        found.append(summary)
    return found


def _last_taught(site: Site, person: str, door: str) -> float:
    """Return when a near miss of theirs was last learnt at a door, or 0 if none is."""
    at = SIGHTINGS.c
    is_learnt = at.person == person, at.door == door, at.kind != "grant", at.state == "learnt"
    learnt = site.db.rows(select(at.id, at.stamp).where(*is_learnt))
    approvals = select(CHANGES.c.stamp).where(
        CHANGES.c.person == person,
        CHANGES.c.kind == SIGHTING_APPROVED.name,
        CHANGES.c.subject.in_([row["id"] for row in learnt]),
    )
    return float(max([0, *(row["stamp"] for row in learnt), *site.db.scalars(approvals)]))


def _in_its_model(site: Site, person: str, door: str) -> tuple[int, float | None]:
    """Return how many sightings of them a door's newest model has, and any threshold of theirs."""
    taught = site.db.first(select(TAUGHT).where(TAUGHT.c.person == person, TAUGHT.c.door == door))
    return (taught["sightings"], taught["threshold"]) if taught else (0, None)


def _how_well(usual: float | None, threshold: float | None) -> HowWell | None:
    if usual is None or threshold is None:
        return None
    if usual < threshold:
        return "poorly"
    return "well" if usual >= threshold + EASILY else "barely"
