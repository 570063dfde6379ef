"""The vote: how alike each region finds each person, and who wins."""

import numpy as np

from facevote.pictures import Array
from facevote_trainer.recipe import Vote

BLOCK = 2**18  # similarities at a time, so that they stay in the processor's cache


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
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    result = np.empty((regions, probes.shape[1], len(starts)), np.float32)
    step = max(64, BLOCK // (count * shifts))
    for region in range(regions):
        by_shift = templates[region].swapaxes(0, 1).astype(np.float32).reshape(-1, size)
        for at in range(0, probes.shape[1], step):
            products = by_shift @ probes[region, at : at + step].T
            best = products.reshape(shifts, count, -1).max(0)
            result[region, at : at + step] = np.maximum.reduceat(best, starts).T
    return result.transpose(1, 2, 0)


def ballots(similarity: Array, vote: Vote) -> Array:
    """What each region adds to each person: probes x people x regions."""
    if vote == "soft":
        return similarity
    people = np.arange(similarity.shape[1])[:, None]
    return (similarity.argmax(1)[:, None] == people).astype(np.float32)
