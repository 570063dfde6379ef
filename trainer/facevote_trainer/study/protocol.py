"""What an experiment is given, and how it runs over splits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtrit
from threadpoolctl import threadpool_limits

from facevote.batch.workers import ordered_map
from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.collection import Progress, quietly
from facevote_trainer.study.datasets import Faces
from facevote_trainer.study.trial import Voter

Row = dict[str, Any]
Result = TypeVar("Result")


class Split(NamedTuple):
    gallery: Array
    labels: Array
    probes: Array
    truth: Array
    number: int

    def fit(self, recipe: Recipe) -> Voter:
        return Voter(self.gallery, self.labels, recipe)


@dataclass(frozen=True)
class Study:
    data: Faces
    recipe: Recipe
    train: int = 5
    splits: int = 50
    seed: int = 0
    grids: tuple[int, ...] = tuple(range(1, 21))
    output: Path | None = None
    photos: Path | None = None
    jobs: int | None = None
    progress: Progress = quietly

    def map(self, work: Callable[[Any], Result], items: range, what: str) -> list[Result]:
        with threadpool_limits(1):  # a core for each split beats all cores on each small matrix
            return list(self.progress(ordered_map(work, items, self.jobs), what, len(items)))

    def over_splits(self, work: Callable[[Split], Any], what: str) -> Array:
        def run(number: int) -> Any:
            chosen = self.data.split(self.train, self.seed, number)
            pixels, labels = self.data.pixels, self.data.labels
            return work(
                Split(pixels[chosen], labels[chosen], pixels[~chosen], labels[~chosen], number)
            )

        return np.array(self.map(run, range(self.splits), f"{self.data.name}, {what}"))

    def accuracies(self, recipe: Recipe) -> Array:
        what = f"{recipe.method} {recipe.grid} x {recipe.grid}"
        return self.over_splits(
            lambda each: each.fit(recipe).accuracy(each.probes, each.truth), what
        )

    def variant(self, **changes: Any) -> Recipe:
        return replace(self.recipe, **changes)

    def row(self, recipe: Recipe, accuracies: Array, **more: Any) -> Row:
        return {
            "data": self.data.name,
            "train": self.train,
            "method": recipe.method,
            "grid": recipe.grid,
            "weights": recipe.weighting,
            "splits": len(accuracies),
            "accuracy": round(float(accuracies.mean()), 4),
            "std": round(float(accuracies.std()), 4),
            **more,
        }

    def file(self, name: str) -> Path | None:
        return self.output and self.output / f"{self.data.name}-{self.train}-{name}.png"


Experiment = Callable[[Study], Iterable[Row]]


def paired(differences: Array) -> list[float | None]:
    """The mean of differences over splits, and the ends of its 95% t interval."""
    count, mean = len(differences), float(differences.mean())
    if count < 2:
        return [round(mean, 4), None, None]
    reach = stdtrit(count - 1, 0.975) * differences.std(ddof=1) / np.sqrt(count)
    return [round(float(value), 4) for value in (mean, mean - reach, mean + reach)]
