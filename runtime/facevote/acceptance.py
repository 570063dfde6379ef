"""The accept rule. Training, evaluation and recognition all judge scores by it."""

from facevote.media.pictures import Array
from facevote.results import Reason
from facevote_models.learning import NEAR_MISS
from facevote_models.schema import Calibration, Metadata


def judge(
    scores: list[float], row: int, calibration: Calibration, own: float | None = None
) -> Reason:
    """`scores` is in rank order, and `row` the first that is not a known stranger's.

    `own` is that person's own threshold, if they have one.
    """
    return _judge(scores, row, calibration.threshold_with(own), calibration.margin)


def is_nearly_sure(scores: list[float], row: int, calibration: Calibration) -> bool:
    """Whether the rule would accept these scores, if the threshold were that of a near miss."""
    return _judge(scores, row, NEAR_MISS, calibration.margin) == "match"


def judge_ranking(
    metadata: Metadata, ranked: Array, scores: list[float], rows: list[int]
) -> tuple[Reason, bool]:
    """Return the reason, and whether it is a near miss. `rows` are those of named people."""
    if not rows:
        return "below threshold", False
    calibration, identities, row = metadata.calibration, metadata.identities, rows[0]
    reason = judge(scores, row, calibration, identities[ranked[row]].threshold)
    if reason == "near tie" and identities[ranked[1]].name is None:
        return "known stranger", False
    may_be_near = reason == "below threshold" and metadata.profile == "deep"
    return reason, may_be_near and is_nearly_sure(scores, row, calibration)


def is_kept_out(metadata: Metadata, ranked: Array, scores: Array) -> bool:
    is_stranger_first = len(ranked) > 0 and metadata.identities[ranked[0]].name is None
    return is_stranger_first and bool(scores[0] >= metadata.calibration.threshold)


def _judge(scores: list[float], row: int, threshold: float, margin: float) -> Reason:
    """Each test is one that must be passed, so a NaN is a refusal."""
    if not scores[row] >= threshold:
        return "below threshold"
    if row != 0:
        return "known stranger"
    is_clear = all(scores[0] - other >= margin for other in scores[1:])
    return "match" if is_clear else "near tie"
