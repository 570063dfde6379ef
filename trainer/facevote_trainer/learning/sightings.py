"""Judging sightings by their codes, and choosing those that a model is trained on."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_models.learning import DAYS_TO_CONFIRM, SIGHTINGS_USED, SURE
from facevote_trainer.method.gallery import Gallery
from facevote_trainer.profiles.profile import Profile


class Seen(NamedTuple):
    id: str
    day: date
    cells: Array  # like one photo's descriptor


class Learnt(NamedTuple):
    """What one door knows of one person, beyond their photos."""

    cells: Array  # sightings x cells x code; there may be none
    scores: Sequence[float]  # of their visits that were fit to learn from, oldest first


def scores_against(profile: Profile, enrolled: Array, cells: Array) -> Array:
    """Return the score of each of `cells` against the mean of `enrolled`, as a door would."""
    labels = np.zeros(len(enrolled), int)
    space, weights = profile.neutral_space(), profile.prior.weights
    gallery = Gallery.build(space, weights, profile.recipe.vote, enrolled, labels)
    return np.array([ranking.scores[0] for ranking in gallery.search(cells)])


def confirmed(profile: Profile, vouched: Sequence[Seen]) -> list[Seen]:
    """Return those of one person's pending sightings whose face came on enough different days."""
    cells = np.array([each.cells for each in vouched])

    def days_of_its_face(seen: Seen) -> set[date]:
        scores = scores_against(profile, seen.cells[None], cells)
        return {other.day for other, score in zip(vouched, scores) if score >= SURE}

    return [each for each in vouched if len(days_of_its_face(each)) >= DAYS_TO_CONFIRM]


def to_use(learnt: Sequence[Seen]) -> list[Seen]:
    """Choose among sightings, which are oldest first: each day's latest, and then the latest."""
    last_of_its_day = {each.id for each in {each.day: each for each in learnt}.values()}
    return sorted(learnt, key=lambda each: each.id in last_of_its_day)[-SIGHTINGS_USED:]
