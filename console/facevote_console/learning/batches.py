"""When what doors have seen is worth a training. Each sends most doors a new model."""

from statistics import median

from sqlalchemy import select

from facevote_console.db.tables.learning import TAUGHT
from facevote_console.learning import scores
from facevote_console.site.core import Site
from facevote_models.learning import SCORES_USED, SIGHTINGS_USED, own_threshold

WANTED, LAST = "batch wanted", "last batch"  # facts
APART = 3600.0  # seconds

COMFORTABLE = 0.80  # a usual score that is far enough above any threshold
# A template that is more like the one in the model than this is not worth sending. Once it has all
# its sightings, only another look counts, and not the chance of which visits were the latest.
SAME_WHILE_FILLING, SAME_ONCE_FULL = 0.98, 0.85
# A median of ten scores wanders by a few hundredths.
FIRST_STEP, LATER_STEP = 0.02, 0.05


def would_help(site: Site, person: str, door: str, likeness: float) -> bool:
    """`likeness` is that of the template which the door has, to the one that it would get."""
    taught = site.db.first(select(TAUGHT).where(TAUGHT.c.person == person, TAUGHT.c.door == door))
    count, held = (taught["sightings"], taught["threshold"]) if taught else (0, None)
    latest = scores.learnable(site, person, door)
    is_comfortable = median(latest[-SCORES_USED:] or [0]) >= COMFORTABLE
    same = SAME_WHILE_FILLING if count < SIGHTINGS_USED else SAME_ONCE_FULL
    if likeness < same and not is_comfortable:
        return True
    floor = site.db.fact("threshold") or 0
    move = abs((own_threshold(latest, floor) or floor) - (held or floor))
    return move >= (LATER_STEP if held else FIRST_STEP)


def ask(site: Site) -> None:
    site.db.set_fact(WANTED, True)


def start_if_due(site: Site) -> None:
    """Have the models made anew, if that would help and the last batch was an hour ago."""
    db, now = site.db, site.clock.stamp()
    if db.fact(WANTED) and abs(now - (db.fact(LAST) or 0)) >= APART:
        with db.write():
            db.set_fact(WANTED, False)
            db.set_fact(LAST, now)
            site.advance(retrain=True)
