"""Region weights from leave-one-out mistakes (Yule 2011, chapter 3)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Recipe, Weighting
from facevote_trainer.method.voting import ballots

ETAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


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
    """How often each region's nearest person is the wrong one."""
    return (similarity.argmax(1) != truth[:, None]).sum(0)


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
    """The weights, and the eta that names most held-out photos rightly (the least, in a tie)."""
    wrong, trials = mistakes(similarity, truth), max(1, len(truth))
    if recipe.weighting in ("equal", "direct") or not len(truth):
        return weigh(wrong, trials, recipe.weighting, 0, prior), None
    options = np.array([weigh(wrong, trials, recipe.weighting, eta, prior) for eta in ETAS])
    free = slice(len(wrong) - prior.pinned)
    allowed = _effective(options[:, free]) >= prior.spread * _effective(prior.weights[free])
    right = ((ballots(similarity, recipe.vote) @ options.T).argmax(1) == truth[:, None]).sum(0)
    best = int(np.where(allowed, right, -1).argmax())
    return options[best], ETAS[best]


def _effective(weights: Array) -> Array:
    return weights.sum(-1) ** 2 / (weights**2).sum(-1)
