"""Finding mistakes in how the photos were filed."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_models.schema import Calibration
from facevote_trainer.method.gallery import Gallery, Ranking
from facevote_trainer.photos.selection import Photo, descriptors, likeness, spread_out
from facevote_trainer.photos.strangers import FOLDER
from facevote_trainer.profiles.profile import Profile

People = dict[str, list[Photo]]


class Finding(NamedTuple):
    kind: Literal["misfiled", "look-alike", "same person", "stranger", "not enrolled"]
    message: str
    people: tuple[str, ...] = ()  # whom it is about
    is_own_face: bool = False  # the "stranger" seems to be that very person


def stack(people: list[list[Photo]]) -> tuple[Array, Array]:
    """Everyone's descriptors, and the label of each."""
    labels = np.repeat(np.arange(len(people)), [len(photos) for photos in people])
    return descriptors([photo for photos in people for photo in photos]), labels


def misfiled(people: People, profile: Profile) -> dict[Photo, str]:
    """Photos of someone else, which would let that someone in."""
    limits, names = profile.likeness, list(people)
    suspects = [
        (name, photo, float(score), bool(np.median(scores) >= limits.plausible))
        for name, photos in people.items()
        if len(photos) > 1
        for scores in [np.nanmedian(likeness(photos, spread_out(photos), profile), axis=1)]
        for photo, score in zip(photos, scores)
        if score < limits.same
    ]
    if not suspects:
        return {}
    space, weights = profile.neutral_space(), profile.prior.weights
    gallery = Gallery.build(space, weights, "soft", *stack(list(people.values())))
    rankings = gallery.search(descriptors([photo for _, photo, _, _ in suspects]))
    wrong = {}
    for (name, photo, own, others_agree), ranking in zip(suspects, rankings):
        rivals = [(s, names[at]) for at, s in zip(ranking.identities, ranking.scores)]
        score, rival = max((each for each in rivals if each[1] != name), default=(-1, ""))
        is_odd_one = own < limits.plausible or score > own + 3 * limits.lead
        if score >= limits.same and is_odd_one and _own_there(photo, people[rival], profile):
            wrong[photo] = f"seems filed under the wrong person: it looks like {rival}"
        elif own < limits.foreign and others_agree:
            wrong[photo] = unlike_the_rest(name)
    return wrong


def unlike_the_rest(name: str) -> str:
    return f"seems filed under the wrong person: it is unlike the others of {name}"


def _own_there(photo: Photo, rivals: list[Photo], profile: Profile) -> bool:
    """Like most of the rival's photos, and not just like one that was misfiled there."""
    scores = likeness([photo], spread_out(rivals), profile)
    return bool(np.median(scores) >= profile.likeness.plausible + profile.likeness.lead)


def confusable(
    people: People,
    labels: Array,
    rankings: list[Ranking],
    calibration: Calibration,
    profile: Profile,
) -> list[Finding]:
    """Pairs where a photo of one would pass as the other, were its owner not enrolled."""
    names, closest = list(people), defaultdict[tuple[int, int], float](float)
    for label, ranking in zip(labels.tolist(), rankings):
        for other, score in zip(ranking.identities.tolist(), ranking.scores.tolist()):
            if label != other and score >= calibration.threshold - calibration.margin:
                pair = min(label, other), max(label, other)
                closest[pair] = max(closest[pair], score)
    findings = []
    for (a, b), score in sorted(closest.items(), key=lambda item: -item[1]):
        both = " and ".join(pair_names := (names[a], names[b]))
        # In the neutral space, since a learned one has been fitted to tell these two apart.
        scores = likeness(spread_out(people[names[a]]), spread_out(people[names[b]]), profile)
        if np.median(np.append(scores.max(0), scores.max(1))) >= profile.likeness.same:
            advice = "Merge the folders: a face that fits both is refused."
            findings.append(
                Finding("same person", f"{both} seem to be one person. {advice}", pair_names)
            )
        else:
            advice = f"(score {score:.2f}). More photos of each will help."
            findings.append(Finding("look-alike", f"{both} look alike {advice}", pair_names))
    return findings


def passing_strangers(
    photos: list[Photo], rankings: list[Ranking], names: list[str], threshold: float, same: float
) -> list[Finding]:
    findings = []
    for photo, ranking in zip(photos, rankings):
        name, score = names[ranking.identities[0]], ranking.scores[0]
        if score >= threshold:
            message = f"The stranger in {photo.name} would pass as {name}, and is now kept out."
            doubt = (
                f" If it shows {name}, remove it and its copy in {FOLDER}, or they may be refused."
            )
            is_own_face = bool(score >= same)
            message += doubt * is_own_face
            findings.append(Finding("stranger", message, (name,), is_own_face))
    return findings
