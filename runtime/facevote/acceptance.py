"""The accept rule. Training, evaluation and recognition all judge scores by it."""

from facevote.results import Reason
from facevote_models.schema import Calibration


def judge(scores: list[float], row: int, calibration: Calibration) -> Reason:
    """`scores` is in rank order, and `row` the first that is not a known stranger's.

    Each test is one that must be passed, so a NaN is a refusal.
    """
    if not scores[row] >= calibration.threshold:
        return "below threshold"
    if row != 0:
        return "known stranger"
    is_clear = all(scores[0] - other >= calibration.margin for other in scores[1:])
    return "match" if is_clear else "near tie"
