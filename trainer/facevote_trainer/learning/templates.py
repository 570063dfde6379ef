"""Moving people's templates towards what one door saw of them."""

from collections.abc import Mapping

import numpy as np

from facevote.media.pictures import Array
from facevote_models.learning import NEAR_MISS, SIGHTINGS_USED
from facevote_trainer.export.search import Exportable


def blend(photos: Array, sightings: Array) -> Array:
    """Mix the sightings into each photo's codes, so that the mean of these is the new template.

    The shortlist compares a face with photos, so it then finds someone by what was learnt too.
    """
    # Many photos count as no more than a full set of sightings, or a door would learn nothing.
    counted = min(len(photos), SIGHTINGS_USED)
    seen = sightings.sum(0, dtype=np.float32)
    return (counted * photos.astype(np.float32) + seen) / (counted + len(sightings))


def rebuild(gallery: Exportable, blended: Mapping[int, Array]) -> Exportable:
    """Return the gallery with these identities' photos in place of their own."""
    if not blended:
        return gallery
    order = sorted(blended)
    codes = np.concatenate([blended[at] for at in order])
    return gallery.with_codes(codes, np.repeat(order, gallery.sizes[order]))


def resembling(gallery: Exportable, blended: Mapping[int, Array]) -> dict[int, set[int]]:
    """Return who in the gallery comes close to each new template.

    They would score higher at the door's camera than their photos do, so the bar is a low one.
    """
    rankings = gallery.search(np.array([codes.mean(0) for codes in blended.values()]))
    return {
        at: set(ranking.identities[ranking.scores >= NEAR_MISS].tolist())
        for at, ranking in zip(blended, rankings)
    }
