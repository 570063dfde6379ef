"""The linear subspace methods, each fitted to all regions at once.

Every method works in the principal axes of its region, where the scatter matrix is diagonal and
never larger than the number of samples. It returns directions there: regions x axes x dimensions.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Method, Recipe
from facevote_trainer.method.regions import unit

EIGENFACE_SHARE = 0.8  # of the eigenvalues, counted from the largest (Yule 2011, chapter 4)
RELATIVE_RIDGE = 0.1
NEIGHBOURS = 5  # in LPP's graph
GLOBAL_VARIANCE = 0.95  # kept by CGLPP's first step
NOISE = 1e-9  # eigenvalues below this share of the largest are rounding error


@dataclass(frozen=True)
class Principal:
    samples: Array  # regions x samples x pixels
    mean: Array  # regions x 1 x pixels
    axes: Array  # regions x pixels x axes, largest first; zero beyond a region's rank
    scatter: Array  # regions x axes
    coordinates: Array  # regions x samples x axes


def principal(samples: Array) -> Principal:
    mean = samples.mean(1, keepdims=True, dtype=np.float64)
    centred = np.subtract(samples, mean, order="C")
    count, pixels = samples.shape[1:]
    values, vectors = np.linalg.eigh(
        centred.mT @ centred if pixels <= count else centred @ centred.mT
    )
    values, vectors = values[:, ::-1], vectors[:, :, ::-1]
    real = values > NOISE * values[:, :1] + 1e-20
    axes = vectors * real[:, None]
    if pixels > count:
        axes = centred.mT @ axes / np.sqrt(np.where(real, values, 1))[:, None]
    return Principal(samples, mean, axes, values * real, centred @ axes)


def eigenfaces(data: Principal, labels: Array, ridge: Array) -> Array:
    """The axes of greatest variance (Turk and Pentland 1991)."""
    counts = np.ceil(EIGENFACE_SHARE * np.count_nonzero(data.scatter, axis=1))
    size = data.scatter.shape[1]
    kept = np.arange(size) < counts[:, None]
    return (np.eye(size) * kept[:, None])[:, :, : max(1, int(counts.max()))]


def fisherfaces(data: Principal, labels: Array, ridge: Array) -> Array:
    """PCA to samples - classes axes, then Fisher's discriminant (Belhumeur et al. 1997)."""
    classes = labels.max() + 1
    kept = np.arange(data.scatter.shape[1]) < max(len(labels) - classes, classes - 1)
    means = _class_sums(data.coordinates * kept, labels)
    total = ((data.scatter + ridge) * kept)[:, None] * np.eye(len(kept))
    return best_ratio(means.mT @ means, total, classes - 1)


def srda(data: Principal, labels: Array, ridge: Array) -> Array:
    """Ridge regression onto orthonormal class indicators (Cai, He and Han 2008)."""
    regression = _class_sums(data.coordinates, labels) / (data.scatter + ridge)[:, None]
    # Rotated so that the strongest directions come first; distances do not change.
    values, vectors = np.linalg.eigh(regression.mT @ regression)
    directions = vectors * np.sqrt(values.clip(0))[:, None]
    return directions[:, :, ::-1][:, :, : labels.max()]


def slpp(data: Principal, labels: Array, ridge: Array) -> Array:
    """LPP on a graph that joins photos of one person, by their cosine (Zheng et al. 2007)."""
    pulled, degrees = np.empty_like(data.coordinates), np.empty(data.samples.shape[:2])
    for label in range(labels.max() + 1):
        own = labels == label
        directions = unit(data.samples[:, own].astype(np.float64))
        graph = (directions @ directions.mT).clip(0)
        pulled[:, own], degrees[:, own] = graph @ data.coordinates[:, own], graph.sum(2)
    return _preserve_locality(data.coordinates, pulled, degrees, ridge, labels.max())


def lpp(data: Principal, labels: Array, ridge: Array) -> Array:
    """Locality preserving projections on a nearest-neighbour graph (He and Niyogi 2003)."""
    return _unsupervised(data.coordinates, ridge, labels.max())


