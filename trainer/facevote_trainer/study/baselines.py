"""The two local methods that Yule compares with. Each returns the person named for each probe."""

import numpy as np
from scipy import sparse

from facevote.media.pictures import Array
from facevote_trainer.method.regions import layout, shifted
from facevote_trainer.method.subspaces import best_ratio
from facevote_trainer.method.voting import ballots, regional_similarity

CLOCKWISE = [0, 1, 2, 5, 8, 7, 6, 3]  # a pixel's neighbours, in a 3 x 3 window
# A pattern with at most two changes round the circle has a bin of its own; the rest share bin 0.
_UNIFORM = np.array([(n ^ (n >> 1 | (n & 1) << 7)).bit_count() <= 2 for n in range(256)])
BINS = _UNIFORM.cumsum() * _UNIFORM
KERNELS = 5  # Volterra kernels kept for each region
AT_ONCE = 100


def lbp_histograms(faces: Array, grid: int) -> Array:
    """Counts of uniform patterns, region after region (Ahonen et al. 2006)."""
    brighter = shifted(faces, 1)[:, CLOCKWISE] > faces[:, None]
    patterns = BINS[np.packbits(brighter, axis=1)].reshape(len(faces), -1)
    indices, mask = layout(faces.shape[1], faces.shape[2], grid)
    regions, bins = np.nonzero(mask)[0], BINS.max() + 1
    places = regions * bins + patterns[:, indices[mask > 0]]
    return np.array([np.bincount(row, minlength=grid**2 * bins) for row in places])


def chi_squared(probes: Array, gallery: Array) -> Array:
    """sum (a - b)^2 / (a + b), as sum(a + b) - 4 sum ab / (a + b), where most of a is zero."""
    counts, stored = sparse.csr_array(probes), np.ascontiguousarray(gallery.T, np.float32)
    distances = np.add.outer(probes.sum(1), gallery.sum(1)).astype(float)
    for count in np.unique(counts.data).tolist():
        distances -= 4 * ((counts == count) @ (count * stored / (count + stored)))
    return distances


def lbp(gallery: Array, labels: Array, probes: Array, grid: int) -> Array:
    known = lbp_histograms(gallery, grid)
    parts = np.array_split(probes, -(-len(probes) // 1000))
    nearest = [chi_squared(lbp_histograms(part, grid), known).argmin(1) for part in parts]
    return labels[np.concatenate(nearest)]


def volterra_terms(faces: Array, grid: int) -> Array:
    """Each pixel's 3 x 3 window and its pairwise products: regions x faces x pixels x 54."""
    indices, mask = layout(faces.shape[1], faces.shape[2], grid)
    windows = shifted(faces, 1).reshape(len(faces), 9, -1)[:, :, indices].transpose(2, 0, 3, 1)
    windows = windows * (mask[:, None, :, None] / 255)
    first, second = np.triu_indices(9)
    return np.concatenate([windows, windows[..., first] * windows[..., second]], axis=-1)


def volterra_kernels(terms: Array, labels: Array) -> Array:
    """Second-order kernels with the most scatter between people for that within them."""

    def pair_scatter(group: Array) -> Array:
        centred = (group - group.mean(1, keepdims=True)).reshape(len(group), -1, group.shape[-1])
        return group.shape[1] * (centred.mT @ centred).astype(np.float64)

    within = np.sum([pair_scatter(terms[:, labels == each]) for each in np.unique(labels)], axis=0)
    total = pair_scatter(terms)
    ridge = 1e-6 * np.trace(total, axis1=1, axis2=2)[:, None, None] / len(labels) * np.eye(54)
    return best_ratio(total - within, within + ridge, KERNELS).astype(np.float32)


def volterrafaces(gallery: Array, labels: Array, probes: Array, grid: int) -> Array:
    """Each region votes for its nearest neighbour after filtering (Kumar et al. 2009)."""
    terms = volterra_terms(gallery, grid)
    kernels, mean = volterra_kernels(terms, labels)[:, None], terms.mean(1, keepdims=True)

    def encode(terms: Array) -> Array:
        return ((terms - mean) @ kernels).reshape(*terms.shape[:2], -1)

    known, named = encode(terms)[:, :, None], []
    for at in range(0, len(probes), AT_ONCE):
        codes = encode(volterra_terms(probes[at : at + AT_ONCE], grid))
        similarity = regional_similarity(codes, known, labels, cosine=False)
        named.append(ballots(similarity, "hard").sum(2).argmax(1))
    return np.concatenate(named)
