"""Region weights from how each region does on held-out photos (Yule 2011, chapter 3)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Recipe, Weighting
from facevote_trainer.method.regions import TINY
from facevote_trainer.method.voting import ballots

ETAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
STRENGTHS = (0, 1, 2, 3, 4, 6, 8, 12)  # eta times the number of photos


class Prior(NamedTuple):
    """Where weights start, and how far mistakes may move them."""

    weights: Array
    pinned: int = 0  # this many last regions keep their share
    spread: float = 0.0  # least share of the prior's effective number of regions to keep


def folds(labels: Array, limit: int | None = None) -> Iterator[Array]:
    """Masks that hold out one photo of each person at a time. Nobody loses their only photo."""
    sizes = np.bincount(labels)
    position = np.arange(len(labels)) - (sizes.cumsum() - sizes)[labels]
    for turn in range(min(sizes.max(), limit or sizes.max()) if sizes.max() > 1 else 0):
        yield (position == turn) & (sizes[labels] > 1)


def mistakes(similarity: Array, truth: Array) -> Array:
    """photos x regions: whether the nearest person is the wrong one."""
    return similarity.argmax(1) != truth[:, None]


def rivals_ahead(similarity: Array, truth: Array) -> Array:
    """photos x regions: the share of other people who are nearer than the right one.

    A small region is nearly always wrong, so a count of its mistakes is mostly chance.
    """
    own = similarity[np.arange(len(truth)), truth][:, None]
    ahead = (similarity > own).sum(1) + ((similarity == own).sum(1) - 1) / 2
    return ahead / max(1, similarity.shape[1] - 1)


LOSSES = {"wrong": mistakes, "rank": rivals_ahead}


def weigh(wrong: Array, trials: int, weighting: Weighting, eta: float, prior: Prior) -> Array:
    free = len(wrong) - prior.pinned
    regret = wrong[:free] - wrong[:free].min()  # same weights once scaled, and no underflow
    factors = {
        "equal": np.ones(free),
        "direct": (trials - wrong[:free] + 1e-9) / trials,
        "exponential": np.exp(-eta * regret),
        "polynomial": (1 - eta) ** regret,
    }[weighting]
    weights = prior.weights.astype(np.float64)
    moved = weights[:free] * factors
    weights[:free] = moved * weights[:free].sum() / moved.sum()
    return (weights / weights.sum()).astype(np.float32)


def choose_weights(
    similarity: Array, truth: Array, recipe: Recipe, prior: Prior
) -> tuple[Array, float | None]:
    """The weights, and the eta that does best on the held-out photos (the least, in a tie)."""
    weighting, trials = recipe.weighting, max(1, len(truth))
    if weighting in ("equal", "direct") or not len(truth):
        return weigh(mistakes(similarity, truth).sum(0), trials, weighting, 0, prior), None
    losses = LOSSES[recipe.loss](similarity, truth)
    etas = ETAS if recipe.eta_by == "same" else [min(x / trials, ETAS[-1]) for x in STRENGTHS]

    def options(photos: Array) -> Array:
        total, stretch = losses[photos].sum(0), trials / max(1, photos.sum())
        return np.array([weigh(total * stretch, trials, weighting, eta, prior) for eta in etas])

    weights, cast = options(np.ones(len(truth), bool)), ballots(similarity, recipe.vote)
    if recipe.eta_by == "same":
        merit = ((cast @ weights.T).argmax(1) == truth[:, None]).sum(0)
    else:  # weights always flatter the photos that made them, so other people's judge
        merit = np.sum(
            [_leads(cast[truth == x] @ options(truth != x).T, x) for x in np.unique(truth)], axis=0
        )
    free = slice(len(prior.weights) - prior.pinned)
    allowed = _effective(weights[:, free]) >= prior.spread * _effective(prior.weights[free])
    best = int(np.where(allowed, merit, -1).argmax())
    return weights[best], etas[best]


def _leads(scores: Array, person: int) -> Array:
    """A smooth count of wins, for scores of photos x people x options. Few photos tie too often."""
    lead = scores[:, person] - np.delete(scores, person, 1).max(1, initial=-1)
    return expit(2 * lead / (scores.std(1) + TINY)).sum(0).round(4)


def _effective(weights: Array) -> Array:
    return weights.sum(-1) ** 2 / (weights**2).sum(-1)
