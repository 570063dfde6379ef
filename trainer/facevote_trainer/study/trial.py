"""Weighted regional voting on one split."""

from dataclasses import replace

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.pixels import PixelSpace
from facevote_trainer.method.recipe import Recipe, Weighting, weighed_as_published
from facevote_trainer.method.voting import ballots, regional_similarity
from facevote_trainer.method.weights import Prior, choose_weights, folds

OURS = Recipe(grid=16, vote="hard", dimensions=None, fisher_ridge=False)
PAPER = weighed_as_published(replace(OURS, normalisation="sum", ridge=0.01, unit_codes=False))
PROBES_AT_ONCE = 1000


class Voter:
    """A gallery, fitted."""

    def __init__(self, faces: Array, labels: Array, recipe: Recipe) -> None:
        self.faces, self.labels, self.recipe = faces, labels, recipe
        self.prior = Prior(np.ones(recipe.grid**2))
        self._space = PixelSpace.fit(faces, labels, recipe)
        self._templates = self._space.encode_shifts(faces)

    def similarity(self, probes: Array) -> Array:
        codes = self._space.encode(probes)
        return regional_similarity(codes, self._templates, self.labels, self.recipe.unit_codes)

    def held_out(self) -> tuple[Array, Array]:
        """The folds' similarities, and the right answers."""
        similarity = [np.empty((0, self.labels.max() + 1, self.recipe.grid**2), np.float32)]
        truth = [np.empty(0, int)]
        for held in folds(self.labels) if self.recipe.grid > 1 else ():
            rest = Voter(self.faces[~held], self.labels[~held], self.recipe)
            similarity.append(rest.similarity(self.faces[held]))
            truth.append(self.labels[held])
        return np.concatenate(similarity), np.concatenate(truth)

    def weights(self, weighting: Weighting, evidence: tuple[Array, Array] | None = None) -> Array:
        """From the folds, unless other `evidence` is given."""
        if weighting == "equal":
            return self.prior.weights
        recipe = replace(self.recipe, weighting=weighting)
        return choose_weights(*(evidence or self.held_out()), recipe, self.prior)[0]

    def accuracies(self, probes: Array, truth: Array, options: list[Array]) -> list[float]:
        """The accuracy under each set of weights."""
        right = np.zeros(len(options))
        for at in range(0, len(probes), PROBES_AT_ONCE):
            part = slice(at, at + PROBES_AT_ONCE)
            totals = ballots(self.similarity(probes[part]), self.recipe.vote) @ np.array(options).T
            right += (totals.argmax(1) == truth[part, None]).sum(0)
        return (right / len(probes)).tolist()

    def accuracy(self, probes: Array, truth: Array) -> float:
        return self.accuracies(probes, truth, [self.weights(self.recipe.weighting)])[0]
