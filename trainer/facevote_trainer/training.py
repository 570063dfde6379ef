"""Training, from top to bottom: collect, weigh, enrol, calibrate, export."""

from collections import defaultdict
from datetime import UTC, datetime

import numpy as np

from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.private import StrPath
from facevote_models.schema import Calibration, Identity, Metadata, ProfileName
from facevote_trainer.export.search import Exportable
from facevote_trainer.method.calibration import (
    DEFAULT_FPIR,
    Attempts,
    Population,
    calibrate,
    check_fpir,
    observed,
    threshold_for,
)
from facevote_trainer.method.gallery import Gallery, Ranking
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.space import compare
from facevote_trainer.method.validation import MAX_PEOPLE, MAX_PHOTOS, HeldOut, hold_out
from facevote_trainer.method.weights import choose_weights
from facevote_trainer.model import Model
from facevote_trainer.photos.collection import Collection, Progress, collect, quietly
from facevote_trainer.photos.days import threshold_from
from facevote_trainer.photos.review import People, confusable, passing_strangers, stack
from facevote_trainer.photos.selection import Photo, spread_out
from facevote_trainer.profiles.classic import Classic
from facevote_trainer.profiles.deep import Deep
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.reporting.rehearsal import Scored

# A few strangers are mostly those who got in. They would raise the threshold on everyone.
FEWEST_FOR_A_CURVE = 10
CLOSE_MARGINS = 3  # margins below the threshold, within which a supplied stranger is remembered


def train(
    photos: StrPath,
    profile: ProfileName = "deep",
    *,
    strangers: StrPath | None = None,
    fpir: float = DEFAULT_FPIR,
    models: StrPath | None = None,
    recipe: Recipe | None = None,
    cache: bool = True,
    jobs: int | None = None,
    progress: Progress = quietly,
) -> Model:
    """Fit a model to a folder per person. `fpir` is the accepted risk of admitting a stranger."""
    check_fpir(fpir)
    stages = make_profile(profile, recipe or Recipe(), models)
    return fit(collect(photos, strangers, stages, cache, jobs, progress), stages, fpir)


def make_profile(name: ProfileName, recipe: Recipe, models: StrPath | None = None) -> Profile:
    if name not in ("deep", "classic"):
        raise FacevoteError(f"profile must be deep or classic, not {name!r}")
    return Deep(recipe, models) if name == "deep" else Classic(recipe)


def fit(collection: Collection, profile: Profile, fpir: float = DEFAULT_FPIR) -> Model:
    people, strangers, vote = collection.people, collection.strangers, profile.recipe.vote
    names, outsiders = list(people), [photo for photos in strangers for photo in photos]

    sample = _sample(people)
    held = _hold_out(sample, profile)
    weights, eta = choose_weights(held.similarity, held.truth, profile.recipe, profile.prior)

    faces, labels = stack(list(people.values()))
    gallery = Gallery.build(profile.learn(faces, labels), weights, vote, faces, labels)
    rankings = gallery.search(faces)
    tried = gallery.search(stack(strangers)[0]) if strangers else []

    intruders = _stranger_attempts(strangers, tried)
    genuine, attempts = held.similarity @ weights, [_rival_attempts(rankings, labels), intruders]
    curves = _stranger_curves(gallery, sample, strangers, profile)
    own = {name: threshold_from(people[name], collection.days, profile) for name in people}
    of_sample = [own[name] for name in sample]
    calibration = calibrate(curves, len(people), fpir, attempts, genuine, held.truth, of_sample)

    # A stranger who comes close joins the gallery with no name, and wins their own searches.
    close = calibration.threshold - CLOSE_MARGINS * calibration.margin
    kept_out = [strangers[at] for at in np.unique(intruders.owners[intruders.best_scores >= close])]
    if kept_out:
        gallery = Gallery.build(gallery.space, weights, vote, *stack([*people.values(), *kept_out]))

    findings = [
        *collection.findings,
        *confusable(people, labels, rankings, calibration, profile),
        *passing_strangers(outsiders, tried, names, calibration.threshold, profile.likeness.same),
    ]
    scored = _held_out_scores(sample, held, genuine) + [
        Scored(photo, None, [names[at] for at in ranking.identities], ranking.scores)
        for photo, ranking in zip(outsiders, tried)
    ]
    metadata = _describe(collection, kept_out, profile, gallery, eta, calibration, own)
    look_alikes = _look_alikes(labels, rankings, close)
    return Model(metadata, gallery, collection.left_out, findings, scored, look_alikes, people)


