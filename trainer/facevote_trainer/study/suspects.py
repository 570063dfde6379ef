"""Why the thesis's weights may fail to beat equal votes: each suspect, changed alone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_trainer.method.recipe import Recipe, weighed_as_published
from facevote_trainer.method.voting import ballots
from facevote_trainer.method.weights import choose_weights
from facevote_trainer.study.datasets import resized
from facevote_trainer.study.protocol import Row, Split, Study, paired

RULES = (
    "equal",
    "thesis",
    "ours",
    "ranks alone",
    "eta by others alone",
    "thesis, shrunk by half",
    "thesis, from other people",
    "equal, ties shared",
)
MAIN_RULES = 3  # the others are tried on the plain case only


def suspects(study: Study) -> Iterator[Row]:
    """What keeps weights from winning: each suspect changed alone, against equal votes."""
    recipe, faces = study.recipe, study.data.pixels
    if recipe.weighting not in ("exponential", "polynomial"):
        raise FacevoteError("this experiment needs exponential or polynomial --weights")
    cases = {
        "plain": (faces, recipe),
        "unit sum": (faces, replace(recipe, normalisation="sum")),
        "no shifts": (faces, replace(recipe, shift=0)),
        "coarse": (_coarse(faces), recipe),
        "covered": (_covered(faces, study.seed), recipe),
    }
    for case, (pixels, variant) in cases.items():
        changed = replace(study, data=replace(study.data, pixels=pixels))
        table = changed.over_splits(partial(_under_each_rule, variant), case).T
        for rule, column in zip(RULES if case == "plain" else RULES[:MAIN_RULES], table):
            named = replace(variant, weighting="equal") if rule.startswith("equal") else variant
            gain = None if rule == "equal" else paired(column - table[0])
            yield study.row(named, column, case=case, rule=rule, gain=gain)


def _under_each_rule(recipe: Recipe, split: Split) -> list[float]:
    voter, thesis = split.fit(recipe), weighed_as_published(recipe)
    (held, truth), similarity = voter.held_out(), voter.similarity(split.probes)
    cast, equal = ballots(similarity, recipe.vote), voter.prior.weights

    def weights(rule: Recipe, photos: Array | slice = slice(None)) -> Array:
        return choose_weights(held[photos], truth[photos], rule, voter.prior)[0]

    by_half = np.array([weights(thesis, truth % 2 != half) for half in (0, 1)])
    nearest = similarity == similarity.max(1, keepdims=True)
    totals = [
        cast @ equal,
        cast @ weights(thesis),
        cast @ weights(recipe),
        cast @ weights(replace(thesis, loss="rank")),
        cast @ weights(replace(thesis, eta_by="others")),
        cast @ (weights(thesis) + equal / equal.sum()),
        np.einsum("npr,nr->np", cast, by_half[split.truth % 2]),
        (nearest / nearest.sum(1, keepdims=True) if recipe.vote == "hard" else cast) @ equal,
    ]
    return [float((each.argmax(1) == split.truth).mean()) for each in totals]


def _coarse(faces: Array) -> Array:
    """Halved and enlarged again, as our copy of PIE is."""
    return np.array([resized(resized(face, len(face) // 2), len(face)) for face in faces])


def _covered(faces: Array, seed: int) -> Array:
    """Every picture, the gallery's too, has another blotchy cloth over its lowest two fifths."""
    side, random = faces.shape[1], np.random.default_rng(seed)
    cloths = np.array(
        [resized(random.integers(256, size=(8, 8), dtype=np.uint8), side) for _ in faces]
    )
    return np.where(np.arange(side)[:, None] >= 0.6 * side, cloths, faces)
