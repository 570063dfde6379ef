"""Judging new sightings: each is learnt, left pending, or deleted.

The workers' part is done outside any write, so no change to the site ever waits for it.
"""

from sqlalchemy import select

from facevote_console.db.database import Row
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.faces.sighting_values import Match
from facevote_console.faces.tasks import Matching, Weighing
from facevote_console.faces.values import Source
from facevote_console.learning import batches, grounds, pruning, scores, stored
from facevote_console.learning.approving import learn
from facevote_console.people import gallery
from facevote_console.site.core import Site
from facevote_models.learning import standing

AT = SIGHTINGS.c
AT_ONCE = 100


def has_work(site: Site) -> bool:
    """Judging waits for a training, which it would spoil by deleting a sighting that it uses."""
    return (
        site.is_trained and site.db.has(SIGHTINGS, AT.state == "new") and grounds.site_learns(site)
    )


def judge(site: Site) -> None:
    """Judge some of the new sightings. If the site's faces change meanwhile, they stay new."""
    db = site.db
    with db.read():
        if not has_work(site):
            return
        version, known = gallery.version(site), gallery.current(site)
        new = stored.sighted(site, AT.state == "new", limit=AT_ONCE)
    matches = site.inspector.do(Matching(site.tools, new, known))
    with db.write():
        if gallery.version(site) != version:
            return
        pruning.expire(site)
        rows = db.rows(stored.OLDEST_FIRST.where(AT.id.in_(matches), AT.state == "new"))
        kept = {
            (row["person"], row["door"]) for row in rows if _settle(site, row, matches[row["id"]])
        }
    photos = {person.id: person.photos for person in known.people}
    for person, door in kept:
        _weigh(site, person, door, photos[person])


def _settle(site: Site, row: Row, match: Match) -> bool:
    """Act on what a worker found, and say whether the sighting is kept."""
    id, kind, person, door = row["id"], row["kind"], row["person"], row["door"]
    verdict = standing(kind, row["score"], match.anchor_score, scores.learnable(site, person, door))
    if match.has_rival or not grounds.may_learn(site, person, door):
        pruning.remove(site, AT.id == id)
        return False
    site.db.update(SIGHTINGS, id, anchor_score=match.anchor_score)
    judged = site.row(SIGHTINGS, id)
    if verdict == "learnt":
        learn(site, judged)
        pruning.cap_untrained(site, person, door)
        return True
    waits = verdict == "pending" and pruning.make_room_to_wait(site, judged)
    if kind == "grant" or (waits and kind == "key"):  # nothing says that any other was theirs
        scores.note(site, judged, is_learnable=False)
    if waits:
        site.db.update(SIGHTINGS, id, state="pending")
    else:
        pruning.remove(site, AT.id == id)
    return waits


def _weigh(site: Site, person: str, door: str, photos: list[Source]) -> None:
    """Learn a face that has come on enough days, and ask for a batch if one would help."""
    db, here = site.db, stored.of(person, door)
    is_vouched = here, AT.state == "pending", AT.kind == "key", AT.day.is_not(None)
    vouched = stored.sighted(site, *is_vouched)
    learnt = stored.sighted(site, here, AT.state == "learnt")
    weight = site.inspector.do(Weighing(site.tools, photos, vouched, learnt))
    with db.write():
        # One that was rejected or dropped meanwhile must not have helped to confirm another.
        are_all_there = {x.id for x in vouched} <= set(db.scalars(select(AT.id).where(*is_vouched)))
        confirmed = weight.confirmed if are_all_there else []
        for id in confirmed:
            learn(site, site.row(SIGHTINGS, id))
        if confirmed or batches.would_help(site, person, door, weight.likeness):
            batches.ask(site)
