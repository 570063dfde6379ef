"""Wang's nonlinear methods, beside the linear ones and the regional vote."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec

import numpy as np

from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.private import write_private
from facevote_trainer.method.regions import TINY, cut
from facevote_trainer.method.subspaces import principal
from facevote_trainer.study.protocol import Row, Split, Study
from facevote_trainer.study.voting_experiments import EMBEDDED

FEWEST, MOST = 4, 2000  # training pictures; a manifold's cost grows with their cube
DRAWN, DRAWN_NEIGHBOURS = 1000, 20


def nonlinear(study: Study) -> Iterator[Row]:
    """Kernels, manifolds, an SVM and a neural network (Wang). Needs the study extra."""
    if not find_spec("sklearn"):
        raise FacevoteError("this experiment needs scikit-learn: pip install '.[study]' in a clone")
    from facevote_trainer.study.learners import options

    _check_size(study)
    for linear in EMBEDDED:
        whole = study.variant(method=linear, grid=1, shift=0, weighting="equal")
        yield study.row(whole, study.accuracies(whole))
    for method in options(FEWEST, 1):
        with _unwarned():
            scores, settings = study.over_splits(partial(_try, method), method).T
        usual = str(Counter(settings).most_common(1)[0][0])
        yield study.row(whole, scores.astype(float), method=method, chosen=usual)
    yield study.row(study.recipe, study.accuracies(study.recipe))
    if study.output:
        with _unwarned():
            _draw(study)


def _check_size(study: Study) -> None:
    people = int(study.data.labels.max()) + 1
    if people * max(1, study.train - 1) < FEWEST:
        raise FacevoteError(
            f"too few pictures for a manifold: it needs {FEWEST} people, or more of each"
        )
    if people * study.train > MOST:
        raise FacevoteError(f"this experiment trains on at most {MOST:,} pictures: lower --train")


@contextmanager
def _unwarned() -> Iterator[None]:
    """scikit-learn warns of what few pictures make usual, such as a graph in several pieces."""
    with warnings.catch_warnings(action="ignore"):
        yield


def as_points(gallery: Array, probes: Array) -> tuple[Array, Array]:
    """Both in the gallery's principal axes, which is quicker, and keeps every distance to it.

    A last axis holds what is left of a probe. The gallery's mean squared length becomes 1.
    """
    data = principal(cut(gallery, 1, "centred"))
    centred = cut(probes, 1, "centred")[0] - data.mean[0]
    inside = centred @ data.axes[0]
    rest = np.sqrt(((centred**2).sum(1) - (inside**2).sum(1)).clip(0))
    scale = np.sqrt(data.scatter.sum() / len(gallery)) + TINY
    points = np.pad(data.coordinates[0], ((0, 0), (0, 1)))
    return points / scale, np.column_stack([inside, rest]) / scale


def _try(method: str, split: Split) -> Array:
    from facevote_trainer.study.learners import choose_and_fit

    points, probes = as_points(split.gallery, split.probes)
    try:
        setting, classifier = choose_and_fit(method, points, split.labels)
    except ValueError:  # as LinAlgError is, too
        raise FacevoteError(f"the pictures are too alike for {method}: are they blank?") from None
    return np.array([classifier.score(probes, split.truth), setting], object)


def _draw(study: Study) -> None:
    """All pictures in two dimensions, less each person's mean. No accuracy rests on these."""
    from facevote_trainer.study.figures import manifolds
    from facevote_trainer.study.learners import MANIFOLDS

    labels, step = study.data.labels, -(-len(study.data.labels) // DRAWN)
    places = (np.arange(len(labels)) - labels.searchsorted(labels))[::step]
    faces = study.data.pixels[::step]
    points, owners = as_points(faces, faces[:1])[0], labels[::step]
    for person in np.unique(owners):
        points[owners == person] -= points[owners == person].mean(0)
    neighbours = min(DRAWN_NEIGHBOURS, len(points) - 1)
    maps = {"eigenfaces": principal(points[None]).coordinates[0, :, :2]}
    maps |= {name: make(2, neighbours).fit_transform(points) for name, make in MANIFOLDS.items()}
    for name, shown in (("manifold", None), ("manifold-faces", faces)):
        if path := study.file(name):
            write_private(path, manifolds(maps, places + 1, shown))
