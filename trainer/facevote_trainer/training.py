"""Training, from top to bottom: collect, weigh, enrol, calibrate, export."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

import numpy as np
from msgspec.structs import replace

from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.learning import own_threshold, usual_score
from facevote_models.private import StrPath, write_private
from facevote_models.schema import Calibration, Identity, Metadata, ProfileName
from facevote_trainer.export.model_file import export
from facevote_trainer.export.search import Exportable
from facevote_trainer.learning.sightings import Learnt
from facevote_trainer.learning.templates import blend, rebuild, resembling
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
from facevote_trainer.photos.collection import Collection, Progress, collect, quietly
from facevote_trainer.photos.days import threshold_from
from facevote_trainer.photos.review import Finding, People, confusable, passing_strangers, stack
from facevote_trainer.photos.selection import LeftOut, Photo, descriptors, spread_out
from facevote_trainer.profiles.classic import Classic
from facevote_trainer.profiles.deep import Deep
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.reporting.evaluation import Evaluation
from facevote_trainer.reporting.rehearsal import Scored, rehearsal

# A few strangers are mostly those who got in. They would raise the threshold on everyone.
FEWEST_FOR_A_CURVE = 10
NEAR_MISS = 3  # margins below the threshold, within which a supplied stranger is remembered


@dataclass(frozen=True)
class Model:
    metadata: Metadata = field(repr=False)
    gallery: Exportable = field(repr=False)
    left_out: list[LeftOut]
    findings: list[Finding]
    scored: list[Scored] = field(repr=False)
    look_alikes: dict[int, set[int]] = field(repr=False)  # who comes close to each identity
    people: People = field(repr=False)

    def evaluation(self) -> Evaluation:
        """What the training saw: photos held out in turn, and the supplied strangers."""
        notes = [finding.message for finding in self.findings]
        notes += [f"Left out {photo}: {reason}" for photo, reason in self.left_out]
        return rehearsal(self.metadata, self.scored, notes)

    def save(self, path: StrPath) -> None:
        """Write the ONNX file atomically, readable by its owner alone."""
        write_private(path, export(self.gallery, self.metadata))

    def with_learnt(self, learnt: Mapping[str, Learnt]) -> Self:
        """Return this model, as trained from photos, with what one door knows of people by name."""
        if self.metadata.profile != "deep":
            return self
        identities, blended = list(self.metadata.identities), {}
        for at, each in enumerate(identities):
            if each.name is None or each.name not in learnt:
                continue
            cells, scores = learnt[each.name]
            if len(cells):
                blended[at] = blend(descriptors(self.people[each.name]), cells)
            if usual_score(scores) is not None:  # the door's scores say more than the photos did
                threshold = own_threshold(scores, self.metadata.calibration.threshold)
                identities[at] = replace(each, threshold=threshold)
        look_alikes = dict(self.look_alikes)
        for at, others in resembling(self.gallery, blended).items():
            look_alikes[at] = others.union(look_alikes.get(at, ()))
        return dataclasses.replace(
            self,
            metadata=replace(self.metadata, identities=identities),
            gallery=rebuild(self.gallery, blended),
            look_alikes=look_alikes,
        )

    def export_for(
        self, site: str, ids: Mapping[str, str], learnt: Mapping[str, Learnt] = {}
    ) -> bytes:
        """The file for a door that only the people in `ids` may use, with their ids by name.

        Their look-alikes stay in it with no name, or they would pass as them.
        """
        model = self.with_learnt({name: learnt[name] for name in learnt.keys() & ids.keys()})
        everyone = model.metadata.identities
        kept = {at for at, each in enumerate(everyone) if each.name is None or each.name in ids}
        kept = kept.union(*(model.look_alikes.get(at, ()) for at in kept)) or {0}
        identities = [
            replace(each, id=ids[each.name])
            if each.name and each.name in ids
            else Identity(None, ["-"] * len(each.photos), [])
            for each in (everyone[at] for at in sorted(kept))
        ]
        metadata = replace(self.metadata, identities=identities, site=site)
        return export(model.gallery.take(np.array(sorted(kept))), metadata)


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
    close = calibration.threshold - NEAR_MISS * calibration.margin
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
