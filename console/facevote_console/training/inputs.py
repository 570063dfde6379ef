"""What a training is made from, and whether its result is still safe once it is done."""

from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from facevote_console.db.sighting_cells import read_cells
from facevote_console.db.tables.doors import DOORS
from facevote_console.faces.values import Gallery, Plan
from facevote_console.people import gallery
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot
from facevote_console.training import lessons, origins

NOBODY: frozenset[str] = frozenset()


class Inputs(NamedTuple):
    version: int | None  # the fact "faces"
    plan: Plan
    audiences: dict[str, frozenset[str]]  # by door, the ids of those whom its new model names


def read_inputs(site: Site) -> Inputs:
    """Plan a model for each door but those that are up to date."""
    with site.db.read():
        version, plan, audiences = _read_faces(site)
        plan = plan._replace(lessons=lessons.read(site, audiences))
        current = origins.up_to_date(site, plan, audiences)
        audiences = {door: each for door, each in audiences.items() if door not in current}
        learnt = {door: each for door, each in plan.lessons.items() if door not in current}
        needed = {audience for door, audience in audiences.items() if door not in learnt}
        if site.db.fact("empty model"):
            needed.discard(NOBODY)
        else:
            needed.add(NOBODY)  # a device that is replaced takes it, and so drops its faces
        return Inputs(version, plan._replace(audiences=needed, lessons=learnt), audiences)


def _read_faces(site: Site) -> Inputs:
    """Return every door's audience, and a plan that asks for no model yet."""
    db = site.db
    known, snapshot = gallery.current(site), SiteSnapshot(db, site.clock)
    with_faces = {person.id for person in known.people}
    doors = db.scalars(select(DOORS.c.id))
    audiences = {door: snapshot.audience(door) & with_faces for door in doors}
    risk, reader = site.preferences.risk, partial(read_cells, db.path)
    plan = Plan(site.tools, site.id, risk, known, set(), site.folder.models, {}, reader)
    return Inputs(db.fact("faces"), plan, audiences)


def is_safe_to_publish(site: Site, used: Inputs) -> bool:
    """Say whether models made from `used` hold nothing that has been taken away since.

    Models that only lack something new are worth having, or a long import would leave doors with
    none until its end.
    """
    if not lessons.still_stand(site, used.plan.lessons):
        return False
    if site.db.fact("faces") == used.version:
        return True
    current = _read_faces(site)
    then, now = used.plan, current.plan
    return (
        then.tools == now.tools
        and then.risk <= now.risk
        and then.gallery.kept_out == now.gallery.kept_out
        and _photo_ids(then.gallery) <= _photo_ids(now.gallery)
        and all(
            audience <= current.audiences.get(door, NOBODY)
            for door, audience in used.audiences.items()
        )
    )


def _photo_ids(known: Gallery) -> set[str]:
    return {photo.id for person in known.people for photo in person.photos}
