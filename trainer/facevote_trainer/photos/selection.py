"""Choosing one person's gallery from their photos, and saying why the rest were left out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facevote.faces.quality import APPEARANCE_SIDE, DUPLICATE_ABOVE
from facevote.media.pictures import Array
from facevote_trainer.method.voting import regional_similarity
from facevote_trainer.photos.shots import Sample, Shot
from facevote_trainer.profiles.profile import Profile

REFERENCES = 12  # photos that a face is compared with, so that the work stays linear
BYSTANDER = 0.5  # with nothing to compare, a face this much smaller is background


class LeftOut(NamedTuple):
    photo: str
    reason: str


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    face: Sample


def descriptors(photos: list[Photo]) -> Array:
    return np.array([photo.face.descriptor for photo in photos])


def likeness(probes: list[Photo], references: list[Photo], profile: Profile) -> Array:
    """probes x references; NaN between faces from one picture."""
    space, each = profile.neutral_space(), np.arange(len(references))
    templates = space.enrol(descriptors(references), each).templates
    similarity = regional_similarity(space.encode(descriptors(probes)), templates, each)
    together = np.array([[a.name == b.name for b in references] for a in probes])
    return np.where(together, np.nan, similarity @ profile.prior.weights)


def spread_out(photos: list[Photo], count: int = REFERENCES) -> list[Photo]:
    return photos[:: -(-len(photos) // count)] if photos else []


def select(shots: dict[str, Shot], profile: Profile) -> tuple[list[Photo], list[LeftOut]]:
    alone = [Photo(name, shot.faces[0]) for name, shot in shots.items() if len(shot.faces) == 1]
    groups = [(name, shot) for name, shot in shots.items() if len(shot.faces) > 1]
    references = spread_out(alone) or [
        Photo(name, face) for name, shot in groups[:REFERENCES] for face in shot.faces
    ]
    kept: list[Photo] = []
    left_out = []
    looks = np.empty((2, len(shots), APPEARANCE_SIDE**2), np.float32)
    for name, shot in shots.items():
        photo = _subject([Photo(name, face) for face in shot.faces], references, profile)
        if photo is None:
            crowd = f"{len(shot.faces)} faces, and none stands out as this person: add a portrait"
            left_out.append(LeftOut(name, shot.problem or crowd))
        elif photo.face.flaw:
            left_out.append(LeftOut(name, photo.face.flaw))
        elif (copies := _copies(photo.face.appearance, looks[:, : len(kept)])).any():
            left_out.append(LeftOut(name, f"a duplicate of {kept[copies.argmax()].name}"))
        else:
            looks[:, len(kept)] = photo.face.appearance
            kept.append(photo)
    return kept, left_out


def _copies(appearance: Array, earlier: Array) -> Array:
    """A resized copy may align a little differently, but then its whole picture is the same."""
    face, scene = (earlier @ appearance[..., None])[..., 0]
    return (face > DUPLICATE_ABOVE) | ((scene > 0.9995) & (face > 0.85))


def _subject(faces: list[Photo], references: list[Photo], profile: Profile) -> Photo | None:
    """The one face in a picture that agrees with the person's other pictures."""
    if len(faces) < 2:
        return faces[0] if faces else None
    others = [each for each in references if each.name != faces[0].name]
    if not others:
        return faces[0] if faces[1].face.size < BYSTANDER * faces[0].face.size else None
    scores, names = likeness(faces, others, profile), np.array([each.name for each in others])
    agreement = np.mean([scores[:, names == name].max(1) for name in set(names)], axis=0)
    second, best = np.sort(agreement)[-2:]
    limits = profile.likeness
    is_regular = second >= (limits.plausible + limits.same) / 2  # also in their other pictures
    if best >= limits.plausible and best - second >= limits.lead and not is_regular:
        return faces[agreement.argmax()]
    # Two companions who are in every picture tie, and then only the framing tells them apart.
    is_portrait = faces[1].face.size < BYSTANDER * faces[0].face.size
    return faces[0] if is_portrait and agreement[0] >= limits.plausible else None
