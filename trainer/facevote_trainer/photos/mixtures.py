"""Two people in one folder. Their mean would let both in under one name."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from facevote.faces.two_people import are_two_people
from facevote.media.pictures import Array
from facevote_trainer.photos.selection import Photo, likeness
from facevote_trainer.profiles.profile import Profile


class Sorted(NamedTuple):
    subject: list[Photo]  # empty if it is not clear who that is
    others: list[list[Photo]]


def sort_out(photos: list[Photo], profile: Profile) -> Sorted:
    """The folder's subject is whoever has at least twice the files of all the others."""
    if len(photos) < 2:
        return Sorted(photos, [])
    rows = (likeness(photos[at : at + 64], photos, profile) for at in range(0, len(photos), 64))
    scores = np.nan_to_num(np.concatenate(list(rows)), nan=1)
    people = _people(np.arange(len(photos)), (scores + scores.T) / 2, profile)
    frames = Counter(photo.face.file for photo in photos)
    groups = [[photos[at] for at in person] for person in people]

    def files(group: list[Photo]) -> float:
        return sum(1 / frames[photo.face.file] for photo in group)

    first, *rest = sorted(groups, key=files, reverse=True)
    # Frames are chosen for variety, so their count in one clip says little, unless it is one.
    rivals = [group for group in rest if len(group) > 1 or frames[group[0].face.file] < 4]
    against = sum(map(files, rivals))
    is_clear = not rivals or files(first) + 1e-6 >= max(2 * against, against + 1)
    return Sorted(first, rest) if is_clear else Sorted([], [first, *rest])


def _people(among: Array, scores: Array, profile: Profile) -> list[Array]:
    own, limits = scores[np.ix_(among, among)], profile.likeness.apart
    if own.min() >= limits.maybe_two:
        return [among]
    from scipy.cluster.hierarchy import cut_tree, linkage  # slow to import, and seldom needed

    side = cut_tree(linkage(2 - own[np.triu_indices(len(own), 1)], "average"), 2).ravel() == 1
    if are_two_people(own, side, limits):
        return [each for x in (side, ~side) for each in _people(among[x], scores, profile)]
    return [among]
