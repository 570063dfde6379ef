"""Comparing new faces with one another, and with every face that the site knows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facevote.media.pictures import Array, read_picture
from facevote_console.faces.looking import nobody, profile_for, shots_of_all, source_id
from facevote_console.faces.values import (
    Gallery,
    Resemblance,
    Snapshot,
    SortedSnapshot,
    Source,
    Tools,
)
from facevote_models.errors import PictureError
from facevote_trainer.method.space import compare
from facevote_trainer.photos.review import stack
from facevote_trainer.photos.selection import Photo, descriptors, likeness, select, spread_out
from facevote_trainer.photos.shots import Sample, look_aligned
from facevote_trainer.profiles.profile import Profile

AT_ONCE = 100  # known faces that are in memory together
LISTED = 5  # people whom one new face resembles
# A member whom a door refuses scores under its threshold, so a resemblance starts this many leads
# below "surely the same". On ORL, `classic` then finds 98% of members' photos and `deep` all.
DOUBT = 1.5


class Known(NamedTuple):
    person: str | None
    kept_out: str | None
    photos: list[Photo]


def compare_photos(
    tools: Tools, by_person: list[list[Source]], gallery: Gallery
) -> dict[str, list[Resemblance]]:
    profile = profile_for(tools)
    probes = [photo for sources in by_person for photo in _faces_of_each(sources, profile)]
    by_photo: defaultdict[str, list[Resemblance]] = defaultdict(list)
    for probe, resemblances in zip(probes, _resemblances(probes, gallery, profile)):
        by_photo[source_id(probe.name)] += resemblances
    return dict(by_photo)


def _faces_of_each(sources: list[Source], profile: Profile) -> list[Photo]:
    """A photo may be approved without the others, so it counts even if it repeats one of them."""
    together = own_faces(sources, profile)
    found = {source_id(photo.name) for photo in together}
    return together + [x for y in sources if y.id not in found for x in own_faces([y], profile)]


def sort_snapshots(
    tools: Tools, snapshots: list[Snapshot], gallery: Gallery
) -> list[SortedSnapshot]:
    profile = profile_for(tools)
    pattern = nobody(profile).face.descriptor
    probes = {each.event: probe for each in snapshots if (probe := _probe(each, pattern, profile))}
    resemblances = dict(zip(probes, _resemblances([*probes.values()], gallery, profile)))
    # Faces that cannot be made out all look alike, so they are grouped with none.
    clear = {event: probe for event, probe in probes.items() if not probe.face.flaw}
    faces = _faces(snapshots, clear, profile)
    return [
        SortedSnapshot(
            event,
            face,
            clear[event].face.descriptor.tobytes() if event in clear else None,
            resemblances.get(event, []),
        )
        for event, face in faces.items()
    ]


def _faces(snapshots: list[Snapshot], probes: dict[int, Photo], profile: Profile) -> dict[int, int]:
    """Return, for each event, the first event that showed the same face."""
    faces = {each.event: each.face for each in snapshots if each.face is not None}
    for event in sorted(each.event for each in snapshots if each.face is None):
        earlier = [other for other in faces if other in probes]
        faces[event] = event
        if earlier and event in probes:
            scores = likeness([probes[event]], [probes[other] for other in earlier], profile)[0]
            if scores.max() >= profile.likeness.same:
                faces[event] = faces[earlier[scores.argmax()]]
    return faces


def _probe(snapshot: Snapshot, pattern: Array, profile: Profile) -> Photo | None:
    """Return a snapshot's face, or None if it is damaged or was taken with another profile."""
    name = str(snapshot.event)
    if snapshot.descriptor and len(snapshot.descriptor) == pattern.nbytes:
        codes = np.frombuffer(snapshot.descriptor, pattern.dtype).reshape(pattern.shape)
        return Photo(name, Sample(codes, codes, b"", 0, None, ""))
    try:
        faces = look_aligned(read_picture(snapshot.jpeg).pixels, "", profile)[0].faces
    except PictureError:
        return None
    return Photo(name, faces[0]) if faces else None


def _resemblances(
    probes: list[Photo], gallery: Gallery, profile: Profile
) -> list[list[Resemblance]]:
    """Return whom each probe resembles, the closest first."""
    if not probes:
        return []
    limits, space = profile.likeness, profile.neutral_space()
    bar = limits.same - DOUBT * limits.lead
    found: list[list[Resemblance]] = [[] for _ in probes]
    for batch in known_in_batches(gallery, profile):
        faces, labels = stack([known.photos for known in batch])
        scores = compare(space, descriptors(probes), faces, labels) @ profile.prior.weights
        for row, column in np.argwhere(scores >= bar):
            known, score = batch[column], float(scores[row, column])
            is_sure = score >= limits.same and not probes[row].face.flaw
            found[row].append(Resemblance(known.person, known.kept_out, score, is_sure))
    return [_closest(each) for each in found]


def _closest(resemblances: list[Resemblance]) -> list[Resemblance]:
    """Keep a few people, and one face that is kept out. Many of those never crowd out a person."""
    ranked = sorted(resemblances, key=lambda each: -each.score)
    people = [each for each in ranked if each.person][:LISTED]
    kept_out = [each for each in ranked if each.kept_out][:1]
    return [each for each in ranked if each in people or each in kept_out]


def known_in_batches(gallery: Gallery, profile: Profile) -> Iterator[list[Known]]:
    batch = []
    for known in _known(gallery, profile):
        if known.photos:
            batch.append(known._replace(photos=spread_out(known.photos)))
        if len(batch) == AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch


def _known(gallery: Gallery, profile: Profile) -> Iterator[Known]:
    for person in gallery.people:
        yield Known(person.id, None, own_faces(person.photos, profile))
    for id, sources in gallery.kept_out.items():
        shots = shots_of_all(sources, profile)
        yield Known(None, id, [Photo(name, x.faces[0]) for name, x in shots.items() if x.faces])


def own_faces(sources: list[Source], profile: Profile) -> list[Photo]:
    """Return one person's faces in their files, and no bystander's."""
    kept, _ = select(shots_of_all(sources, profile), profile)
    return kept
