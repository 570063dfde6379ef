"""The scores of each person's latest visits to each door."""

from collections import defaultdict

from sqlalchemy import Integer, cast, delete, func, insert, select

from facevote_console.db.database import Row
from facevote_console.db.tables.learning import VISIT_SCORES
from facevote_console.learning import falling
from facevote_console.learning.limits import DAY, MOST_SCORES, WEEKLY_SCORES_LAST
from facevote_console.site.core import Site
from facevote_models.learning import FEWEST_SCORES

AT = VISIT_SCORES.c


def note(site: Site, sighting: Row, is_learnable: bool) -> None:
    """Keep a judged sighting's scores. No number of other visits pushes a learnable one out."""
    values = {x: sighting[x] for x in ("person", "door", "stamp", "score", "anchor_score", "key")}
    values |= {"sighting": sighting["id"], "is_learnable": is_learnable}
    site.db.execute(insert(VISIT_SCORES).prefix_with("OR REPLACE"), values)
    alike = select(AT.id).where(
        AT.person == sighting["person"],
        AT.door == sighting["door"],
        AT.is_learnable == is_learnable,
    )
    oldest = alike.order_by(AT.id.desc()).offset(MOST_SCORES)
    first_of_each_week = (
        alike.with_only_columns(func.min(AT.id))
        .where(AT.stamp > site.clock.stamp() - WEEKLY_SCORES_LAST)
        .group_by(cast(AT.stamp / (7 * DAY), Integer))
    )
    site.db.execute(delete(VISIT_SCORES).where(AT.id.in_(oldest), AT.id.not_in(first_of_each_week)))
    falling.note(site, sighting["person"], sighting["door"])


def learnable(site: Site, person: str, door: str) -> list[float]:
    """Return the scores that count towards someone's threshold, oldest first."""
    query = select(AT.score).where(AT.person == person, AT.door == door, AT.is_learnable)
    return site.db.scalars(query.order_by(AT.stamp, AT.id))


def enough_at(site: Site, door: str) -> dict[str, list[float]]:
    """Return those scores by person, for everyone at a door who has enough for a threshold."""
    by_person = defaultdict(list)
    query = select(AT.person, AT.score).where(AT.door == door, AT.is_learnable)
    for row in site.db.rows(query.order_by(AT.stamp, AT.id)):
        by_person[row["person"]].append(row["score"])
    return {person: own for person, own in by_person.items() if len(own) >= FEWEST_SCORES}