def cglpp(data: Principal, labels: Array, ridge: Array) -> Array:
    """PCA for the global structure, then LPP for the local (Hundewale 2012)."""
    before = data.scatter.cumsum(1) - data.scatter
    kept = before < GLOBAL_VARIANCE * data.scatter.sum(1, keepdims=True)
    return _unsupervised(data.coordinates * kept[:, None], ridge, labels.max())


METHODS: dict[Method, Callable[[Principal, Array, Array], Array]] = {
    "eigenfaces": eigenfaces,
    "fisherfaces": fisherfaces,
    "srda": srda,
    "slpp": slpp,
    "lpp": lpp,
    "cglpp": cglpp,
}


def fit_subspaces(samples: Array, labels: Array, recipe: Recipe) -> tuple[Array, Array]:
    """Each region's mean, and its projection: regions x pixels x dimensions."""
    data = principal(samples)
    ridge = RELATIVE_RIDGE * data.scatter.sum(1, keepdims=True) / samples.shape[2] + 1e-12
    if recipe.ridge is not None:
        ridge[:] = recipe.ridge
    if recipe.method == "fisherfaces" and not recipe.fisher_ridge:
        ridge[:] = 0
    classes = np.unique(labels, return_inverse=True)[1]
    directions = METHODS[recipe.method](data, classes, ridge)[:, :, : recipe.dimensions]
    return data.mean.astype(np.float32), (data.axes @ directions).astype(np.float32)


def _class_sums(coordinates: Array, labels: Array) -> Array:
    """Each class's sum over the root of its size: regions x classes x axes."""
    sizes = np.bincount(labels)
    ordered = coordinates[:, np.argsort(labels, kind="stable")]
    return np.add.reduceat(ordered, sizes.cumsum() - sizes, axis=1) / np.sqrt(sizes)[:, None]


def _unsupervised(coordinates: Array, ridge: Array, dimensions: int) -> Array:
    graphs = [neighbour_graph(points) for points in coordinates]
    pulled = np.array([graph @ points for graph, points in zip(graphs, coordinates)])
    degrees = np.array([graph.sum(axis=1) for graph in graphs])
    return _preserve_locality(coordinates, pulled, degrees, ridge, dimensions)


def neighbour_graph(points: Array) -> sparse.csr_array:
    """Heat-kernel weights between nearest neighbours; the width is their mean squared distance."""
    count, lengths = len(points), (points**2).sum(1)
    distances = (lengths[:, None] - 2 * points @ points.T + lengths).clip(0)
    np.fill_diagonal(distances, np.inf)
    nearest = min(NEIGHBOURS, count - 1)
    rows = np.repeat(np.arange(count), nearest)
    columns = distances.argpartition(nearest - 1, axis=1)[:, :nearest].ravel()
    edges = distances[rows, columns]
    weights = np.exp(-edges / (edges.mean() + 1e-20))
    graph = sparse.csr_array((weights, (rows, columns)), shape=(count, count))
    return graph.maximum(graph.T)


def _preserve_locality(
    coordinates: Array, pulled: Array, degrees: Array, ridge: Array, dimensions: int
) -> Array:
    """Maximise a'X'WXa / a'(X'DX + ridge)a, where `pulled` is WX and `degrees` is D."""
    spread = coordinates.mT @ (coordinates * degrees[..., None])
    used = np.abs(coordinates).max(1) > 0
    ridges = (ridge * used)[:, None] * np.eye(used.shape[1])
    return best_ratio(coordinates.mT @ pulled, spread + ridges, dimensions)


def best_ratio(above: Array, below: Array, dimensions: int) -> Array:
    """The unit vectors of largest a'(above)a / a'(below)a, where `below` is not singular."""
    values, vectors = np.linalg.eigh(below)
    real = values > NOISE * values[:, -1:] + 1e-20
    whiten = vectors * (real / np.sqrt(np.where(real, values, 1)))[:, None]
    last = -1e3 * ~real[:, None] * np.eye(real.shape[1])  # ranks the singular directions last
    _, rotation = np.linalg.eigh(whiten.mT @ above @ whiten + last)
    return unit((whiten @ rotation[:, :, ::-1][:, :, :dimensions]).mT).mT
