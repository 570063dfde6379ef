"""Training, from top to bottom: collect, weigh, enrol, calibrate, export."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.private import StrPath, write_private
from facevote_models.schema import Calibration, Identity, Metadata, ProfileName, Trial
from facevote_trainer.export.model_file import export
from facevote_trainer.method.calibration import (
    DEFAULT_FPIR,
    check_fpir,
    margin_for,
    observed,
    threshold_for,
    trial,
)
from facevote_trainer.method.gallery import Gallery, Ranking
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.validation import HeldOut, compare, hold_out, sample_people
from facevote_trainer.method.weights import choose_weights
from facevote_trainer.photos.collection import Collection, Progress, collect, quietly
from facevote_trainer.photos.review import Finding, People, confusable, stack
from facevote_trainer.photos.selection import LeftOut, Photo, spread_out
from facevote_trainer.profiles.classic import Classic
from facevote_trainer.profiles.deep import Deep
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.profiles.statistics import Population
from facevote_trainer.reporting.evaluation import Evaluation, probe_from_scores

# A few strangers are mostly those who got in. They would raise the threshold on everyone.
FEWEST_FOR_A_CURVE = 10
NEAR_MISS = 3  # margins below the threshold, within which a supplied stranger is remembered


@dataclass(frozen=True)
class Model:
    metadata: Metadata = field(repr=False)
    gallery: Gallery = field(repr=False)
    left_out: list[LeftOut]
    findings: list[Finding]
    held_out: HeldOut = field(repr=False)
    strangers: list[tuple[Photo, Ranking]] = field(repr=False)

    def evaluation(self) -> Evaluation:
        """What the training saw: photos held out in turn, and the supplied strangers."""
        held, calibration, names = self.held_out, self.metadata.calibration, self.metadata.people
        scores = held.similarity @ self.gallery.weights
        probes = [
            probe_from_scores(photo, held.names[truth], dict(zip(held.names, row)), calibration)
            for photo, truth, row in zip(held.photos, held.truth, scores)
            if photo
        ]
        for photo, (who, row, _) in self.strangers:
            by_name = {names[at]: score for at, score in zip(who, row)}
            probes.append(probe_from_scores(photo, None, by_name, calibration))
        note = (
            "From the training photos, each held out in turn. `facevote evaluate` tests new ones."
        )
        left_out = [f"Left out {photo}: {reason}" for photo, reason in self.left_out]
        notes = [note, *(finding.message for finding in self.findings), *left_out]
        return Evaluation(self.metadata, probes, notes)

    def save(self, path: StrPath) -> None:
        """Write the ONNX file atomically, readable by its owner alone."""
        write_private(path, export(self.gallery, self.metadata))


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
    if profile not in ("deep", "classic"):
        raise FacevoteError(f"profile must be deep or classic, not {profile!r}")
    recipe = recipe or Recipe()
    stages: Profile = Deep(recipe, models) if profile == "deep" else Classic(recipe)
    return fit(collect(photos, strangers, stages, cache, jobs, progress), stages, fpir)


def fit(collection: Collection, profile: Profile, fpir: float = DEFAULT_FPIR) -> Model:
    people, strangers, recipe = collection.people, collection.strangers, profile.recipe
    sample = sample_people(people)
    held_out = hold_out(sample, profile)
    weights, eta = choose_weights(held_out.similarity, held_out.truth, recipe, profile.prior)
    faces, labels = stack(list(people.values()))
    space = profile.learn(faces, labels)
    gallery = Gallery.build(space, weights, recipe.vote, faces, labels)

    curves = _stranger_curves(gallery, sample, strangers, profile)
    worst = max(curves, key=lambda curve: threshold_for(curve, len(people), fpir))
    threshold = threshold_for(worst, len(people), fpir)
    rankings = gallery.search(faces)
    shipped = sum(each.pictures for each in curves), sum(each.people for each in curves)
    trials = [Trial("shipped", *shipped, admitted=0, bound=None)]
    if len(people) > 1:
        rivals = [each.scores[each.identities != own].max() for each, own in zip(rankings, labels)]
        trials.append(trial("enrolled", np.array(rivals), labels, threshold))
    outsiders = [photo for photos in strangers for photo in photos]
    tried = gallery.search(stack(strangers)[0]) if strangers else []
    best = np.array([ranking.scores.max() for ranking in tried])
    owners = np.repeat(np.arange(len(strangers)), [len(photos) for photos in strangers])
    if strangers:
        trials.append(trial("strangers", best, owners, threshold))
    margin = margin_for(worst, threshold)
    calibration = Calibration(
        fpir, threshold, margin, worst.name, trials, *_genuine(held_out, weights, threshold, margin)
    )

    # A stranger who comes close joins the gallery with no name, and wins their own searches.
    close = [strangers[at] for at in np.unique(owners[best >= threshold - NEAR_MISS * margin])]
    if close:
        gallery = Gallery.build(space, weights, recipe.vote, *stack([*people.values(), *close]))
    names, same = list(people), max(threshold, profile.likeness.same)
    findings = collection.findings + confusable(people, labels, rankings, calibration, profile)
    findings += [
        _passing_stranger(photo, names[ranking.identities[0]], ranking.scores[0] >= same)
        for photo, ranking in zip(outsiders, tried)
        if ranking.scores[0] >= threshold
    ]
    metadata = Metadata(
        profile=profile.name,
        created=datetime.now(UTC).replace(microsecond=0),
        method=profile.method,
        grid=recipe.grid,
        weighting=recipe.weighting,
        eta=eta,
        vote=recipe.vote,
        shortlist=space.shortlist,
        weights=weights.tolist(),
        alignment=profile.alignment,
        identities=[
            Identity(
                name, [each.name for each in photos], sorted({each.face.file for each in photos})
            )
            for name, photos in [*people.items(), *((None, photos) for photos in close)]
        ],
        calibration=calibration,
        detector=profile.detector,
        spoof_check=profile.spoof_check,
    )
    scored = list(zip(outsiders, tried))
    return Model(metadata, gallery, collection.left_out, findings, held_out, scored)


def _stranger_curves(
    gallery: Gallery, sample: People, strangers: list[list[Photo]], profile: Profile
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


def _genuine(held_out: HeldOut, weights: Array, threshold: float, margin: float) -> tuple[int, int]:
    """How many held-out photos there are, and how many of them pass."""
    plain = np.array([photo is not None for photo in held_out.photos], bool)
    scores = held_out.similarity[plain] @ weights
    is_own = held_out.truth[plain, None] == np.arange(scores.shape[1])
    own, rival = scores[is_own], np.where(is_own, -1, scores).max(1)
    return len(own), int(((own >= threshold) & (own - rival >= margin)).sum())


def _passing_stranger(photo: Photo, name: str, is_same: bool) -> Finding:
    outcome = f"If it shows {name}, remove it, or {name} may be refused." if is_same else ""
    message = f"The stranger in {photo.name} would pass as {name}, and is now kept out. {outcome}"
    return Finding("stranger", message.strip())
