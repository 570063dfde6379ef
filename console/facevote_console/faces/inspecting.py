"""Judging new pictures before they are stored, and telling which snapshots show one face."""

import numpy as np

from facevote.batch.workers import ordered_map
from facevote.media.pictures import read_picture
from facevote_console.faces.looking import nobody, profile_for, shots_of, source_id
from facevote_console.faces.tasks import DUPLICATE, Grouping, Inspection, Sighting, Source, Verdict
from facevote_models.errors import PictureError
from facevote_trainer.photos.mixtures import sort_out
from facevote_trainer.photos.selection import Photo, likeness, select
from facevote_trainer.photos.shots import Sample, Shot, look_aligned
from facevote_trainer.profiles.profile import Profile

UNLIKE = "it does not look like their other photos"
MIXED = "these show more than one person: choose only theirs"


def inspect(order: Inspection) -> list[Verdict]:
    profile = profile_for(order.tools)
    new = _shots(order.new, profile)
    if order.old is None:  # a poor picture of someone to keep out is still worth having
        kept = [Photo(name, shot.faces[0]) for name, shot in new.items() if shot.faces]
        reasons = {source_id(name): shot.problem or "" for name, shot in new.items()}
    else:
        kept, reasons = _choose(_shots(order.old, profile), new, profile)

    def verdict(source: Source) -> Verdict:
        if own := [photo for photo in kept if source_id(photo.name) == source.id]:
            return Verdict(len(own), None, own[0].face.thumbnail)
        faces = new[f"{source.id} 0"].faces
        return Verdict(0, reasons.get(source.id, MIXED), faces[0].thumbnail if faces else None)

    return [verdict(source) for source in order.new]


def _shots(sources: list[Source], profile: Profile) -> dict[str, Shot]:
    seen = ordered_map(lambda source: shots_of(source, profile), sources)
    return {name: shot for shots in seen for name, shot in shots.items()}


def _choose(
    old: dict[str, Shot], new: dict[str, Shot], profile: Profile
) -> tuple[list[Photo], dict[str, str]]:
    """New photos never outvote the old ones: that would hand someone's access to another."""
    before = {photo.name for photo in sort_out(select(old, profile)[0], profile).subject}
    usable, left_out = select(old | new, profile)
    reasons = {
        source_id(name): DUPLICATE if is_copy else reason
        for name, reason in left_out
        for is_copy in [any(other.name in reason for other in usable)]
    }
    subject, others = sort_out(usable, profile)
    if before:
        subject = max([subject, *others], key=lambda each: sum(x.name in before for x in each))
    if subject:
        reasons |= {source_id(photo.name): UNLIKE for photo in usable if photo not in subject}
    files = {source_id(photo.name) for photo in subject}
    joined = old | {name: shot for name, shot in new.items() if source_id(name) in files}
    final = sort_out(select(joined, profile)[0], profile).subject  # a clip may show two people
    return final if not before or before & {photo.name for photo in final} else [], reasons


def group(order: Grouping) -> list[Sighting]:
    """Only those that were given a face."""
    profile = profile_for(order.tools)
    pattern = nobody(profile).face.descriptor
    known: list[tuple[int, Photo]] = []
    placed = []
    for each in sorted(order.sightings, key=lambda each: (each.face is None, each.event)):
        descriptor, face = each.descriptor or _describe(each.jpeg, profile), each.face
        if descriptor and len(descriptor) == pattern.nbytes:
            codes = np.frombuffer(descriptor, pattern.dtype).reshape(pattern.shape)
            photo = Photo(str(each.event), Sample(codes, codes, b"", 0, None, ""))
            if face is None and known:
                scores = likeness([photo], [other for _, other in known], profile)[0]
                face = known[scores.argmax()][0] if scores.max() >= profile.likeness.same else None
            known.append((face or each.event, photo))
        if each.face is None:
            placed.append(Sighting(each.event, b"", face or each.event, descriptor))
    return placed


def _describe(jpeg: bytes, profile: Profile) -> bytes | None:
    """Faces that cannot be made out all look alike, so they are grouped with none."""
    try:
        faces = look_aligned(read_picture(jpeg).pixels, "", profile)[0].faces
    except PictureError:
        return None
    return faces[0].descriptor.tobytes() if faces and not faces[0].flaw else None
