"""Noticing that someone is less and less like their own photos, as a growing child is.

Each visit is judged as it is stored, and marks its own row, so Now reads only the marked rows.
"""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median, quantiles

from sqlalchemy import func, select, update

from facevote_console.db.tables.learning import FALLING, IS_SINCE_THEIR_PHOTOS, VISIT_SCORES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.learning.limits import DAY
from facevote_console.site.core import Site

FEWEST_DAYS = 12  # so that a third has four, and no one day decides
FALL = 0.12  # over twice the spread of one face from day to day, taken as 0.05


def keeps_falling(visits: Iterable[tuple[float, float]]) -> bool:
    """Judge visits, each a stamp and a score against the anchor.

    A day counts once. The last third of the days must lie well below the first third, with
    hardly any overlap.
    """
    by_day = defaultdict(list)
    for stamp, score in sorted(visits):
        by_day[stamp // DAY].append(score)
    days = [median(scores) for scores in by_day.values()]
    if len(days) < FEWEST_DAYS:
        return False
    third = len(days) // 3
    first, last = days[:third], days[-third:]
    are_apart = quantiles(last)[-1] < quantiles(first)[0]
    return are_apart and median(first) - median(last) >= FALL


def note(site: Site, person: str, door: str) -> None:
    """Judge someone's scores at a door afresh, inside the write that has added one."""
    theirs = VISIT_SCORES.c.person == person, VISIT_SCORES.c.door == door
    query = select(*VISIT_SCORES.c["stamp", "anchor_score"]).where(*theirs, IS_SINCE_THEIR_PHOTOS)
    visits = [(row["stamp"], row["anchor_score"]) for row in site.db.rows(query)]
    marks = update(VISIT_SCORES)
    site.db.execute(marks.where(*theirs, VISIT_SCORES.c.is_falling).values(is_falling=False))
    if keeps_falling(visits):
        latest = site.db.scalar(select(func.max(VISIT_SCORES.c.id)).where(*theirs))
        site.db.update(VISIT_SCORES, latest, is_falling=True)


def people(site: Site) -> list[str]:
    """Return the ids of those whose scores keep falling at any door, unless they are revoked."""
    return site.db.scalars(select(PEOPLE.c.id).where(PEOPLE.c.id.in_(FALLING), ~PEOPLE.c.revoked))


def doors_of(site: Site, person: str) -> list[str]:
    theirs = FALLING.where(VISIT_SCORES.c.person == person)
    return site.db.scalars(theirs.with_only_columns(VISIT_SCORES.c.door))
