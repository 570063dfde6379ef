"""The vote: how alike each region finds each person, and who wins."""

from itertools import product

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Vote

BLOCK = 2**19  # similarities at a time, so that they stay in the processor's cache


def regional_similarity(
    probes: Array, templates: Array, owners: Array, cosine: bool = True
) -> Array:
    """Each region's best match with each person, over their templates and shifts.

    probes: regions x probes x code; templates: regions x templates x shifts x code; owners:
    the sorted person of each template. Returns probes x people x regions. Without `cosine`,
    the result ranks as Euclidean distance does, nearest highest.
    """
    if not cosine:
        lengths = (templates**2).sum(-1, keepdims=True)
        templates = np.concatenate([templates, -lengths / 2], axis=-1)
        probes = np.concatenate([probes, np.ones_like(probes[..., :1])], axis=-1)
    regions, count, shifts, size = templates.shape
    sizes = np.unique(owners, return_counts=True)[1]
    result = np.empty((regions, len(sizes), probes.shape[1]), np.float32)
    step = max(64, BLOCK // (count * shifts))
    together = max(1, step // max(1, probes.shape[1]))
    for first, at in product(range(0, regions, together), range(0, probes.shape[1], step)):
        some, part = slice(first, first + together), slice(at, at + step)
        products = templates[some].reshape(-1, count * shifts, size) @ probes[some, part].mT
        if (sizes == sizes[0]).all():  # one pass, and much quicker than reduceat
            best = products.reshape(len(products), len(sizes), sizes[0] * shifts, -1).max(2)
        else:
            by_template = products.reshape(len(products), count, shifts, -1).max(2)
            best = np.maximum.reduceat(by_template, sizes.cumsum() - sizes, axis=1)
        result[some, :, part] = best
    return result.T


def ballots(similarity: Array, vote: Vote) -> Array:
    """What each region adds to each person: probes x people x regions."""
    if vote == "soft":
        return similarity
    people = np.arange(similarity.shape[1])[:, None]
    return (similarity.argmax(1)[:, None] == people).astype(np.float32)
