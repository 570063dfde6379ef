"""The nonlinear methods that Wang names, each with the settings that it may choose among."""

from collections.abc import Callable
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA, KernelPCA
from sklearn.manifold import Isomap, LocallyLinearEmbedding
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.subspaces import fit_subspaces
from facevote_trainer.method.weights import folds
from facevote_trainer.study.charting import Charting

MAX_FOLDS = 3
# For points whose mean squared distance from their centre is 1.
KERNELS: dict[str, dict[str, Any]] = {
    "gaussian 0.1": {"kernel": "rbf", "gamma": 0.1},
    "gaussian 0.5": {"kernel": "rbf", "gamma": 0.5},
    "gaussian 2": {"kernel": "rbf", "gamma": 2},
    "degree 2": {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1},
    "degree 3": {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1},
}
NEIGHBOURS, DIMENSIONS = (6, 15, 40), (20, 60)
HIDDEN_UNITS, NETWORK_INPUTS = 100, 60

Options = dict[str, Any]  # classifiers, by their settings in words


class Fisher(TransformerMixin, BaseEstimator):
    """The product's Fisherfaces. scikit-learn's needs two pictures of someone."""

    def fit(self, points: Array, labels: Array) -> Self:
        recipe = Recipe("fisherfaces", dimensions=None)
        (self.mean_,), (self.axes_,) = fit_subspaces(points[None], labels, recipe)
        return self

    def transform(self, points: Array) -> Array:
        return (points - self.mean_) @ self.axes_


def _nearest(*embedding: Any) -> Any:
    return make_pipeline(*embedding, KNeighborsClassifier(1, metric="cosine"))


def lle(n_components: int, n_neighbors: int) -> Any:
    return LocallyLinearEmbedding(
        n_components=n_components, n_neighbors=n_neighbors, eigen_solver="dense"
    )


def isomap(n_components: int, n_neighbors: int) -> Any:
    return Isomap(n_components=n_components, n_neighbors=n_neighbors, eigen_solver="dense")


MANIFOLDS: dict[str, Callable[[int, int], Any]] = {
    "lle": lle,
    "isomap": isomap,
    "charting": Charting,
}


def options(count: int, axes: int) -> dict[str, Options]:
    """By method, for fits on at least `count` points with so many axes."""
    sizes = dict.fromkeys(
        (min(dimensions, count // 2, axes), min(neighbours, count - 1))
        for dimensions, neighbours in product(DIMENSIONS, NEIGHBOURS)
    )

    def network(decay: float) -> Any:
        layers = MLPClassifier(
            [HIDDEN_UNITS], solver="lbfgs", alpha=decay, max_iter=60, random_state=0
        )
        return make_pipeline(PCA(min(NETWORK_INPUTS, count - 1, axes), svd_solver="full"), layers)

    return {
        "kernel-eigenfaces": {name: _nearest(KernelPCA(**x)) for name, x in KERNELS.items()},
        "kernel-fisherfaces": {
            name: _nearest(KernelPCA(**x), Fisher()) for name, x in KERNELS.items()
        },
        **{
            method: {f"{d} dimensions, {k} neighbours": _nearest(make(d, k)) for d, k in sizes}
            for method, make in MANIFOLDS.items()
        },
        "svm": {name: SVC(C=100, **x) for name, x in KERNELS.items()},
        "neural-network": {f"decay {decay}": network(decay) for decay in (0.1, 0.001)},
    }


def choose_and_fit(method: str, points: Array, labels: Array) -> tuple[str, Any]:
    """The setting that names most held-out points rightly (the first, in a tie), fitted on all."""
    turns = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in folds(labels, MAX_FOLDS)]
    fewest = min((len(rest) for rest, _ in turns), default=len(labels))
    choices = options(fewest, points.shape[1])[method]

    def score(name: str) -> float:
        return cross_val_score(choices[name], points, labels, cv=turns, error_score="raise").mean()

    best = max(choices, key=score) if turns else next(iter(choices))
    return best, choices[best].fit(points, labels)
