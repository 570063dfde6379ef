"""Letting the regions that a face shows decide. `export/visibility.py` writes this as a graph."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from facevote.media.pictures import Array
from facevote_trainer.method.regions import unit

CLEAR = 0.75  # a cell that is estimated to be this visible counts in full
LEAST = 0.01
# The less a face shows, the wider strangers' scores spread. They are divided by 1 + this times
# the square of the hidden share, so that one threshold holds the risk however much is covered.
CAUTION = 1.25


@dataclass(frozen=True)
class Visibility:
    mean: Array  # cells x code
    own: Array  # cells x code; with the next two, a logistic regression for each cell
    whole: Array  # cells x code
    bias: Array

    def vote(
        self, descriptor: Array, templates: Array, similarity: Array, weights: Array
    ) -> tuple[Array, Array, float]:
        """For one face: the similarities, its own weights, and the factor on its scores.

        `templates` is cells x people x code, at their lengths. The last region, the whole face,
        becomes the sum of the visible cells, for the face and for each person alike.
        """
        cells = descriptor - self.mean
        odds = (unit(cells) * self.own).sum(1) + self.whole @ unit(cells.sum(0)) + self.bias
        visible = (expit(odds) / CLEAR).clip(LEAST, 1)
        whole = unit(np.tensordot(visible, templates, 1)) @ unit(visible @ cells)
        shown = visible @ weights[:-1] / weights[:-1].sum()
        own_weights = np.append(weights[:-1] * visible / shown, weights[-1])
        trust = 1 / (1 + CAUTION * (1 - shown) ** 2)
        return np.column_stack([similarity[:, :-1], whole]), own_weights, float(trust)
