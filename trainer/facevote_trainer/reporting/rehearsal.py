"""What a training saw of its own model: photos held out in turn, and the supplied strangers."""

from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_models.schema import Calibration, Metadata
from facevote_trainer.method.calibration import winner
from facevote_trainer.photos.selection import Photo
from facevote_trainer.reporting.evaluation import NO_SCORE, Evaluation, Probe

NOTE = "From the training photos, each held out in turn. `facevote evaluate` tests new ones."


class Scored(NamedTuple):
    photo: Photo
    truth: str | None  # None for a stranger
    names: list[str]
    scores: Array  # against each of those names


def rehearsal(metadata: Metadata, scored: list[Scored], notes: list[str]) -> Evaluation:
    own = metadata.own_thresholds
    probes = [_probe(each, metadata.calibration, own) for each in scored]
    return Evaluation(metadata, probes, [NOTE, *notes])


def _probe(scored: Scored, calibration: Calibration, own: dict[str, float]) -> Probe:
    photo, truth, names, scores = scored
    nearest, is_own = names[scores.argmax()], np.array([name == truth for name in names])
    admitted = winner(scores, calibration, own.get(nearest))
    thresholds = np.array([own.get(name, calibration.threshold) for name in names])
    return Probe(
        photo.name,
        truth,
        person=None if admitted is None else names[admitted],
        nearest=nearest,
        score=float(scores.max()),
        genuine=float(scores[is_own].max(initial=NO_SCORE)),
        impostors=scores[~is_own].astype(np.float32),
        false_matches=int((scores >= thresholds)[~is_own].sum()),
        thumbnail=photo.face.thumbnail,
    )
