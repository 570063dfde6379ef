"""Scoring each enrolled photo with that photo held out."""

from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.voting import regional_similarity
from facevote_trainer.method.weights import folds
from facevote_trainer.photos.review import stack
from facevote_trainer.photos.selection import Photo, spread_out
from facevote_trainer.profiles.profile import Profile, Space

# Enough for 50 or 64 weights, and it keeps the folds' cost level however large the gallery is.
MAX_PEOPLE, MAX_PHOTOS, MAX_FOLDS = 150, 8, 5


class HeldOut(NamedTuple):
    similarity: Array  # probes x people x regions
    truth: Array
    photos: list[Photo | None]  # None for a harder copy
    names: list[str]  # of the people


def sample_people(people: dict[str, list[Photo]]) -> dict[str, list[Photo]]:
    names = sorted(people, key=lambda name: len(people[name]) < 2)[:MAX_PEOPLE]
    return {name: spread_out(people[name], MAX_PHOTOS) for name in names}


def compare(space: Space, probes: Array, faces: Array, labels: Array) -> Array:
    """The full search, with no shortlist: probes x people x regions."""
    templates, template_of, _ = space.enrol(faces, labels)
    owners = labels[np.unique(template_of, return_index=True)[1]]
    return regional_similarity(space.encode(probes), templates, owners)


def hold_out(people: dict[str, list[Photo]], profile: Profile) -> HeldOut:
    photos = [photo for own in people.values() for photo in own]
    faces, labels = stack(list(people.values()))
    similarity = [np.empty((0, len(people), len(profile.prior.weights)), np.float32)]
    truth, origins = [np.empty(0, int)], []
    for held in folds(labels, MAX_FOLDS):
        probes = [photos[at] for at in np.flatnonzero(held)]
        copies = len(probes[0].face.descriptors)
        variants = np.concatenate([photo.face.descriptors for photo in probes])
        space = profile.learn(faces[~held], labels[~held])
        similarity.append(compare(space, variants, faces[~held], labels[~held]))
        truth.append(np.repeat(labels[held], copies))
        origins += [None if copy else photo for photo in probes for copy in range(copies)]
    return HeldOut(np.concatenate(similarity), np.concatenate(truth), origins, list(people))
