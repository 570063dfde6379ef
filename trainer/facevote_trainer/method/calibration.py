"""From a stated risk to a threshold.

No household can supply the thousands of strangers that would show a rate of 0.001. So stranger
scores are modelled, as a normal curve of artanh(score), and the threshold is read off its tail.
Each source of evidence gives a curve, and the most demanding one decides.
"""

from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri

from facevote.acceptance import judge
from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.schema import Calibration, Trial, TrialKind
from facevote_trainer.method.metrics import upper_bound

DEFAULT_FPIR = 0.001
LOWEST_FPIR, HIGHEST_FPIR = 1e-6, 0.1
# A large gallery averages over common and rare faces. One person may have a common face, and the
# people at their door may resemble them, so every gallery counts as this much larger.
EXTRA_PEOPLE = 100
PRIOR_PAIRS = 30  # the shipped curve counts as this many pairs of people
OUTLIER = 4  # deviations; beyond lie twins and misfiled photos, which are named instead
MARGIN = 0.5  # deviations of lead that the winner needs


class Population(msgspec.Struct, frozen=True):
    """How strangers score against one enrolled person, as a normal curve of artanh(score)."""

    name: str
    mean: float
    deviation: float
    pictures: int = 0
    people: int = 0


def check_fpir(fpir: float) -> None:
    if not LOWEST_FPIR <= fpir <= HIGHEST_FPIR:
        raise FacevoteError(f"fpir must be from {LOWEST_FPIR:f} to {HIGHEST_FPIR}, not {fpir}")


def straighten(scores: Array) -> Array:
    return np.arctanh(np.clip(scores, -0.999, 0.999))


def threshold_for(population: Population, people: int, fpir: float) -> float:
    """The score that a stranger beats, against any of `people`, with probability `fpir`."""
    fmr = -np.expm1(np.log1p(-fpir) / (people + EXTRA_PEOPLE))
    return float(np.tanh(population.mean - ndtri(fmr) * population.deviation))


def margin_for(population: Population, threshold: float) -> float:
    return MARGIN * population.deviation * (1 - threshold**2)


def observed(name: str, scores: Array, pairs: int, prior: Population) -> Population:
    """The curve of some stranger scores, drawn towards `prior` when they come from few pairs."""
    values = straighten(scores.ravel())
    values = values[values < np.median(values) + OUTLIER * prior.deviation]
    trust = pairs / (pairs + PRIOR_PAIRS)
    mean = trust * values.mean() + (1 - trust) * prior.mean
    variance = trust * values.var() + (1 - trust) * prior.deviation**2
    return Population(name, float(mean), float(np.sqrt(variance)))


def trial(kind: TrialKind, best_scores: Array, owners: Array, threshold: float) -> Trial:
    """Photos of one person are not independent, so a person fails if any of their photos does."""
    people, admitted = (
        len(set(owners.tolist())),
        len(set(owners[best_scores >= threshold].tolist())),
    )
    bound = upper_bound(admitted, people)
    return Trial(kind, len(owners), people, admitted, bound)


class Attempts(NamedTuple):
    """Faces that should not pass."""

    kind: TrialKind
    best_scores: Array
    owners: Array  # the person that each face shows


def calibrate(
    curves: list[Population],
    people: int,
    fpir: float,
    attempts: list[Attempts],
    genuine: Array,
    truth: Array,
    own: list[float | None],
) -> Calibration:
    """`genuine` is held-out photos x people, and `truth` the person that each photo shows.

    `own` has those people's own thresholds.
    """
    worst = max(curves, key=lambda curve: threshold_for(curve, people, fpir))
    threshold = threshold_for(worst, people, fpir)
    shipped = sum(each.pictures for each in curves), sum(each.people for each in curves)
    trials = [Trial("shipped", *shipped, admitted=0, bound=None)]
    trials += [trial(*each, threshold) for each in attempts if len(each.owners)]
    margin = margin_for(worst, threshold)
    calibration = Calibration(fpir, threshold, margin, worst.name, trials, len(genuine), 0)
    admitted = sum(
        winner(scores, calibration, own[who]) == who for scores, who in zip(genuine, truth)
    )
    return replace(calibration, genuine_admitted=int(admitted))


def winner(scores: Array, calibration: Calibration, own: float | None = None) -> int | None:
    """Which of these people the accept rule lets in, if any. `own` is the best one's threshold."""
    order = np.argsort(-scores, kind="stable")
    return int(order[0]) if judge(scores[order].tolist(), 0, calibration, own) == "match" else None
