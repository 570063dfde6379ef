"""Charting a manifold (Brand 2002): flat local charts, joined into one system of coordinates."""

from typing import Self

import numpy as np
from scipy.linalg import eigh
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.neighbors import NearestNeighbors

from facevote.media.pictures import Array

RIDGE = 1e-5  # of a chart's variance; a chart may hold fewer points than it has axes
TINY = 1e-12


class Charting(TransformerMixin, BaseEstimator):
    """A chart is centred on each point, and a point lies softly in the nearest charts."""

    def __init__(self, n_components: int = 2, n_neighbors: int = 10) -> None:
        self.n_components, self.n_neighbors = n_components, n_neighbors

    def fit(self, points: Array, labels: Array | None = None) -> Self:
        self.centres_ = points
        self.search_ = NearestNeighbors(n_neighbors=self.n_neighbors).fit(points)
        self.widths_ = self.search_.kneighbors(points)[0][:, -1] + TINY
        shares, self.axes_, fits = self._shares(points), [], []
        # Each chart should be an affine map of the result. This form sums how far they are not.
        misfit = np.zeros((len(points), len(points)))
        for chart, share in enumerate(shares.T):
            held = np.flatnonzero(share)
            self.axes_.append(self._tangent(points[held] - points[chart], share[held]))
            local = self._local(points[held], chart)
            weighted = local.T * share[held]
            ridge = np.append(np.full(local.shape[1] - 1, RIDGE * share.sum()), [TINY])
            fit = np.linalg.solve(weighted @ local + np.diag(ridge), weighted)
            misfit[np.ix_(held, held)] += np.diag(share[held]) - weighted.T @ fit
            fits.append((held, fit))
        # Adding to every entry rules out the map of all points to one place.
        result = eigh(misfit + 1, subset_by_index=(0, self.n_components - 1))[1]
        self.maps_ = [fit @ result[held] for held, fit in fits]
        return self

    def transform(self, points: Array) -> Array:
        """The mean of where its charts put a point, so a new one changes none of them."""
        result = np.zeros((len(points), self.n_components))
        for chart, share in enumerate(self._shares(points).T):
            held = np.flatnonzero(share)
            result[held] += share[held, None] * self._local(points[held], chart) @ self.maps_[chart]
        return result

    def _shares(self, points: Array) -> Array:
        """points x charts; each row adds up to 1."""
        distances, charts = self.search_.kneighbors(points)
        shares = np.zeros((len(points), len(self.centres_)))
        np.put_along_axis(shares, charts, softmax(-((distances / self.widths_[charts]) ** 2), 1), 1)
        return shares

    def _tangent(self, offsets: Array, shares: Array) -> Array:
        weighted = offsets * np.sqrt(shares)[:, None]
        return np.linalg.svd(weighted, full_matrices=False)[2][: self.n_components].T

    def _local(self, points: Array, chart: int) -> Array:
        flat = (points - self.centres_[chart]) @ self.axes_[chart] / self.widths_[chart]
        return np.column_stack([flat, np.ones(len(points))])
