"""What each door's model was made from, so that a training can pass over those that are current.

Making a model takes long at a large site, and each new one has to be sent to its door.
"""

import hashlib
import json
from collections.abc import Collection, Mapping
from importlib.metadata import version

from facevote_console.db.tables.doors import DOORS
from facevote_console.faces.sighting_values import DoorLessons, LearntModel
from facevote_console.faces.values import Plan
from facevote_console.site.core import Site

ORIGINS = "model origins"  # a fact: by door, a model's checksum and the digest of its inputs

Audiences = Mapping[str, frozenset[str]]  # by door


def up_to_date(site: Site, plan: Plan, audiences: Audiences) -> set[str]:
    """Return the doors whose model was made from just what the plan would put in a new one."""
    noted, shared = _noted(site), _shared_digest(plan)
    return {
        door
        for door, model in site.db.scan(DOORS.c.id, DOORS.c.model)
        if noted.get(door) == [model, _digest(shared, audiences[door], plan.lessons.get(door))]
    }


def note(site: Site, plan: Plan, audiences: Audiences, learnt: Mapping[str, LearntModel]) -> None:
    """Note the origins of these doors' models. Call it once the doors' rows name them."""
    before, shared, noted = _noted(site), _shared_digest(plan), {}
    for door, model in site.db.scan(DOORS.c.id, DOORS.c.model):
        if door in audiences:
            # The other sightings are now deleted or retired, so the next plan will lack them too.
            taught = learnt[door].taught.values() if door in learnt else []
            held = {id for each in taught for id in each.sightings}
            noted[door] = [model, _digest(shared, audiences[door], plan.lessons.get(door), held)]
        elif door in before:
            noted[door] = before[door]
    site.db.set_fact(ORIGINS, json.dumps(noted))


def _noted(site: Site) -> dict[str, list[str]]:
    return json.loads(site.db.fact(ORIGINS) or "{}")


def _shared_digest(plan: Plan) -> str:
    return _hash(version("facevote"), plan.tools, plan.site, plan.risk, plan.gallery)


def _digest(
    shared: str,
    audience: frozenset[str],
    learnt: DoorLessons | None,
    only: Collection[str] | None = None,
) -> str:
    lessons = learnt.lessons if learnt else {}
    ids = [each.id for lesson in lessons.values() for each in lesson.sightings]
    scores = {person: lesson.scores for person, lesson in lessons.items() if lesson.scores}
    return _hash(
        shared, sorted(audience), sorted(ids if only is None else only), sorted(scores.items())
    )


def _hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()
