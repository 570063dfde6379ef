"""Experiments over random splits: Yule's, the claim of stability, and Hundewale's."""

from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

import numpy as np
from numpy.random import Generator

from facevote.media.pictures import Array
from facevote_models.private import write_private
from facevote_trainer.method.recipe import Recipe, Weighting
from facevote_trainer.method.voting import ballots
from facevote_trainer.method.weights import ETAS, LOSSES, weigh
from facevote_trainer.study import baselines
from facevote_trainer.study.protocol import Row, Split, Study, paired

EMBEDDED = ("eigenfaces", "fisherfaces", "srda", "slpp")
WEIGHTINGS = get_args(Weighting)
DAMAGE = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)


def accuracy(study: Study) -> Iterator[Row]:
    """One method, grid and weighting."""
    yield study.row(study.recipe, study.accuracies(study.recipe))


def grids(study: Study) -> Iterator[Row]:
    """The four embedded methods over grids (Yule's figures 4.1 to 4.4)."""
    for method in EMBEDDED:
        for grid in study.grids:
            recipe = study.variant(method=method, grid=grid)
            yield study.row(recipe, study.accuracies(recipe))


def _under_each_weighting(recipe: Recipe, split: Split) -> Array:
    voter = split.fit(recipe)
    test = voter.similarity(split.probes), split.truth
    options = [
        voter.weights(each, evidence)
        for evidence in (voter.held_out(), test)
        for each in WEIGHTINGS
    ]
    return split.truth == (ballots(test[0], recipe.vote) @ np.array(options).T).argmax(1).T


def weightings(study: Study) -> Iterator[Row]:
    """The four weightings (4.5 to 4.8), and their upper bound from the test set (4.9 to 4.12)."""
    for grid in study.grids:
        recipe = study.variant(grid=grid)
        table = study.over_splits(partial(_under_each_weighting, recipe), f"grid {grid}").mean(2)
        for at, column in enumerate(table.T):
            source = "folds" if at < len(WEIGHTINGS) else "test set (upper bound)"
            recipe = study.variant(grid=grid, weighting=WEIGHTINGS[at % len(WEIGHTINGS)])
            yield study.row(recipe, column, chosen_on=source, gain=paired(column - table[:, 0]))


def eta(study: Study) -> Iterator[Row]:
    """Accuracy against eta."""
    settings: list[Any] = [(kind, eta) for kind in ("exponential", "polynomial") for eta in ETAS]

    def run(split: Split) -> list[float]:
        voter = split.fit(study.recipe)
        similarity, truth = voter.held_out()
        wrong, trials = LOSSES[study.recipe.loss](similarity, truth).sum(0), max(1, len(truth))
        options = [weigh(wrong, trials, kind, eta, voter.prior) for kind, eta in settings]
        return voter.accuracies(split.probes, split.truth, options)

    for (kind, value), column in zip(settings, study.over_splits(run, "eta").T):
        yield study.row(study.variant(weighting=kind), column, eta=value)


def maps(study: Study) -> Iterator[Row]:
    """Each weighting's mean weights, as a map."""
    from facevote_trainer.reporting.plots import weight_map

    def run(split: Split) -> list[Array]:
        voter = split.fit(study.recipe)
        evidence = voter.held_out()
        return [voter.weights(each, evidence) for each in WEIGHTINGS[1:]]

    for weighting, weights in zip(WEIGHTINGS[1:], study.over_splits(run, "weights").mean(0)):
        cells = weights.reshape(study.recipe.grid, -1)
        if path := study.file(f"map-{weighting}"):
            write_private(path, weight_map(cells))
        row = {"data": study.data.name, "train": study.train, "weights": weighting}
        yield row | {"heaviest": round(float(cells.max() / cells.mean()), 2), "map": cells.tolist()}


def compare(study: Study) -> Iterator[Row]:
    """Holistic, regional and weighted, paired over splits, beside LBP and Volterrafaces."""

    def equal_and_weighted(recipe: Recipe, split: Split) -> list[float]:
        voter = split.fit(recipe)
        options = [voter.weights("equal"), voter.weights(recipe.weighting)]
        return voter.accuracies(split.probes, split.truth, options)

    def baseline(method: Any, split: Split) -> float:
        named = method(split.gallery, split.labels, split.probes, study.recipe.grid)
        return float((named == split.truth).mean())

    for method in EMBEDDED:
        whole, recipe = (
            study.variant(method=method, grid=1, weighting="equal"),
            study.variant(method=method),
        )
        holistic = study.accuracies(whole)
        equal, weighted = study.over_splits(partial(equal_and_weighted, recipe), method).T
        yield study.row(whole, holistic)
        yield study.row(
            study.variant(method=method, weighting="equal"),
            equal,
            error_over_half=paired((1 - equal) - (1 - holistic) / 2),  # below 0: more than halved
        )
        outcomes = [int(test(weighted, equal).sum()) for test in (np.greater, np.equal, np.less)]
        yield study.row(recipe, weighted, gain=paired(weighted - equal), won_tied_lost=outcomes)
    for name, local in (("lbp", baselines.lbp), ("volterrafaces", baselines.volterrafaces)):
        scores = study.over_splits(partial(baseline, local), name)
        yield study.row(study.variant(weighting="equal"), scores, method=name)


def with_patch(faces: Array, share: float, random: Generator) -> Array:
    """Concentrated noise: a square of this share of each picture, somewhere in it."""
    result, side = faces.copy(), round(faces.shape[1] * share**0.5)
    for face in result:
        y, x = random.integers(len(face) - side + 1, size=2)
        face[y : y + side, x : x + side] = random.integers(256, size=(side, side))
    return result


def with_noise(faces: Array, share: float, random: Generator) -> Array:
    """Uniform noise: this share of the pixels, all over the picture."""
    noise = random.integers(256, size=faces.shape, dtype=np.uint8)
    return np.where(random.random(faces.shape) < share, noise, faces)


def stability(study: Study) -> Iterator[Row]:
    """Regional against holistic, as a patch or noise takes more of each probe."""
    kinds = {"patch": with_patch, "noise": with_noise}
    settings = [(kind, share) for kind in kinds for share in DAMAGE]

    def run(recipe: Recipe, split: Split) -> list[float]:
        voter, random = split.fit(recipe), np.random.default_rng([study.seed, split.number])
        weights = [voter.weights(recipe.weighting)]
        spoiled = (kinds[kind](split.probes, share, random) for kind, share in settings)
        return [voter.accuracies(probes, split.truth, weights)[0] for probes in spoiled]

    for recipe in (study.variant(grid=1), study.recipe):
        table = study.over_splits(partial(run, recipe), f"grid {recipe.grid}")
        for (kind, share), column in zip(settings, table.T):
            yield study.row(recipe, column, damage=kind, share=share)


def locality(study: Study) -> Iterator[Row]:
    """PCA, LPP and CGLPP on whole, unshifted pictures (Hundewale)."""
    plain = {"grid": 1, "shift": 0, "normalisation": "none", "unit_codes": False}
    for method in ("eigenfaces", "lpp", "cglpp"):
        recipe = study.variant(method=method, weighting="equal", **plain)
        yield study.row(recipe, study.accuracies(recipe))
