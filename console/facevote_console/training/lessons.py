"""What each door has learnt, on its way into that door's own model."""

from collections.abc import Iterable, Mapping

from sqlalchemy import delete, insert, select, update

from facevote_console.db.bulk import among
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.learning import SIGHTINGS, TAUGHT, VISIT_SCORES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.faces.sighting_values import DoorLessons, LearntModel, Lesson
from facevote_console.learning import grounds, pruning, scores, stored
from facevote_console.site.abilities import Abilities
from facevote_console.site.core import Site
from facevote_console.site.dropping import IS_WILLING, drop_measured_against, has_lost_its_key

AT = SIGHTINGS.c
WILLING = select(PEOPLE.c.id).where(IS_WILLING)
MAY_BE_USED = (AT.state == "learnt") & AT.person.in_(WILLING) & ~has_lost_its_key(SIGHTINGS)

ByDoor = Mapping[str, DoorLessons]


def read(site: Site, audiences: Mapping[str, frozenset[str]]) -> dict[str, DoorLessons]:
    """Return the lessons of each door that has any, and can obey them."""
    by_door, willing = {}, set(site.db.scalars(WILLING))
    for door in _doors_that_learn(site):
        lessons = {x: Lesson([], own) for x, own in scores.enough_at(site, door).items()}
        for each in stored.sighted(site, AT.door == door, MAY_BE_USED, with_cells=False):
            lessons.setdefault(each.person, Lesson([], [])).sightings.append(each)
        if people := lessons.keys() & audiences[door] & willing:
            by_door[door] = DoorLessons(audiences[door], {x: lessons[x] for x in people})
    return by_door


def still_stand(site: Site, used: ByDoor) -> bool:
    """Say whether every sighting that was read is still there, at a door that still learns."""
    ids = _ids(used)
    usable = site.db.count(SIGHTINGS, AT.id.in_(among(ids)), MAY_BE_USED)
    return used.keys() <= _doors_that_learn(site) and usable == len(ids)


def note_published(
    site: Site, doors: Iterable[str], used: ByDoor, models: Mapping[str, LearntModel]
) -> None:
    """Note what these doors' new models hold. Call it in the write that lets them be fetched."""
    db = site.db
    taught = [(door, *item) for door, model in models.items() for item in model.taught.items()]
    held = {id for _, _, each in taught for id in each.sightings}
    db.execute(
        update(SIGHTINGS).where(AT.id.in_(among(held)), ~AT.is_trained).values(is_trained=True)
    )
    _drop_scores_of(site, [id for model in models.values() for id in model.unfit])
    is_left_out = AT.id.in_(among(_ids(used) - held))
    pruning.remove(site, is_left_out, ~AT.is_trained)
    db.execute(update(SIGHTINGS).where(is_left_out).values(state="retired"))
    db.execute(delete(TAUGHT).where(TAUGHT.c.door.in_(among(doors))))
    rows = [
        {"door": door, "person": person, "sightings": len(ids), "threshold": threshold}
        for door, person, (ids, threshold) in taught
    ]
    if rows:
        db.execute(insert(TAUGHT), rows)


def follow_device(site: Site, door: str, learns: bool) -> None:
    """Call it in the write which notes that a door's device has begun to learn, or may not.

    An older device would take the learnt faces, and ignore the thresholds that go with them.
    """
    db = site.db
    if not learns and db.has(TAUGHT, TAUGHT.c.door == door):
        db.update(DOORS, door, model=None)
        db.execute(delete(TAUGHT).where(TAUGHT.c.door == door))
        site.advance(retrain=True)
    elif learns and db.has(VISIT_SCORES, VISIT_SCORES.c.door == door, VISIT_SCORES.c.is_learnable):
        site.advance(retrain=True)


def _drop_scores_of(site: Site, unfit: list[str]) -> None:
    """Delete the scores that rest on these sightings, and have the thresholds made without them."""
    if unfit:
        drop_measured_against(site, unfit)
        site.db.execute(delete(VISIT_SCORES).where(VISIT_SCORES.c.sighting.in_(among(unfit))))
        site.advance(retrain=True)


def _doors_that_learn(site: Site) -> set[str]:
    if not grounds.site_learns(site):
        return set()
    doors = site.db.rows(select(DOORS.c.id, DOORS.c.abilities).where(DOORS.c.state == "paired"))
    return {door["id"] for door in doors if Abilities.stored(door["abilities"]).learns}


def _ids(by_door: ByDoor) -> set[str]:
    lessons = (lesson for door in by_door.values() for lesson in door.lessons.values())
    return {each.id for lesson in lessons for each in lesson.sightings}
