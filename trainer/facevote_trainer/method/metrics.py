"""Error rates from scores, in the terms of ISO/IEC 19795."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv

from facevote.media.pictures import Array


def upper_bound(errors: int, trials: int, confidence: float = 0.95) -> float:
    """Clopper and Pearson's exact one-sided limit."""
    return 1.0 if errors >= trials else float(betaincinv(errors + 1, trials - errors, confidence))


@dataclass(frozen=True)
class Rate:
    """A share with its 95% interval."""

    value: float
    low: float
    high: float
    count: int
    trials: int

    @classmethod
    def of(cls, count: int, trials: int, independent: int | None = None) -> Self | None:
        """None if nothing was tried. The interval is that of `independent` trials, if fewer."""
        if not trials:
            return None
        size = min(trials, independent or trials)
        share = count / trials
        low = 1 - upper_bound(size - int(share * size + 1e-9), size, 0.975)
        high = upper_bound(int(np.ceil(share * size - 1e-9)), size, 0.975)
        return cls(share, low, high, int(count), int(trials))

    def __str__(self) -> str:
        return f"{self.value:.2%} (95% interval {self.low:.2%} to {self.high:.2%})"


def error_curve(genuine: Array, impostor: Array) -> tuple[Array, Array]:
    """FMR and FNMR at every threshold, from accepting everything to accepting nothing."""
    thresholds = np.append(np.unique(np.concatenate([genuine, impostor])), [np.inf])
    fmr = 1 - np.searchsorted(np.sort(impostor), thresholds) / len(impostor)
    return fmr, np.searchsorted(np.sort(genuine), thresholds) / len(genuine)


def equal_error_rate(genuine: Array, impostor: Array) -> Rate | None:
    """The interval is that of the genuine trials, which are the fewer."""
    if not len(genuine) or not len(impostor):
        return None
    fmr, fnmr = error_curve(genuine, impostor)
    value = float(np.interp(0, fnmr - fmr, fmr))
    near = Rate.of(round(value * len(genuine)), len(genuine))
    return near and Rate(
        value, min(value, near.low), max(value, near.high), near.count, near.trials
    )


def admitted_at(genuine: Array, strangers: Array, fpir: float) -> float:
    """The share of genuine scores above the lowest threshold that passes at most `fpir`."""
    return float((genuine > np.sort(strangers)[-1 - int(fpir * len(strangers))]).mean())