def _look_alikes(labels: Array, rankings: list[Ranking], close: float) -> dict[int, set[int]]:
    found = defaultdict(set)
    for label, ranking in zip(labels.tolist(), rankings):
        for other in ranking.identities[ranking.scores >= close].tolist():
            found[other].add(label)
    return found


def _sample(people: People) -> People:
    names = sorted(people, key=lambda name: len(people[name]) < 2)[:MAX_PEOPLE]
    return {name: spread_out(people[name], MAX_PHOTOS) for name in names}


def _hold_out(sample: People, profile: Profile) -> HeldOut:
    return hold_out(*stack(list(sample.values())), len(profile.prior.weights), profile.learn)


def _held_out_scores(sample: People, held: HeldOut, scores: Array) -> list[Scored]:
    names, photos = list(sample), [photo for own in sample.values() for photo in own]
    return [
        Scored(photos[number], names[truth], names, row)
        for number, truth, row in zip(held.photos, held.truth, scores)
    ]


def _rival_attempts(rankings: list[Ranking], labels: Array) -> Attempts:
    """Each enrolled photo as a stranger to everyone else, if there is anyone else."""
    owners = labels if labels.any() else labels[:0]
    best = [each.scores[each.identities != own].max() for each, own in zip(rankings, owners)]
    return Attempts("enrolled", np.array(best), owners)


def _stranger_attempts(strangers: list[list[Photo]], rankings: list[Ranking]) -> Attempts:
    owners = np.repeat(np.arange(len(strangers)), [len(photos) for photos in strangers])
    return Attempts("strangers", np.array([each.scores.max() for each in rankings]), owners)


def _stranger_curves(
    gallery: Exportable, sample: People, strangers: list[list[Photo]], profile: Profile
) -> list[Population]:
    faces, labels = stack(list(sample.values()))
    space, weights = gallery.space, gallery.weights
    curves = profile.strangers(space, faces, labels, weights)
    prior = max(curves, key=lambda curve: threshold_for(curve, 1, DEFAULT_FPIR))
    if (count := len(sample)) > 1:
        scores = compare(space, faces, faces, labels) @ weights
        others = scores[labels[:, None] != np.arange(count)]
        name = "enrolled people as strangers to one another"
        curves.append(observed(name, others, count * (count - 1) // 2, prior))
    if len(strangers) >= FEWEST_FOR_A_CURVE:
        few = [spread_out(photos, 3) for photos in strangers[:500]]
        scores = compare(space, stack(few)[0], faces, labels) @ weights
        curves.append(observed("the supplied strangers", scores, len(few) * count, prior))
    return curves


def _describe(
    collection: Collection,
    kept_out: list[list[Photo]],
    profile: Profile,
    gallery: Exportable,
    eta: float | None,
    calibration: Calibration,
    own: dict[str, float | None],
) -> Metadata:
    raised = {name: each for name, each in own.items() if each and each > calibration.threshold}
    return Metadata(
        profile=profile.name,
        created=datetime.now(UTC).replace(microsecond=0),
        method=profile.method,
        grid=profile.recipe.grid,
        shift=profile.recipe.shift,
        weighting=profile.recipe.weighting,
        eta=eta,
        vote=gallery.vote,
        shortlist=gallery.space.shortlist,
        weights=gallery.weights.tolist(),
        alignment=profile.alignment,
        identities=[
            Identity(
                name,
                [each.name for each in photos],
                sorted({each.face.file for each in photos}),
                threshold=raised.get(name or ""),
            )
            for name, photos in [
                *collection.people.items(),
                *((None, photos) for photos in kept_out),
            ]
        ],
        calibration=calibration,
        detector=profile.detector,
        searcher=profile.searcher,
        spoof_check=profile.spoof_check,
        strangers=len(collection.strangers),
        strangers_since=collection.strangers_since,
    )
