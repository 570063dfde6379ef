"""One training for the whole site, and from it a model for each door."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from facevote.batch.workers import ordered_map
from facevote.recognizer import Recognizer
from facevote_console.faces.judging import cells_of, choose, match, still_holds
from facevote_console.faces.looking import nobody, profile_for, shots_of_all
from facevote_console.faces.sighting_values import LearntModel, Lesson, Taught
from facevote_console.faces.values import Plan, Progress, Source, Tell, Trained
from facevote_models.errors import FacevoteError
from facevote_models.learning import own_threshold
from facevote_models.private import replacing
from facevote_models.seal import checksum_in
from facevote_trainer.learning.sightings import Learnt
from facevote_trainer.model import Model
from facevote_trainer.photos.collection import Collection, sort_members, sort_strangers
from facevote_trainer.photos.review import Finding
from facevote_trainer.photos.shots import Shot
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.training import fit


def train(plan: Plan, tell: Tell) -> Trained:
    profile, gallery = profile_for(plan.tools), plan.gallery
    owned = [*(person.photos for person in gallery.people), *gallery.kept_out.values()]
    if sum(map(len, owned)) > profile.max_photos:
        raise FacevoteError(f"more than the {profile.name} limit of {profile.max_photos:,} photos")
    shots = _read(owned, profile, tell)

    tell(Progress("Learning the faces"))
    ids = {person.name: person.id for person in gallery.people}
    members = sort_members(dict(zip(ids, shots)), profile)
    strangers, _ = sort_strangers(shots[len(ids) :])
    everyone, findings, threshold = None, members.findings, None
    if members.people:
        everyone = fit(
            Collection(members.people, strangers, [], findings, None), profile, plan.risk
        )
        findings, threshold = everyone.findings, everyone.metadata.calibration.threshold

    def model_for(audience: frozenset[str]) -> tuple[Model, dict[str, str]]:
        named = {name: ids[name] for name in members.people if ids[name] in audience}
        return everyone if everyone and named else _empty(profile), named

    models: dict[frozenset[str], str] = {}
    for audience in plan.audiences:
        tell(Progress("Making each door's model", len(models), len(plan.audiences)))
        models[audience] = _save(*model_for(audience), plan)

    learnt_models: dict[str, LearntModel] = {}
    for door, (audience, lessons) in plan.lessons.items():
        tell(Progress("Adding what each door has learnt", len(learnt_models), len(plan.lessons)))
        learnt_models[door] = _teach(*model_for(audience), lessons, plan)

    return Trained(models, _about_people(findings, ids), threshold, learnt_models)


def _teach(
    model: Model, ids: dict[str, str], lessons: dict[str, Lesson], plan: Plan
) -> LearntModel:
    """Write a door's own model. Photos may have changed, so each sighting is judged again."""
    lessons = _with_cells(lessons, plan)
    sightings = [each for lesson in lessons.values() for each in lesson.sightings]
    matches = match(plan.tools, sightings, plan.gallery)
    unfit = [each.id for each in sightings if not still_holds(each, matches[each.id])]
    learnt, taught, floor = {}, {}, model.metadata.calibration.threshold
    for name, id in ids.items():
        if id in lessons:
            own, scores = lessons[id]
            chosen = choose([each for each in own if still_holds(each, matches[each.id])])
            learnt[name] = Learnt(cells_of(chosen), scores)
            taught[id] = Taught([each.id for each in chosen], own_threshold(scores, floor))
    return LearntModel(_save(model, ids, plan, learnt), taught, unfit)


def _with_cells(lessons: dict[str, Lesson], plan: Plan) -> dict[str, Lesson]:
    """If a sighting has gone since the plan was made, the result will not be published."""
    cells = plan.read_cells([each.id for lesson in lessons.values() for each in lesson.sightings])
    return {
        person: Lesson([x._replace(cells=cells[x.id]) for x in own if x.id in cells], scores)
        for person, (own, scores) in lessons.items()
    }


def _about_people(
    findings: list[Finding], ids: dict[str, str]
) -> list[tuple[str, str, str | None]]:
    """Return each finding's kind, and the ids of the one or two people whom it is about."""
    kept_out = {finding.people for finding in findings if finding.is_own_face}
    about = []
    for finding in findings:
        if finding.people:
            person, *others = (ids[name] for name in finding.people)
            is_kept_out = finding.kind == "stranger" and finding.people in kept_out
            kind: str = "kept out" if is_kept_out else finding.kind
            about.append((kind, person, others[0] if others else None))
    return about


def _read(owned: list[list[Source]], profile: Profile, tell: Tell) -> list[dict[str, Shot]]:
    shots = []
    for own in ordered_map(lambda sources: shots_of_all(sources, profile), owned):
        shots.append(own)
        tell(Progress("Reading photos", len(shots), len(owned)))
    return shots


def _empty(profile: Profile) -> Model:
    return fit(Collection({"-": [nobody(profile)]}, [], [], [], None), profile)


def _save(model: Model, ids: dict[str, str], plan: Plan, learnt: Mapping[str, Learnt] = {}) -> str:
    """Write a door's model, and return its checksum. The file is named only once it has run."""
    data = model.export_for(plan.site, ids, learnt)
    checksum = checksum_in(data)
    with replacing(plan.into / f"{checksum}.onnx") as file:
        file.write(data)
        file.flush()
        noise = np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8)
        Recognizer.load(Path("/dev/fd", str(file.fileno()))).trial_run(noise, 64)
    return checksum
