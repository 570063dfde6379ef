"""The scores by which a door learns its people. docs/learning.md gives the reasons.

A *sighting* is one visit's mean code. The *anchor* is the mean of a person's own photos.
"""

from collections.abc import Sequence
from statistics import median
from typing import Literal

# How a door came to think that a sighting is this person's:
# - "grant": it took their face.
# - "key": their face nearly passed, and their own PIN or card then opened the door.
# - "offer": their face nearly passed, and nothing that opens the door by itself vouched for it.
Kind = Literal["grant", "key", "offer"]
Standing = Literal["learnt", "pending", "refused"]

NEAR_MISS = 0.40  # from here up to the threshold, a door asks for a PIN or a card
SURE = 0.60  # against the anchor; below it, a grant may have been a look-alike's
USUAL_SPREAD = 0.30  # below someone's median, within which their own scores fall
HIGHEST_THRESHOLD = 0.65
FEWEST_SCORES, SCORES_USED = 3, 10
SIGHTINGS_USED = 5
DAYS_TO_CONFIRM = 3
LEAD = 0.05  # that a sighting must have over everyone else


def standing(kind: Kind, score: float, anchor_score: float, earlier: Sequence[float]) -> Standing:
    """Judge a new sighting. `score` is the door's, like the `earlier` ones, which are oldest first.

    Each test is one that must be passed, so a NaN is refused.
    """
    if kind == "grant":
        return "learnt" if anchor_score >= SURE else "refused"
    usual = usual_score(earlier)
    is_like_them = usual is None or score >= usual - USUAL_SPREAD
    return "pending" if anchor_score >= NEAR_MISS and is_like_them else "refused"


def is_contested(anchor_score: float, rival_score: float) -> bool:
    """Say whether another member, or a face that is kept out, matches a sighting as well."""
    return not rival_score < min(anchor_score - LEAD, SURE)


def usual_score(scores: Sequence[float]) -> float | None:
    """Return the median of the latest, or None if they are too few to tell."""
    return median(scores[-SCORES_USED:]) if len(scores) >= FEWEST_SCORES else None


def own_threshold(scores: Sequence[float], site_threshold: float) -> float | None:
    """Return a person's threshold, or None if the site's is the stricter."""
    usual = usual_score(scores)
    if usual is None:
        return None
    threshold = min(usual - USUAL_SPREAD, HIGHEST_THRESHOLD)
    return threshold if threshold > site_threshold else None
