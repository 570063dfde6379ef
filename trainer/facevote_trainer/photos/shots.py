"""Looking at one photo or clip: its usable faces, or why it has none."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevote.faces.alignment import Detection, align
from facevote.faces.clarity import UNFIT_TO_ENROL, WHY, unclearness
from facevote.faces.locating import locate
from facevote.faces.quality import BLURRED_BELOW, appearance, pick_varied, sharpness
from facevote.limits import MAX_PICTURE_BYTES
from facevote.media.content import is_readable, is_video
from facevote.media.pictures import Array, ImageLike, encode, to_grey
from facevote.media.videos import Frame, read_frames, without_flicker
from facevote_models.errors import PictureError
from facevote_trainer.profiles.profile import Profile

SMALLEST_FACE = 40  # pixels
FACES_CONSIDERED = 24  # the largest, in a group photo
FRAMES_FROM_CLIP = 8
MAX_CLIP_SECONDS = 600


@dataclass(frozen=True, eq=False)
class Sample:
    """One face."""

    descriptor: Array
    appearance: Array  # of the face, and of the whole picture
    thumbnail: bytes  # JPEG
    size: float
    flaw: str | None  # why it must not be enrolled
    file: str  # the fingerprint of where it came from


@dataclass(frozen=True)
class Shot:
    """One photo, or one frame of a clip."""

    faces: list[Sample]  # largest first
    time: float | None = None
    problem: str | None = None


def fingerprint(path: Path) -> str:
    """Names a file by its content; empty if it cannot be read."""
    if not is_readable(path):
        return ""
    status = path.stat()
    return _fingerprint(path, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=64)  # each frame of a clip asks again
def _fingerprint(path: Path, size: int, _changed: int) -> str:
    if size > MAX_PICTURE_BYTES and not is_video(path):
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


class View(NamedTuple):
    """A picture reduced to its aligned faces largest first."""

    faces: list[tuple[Array, Detection]]
    scene: Array
    time: float | None


def look(path: Path, profile: Profile) -> list[Shot]:
    try:
        if is_video(path):
            views = list(sample_clip(read_frames(path), profile))
            return best_of_clip(views, fingerprint(path), profile)
        return [look_at_picture(path, profile)]
    except PictureError as error:
        return [unreadable(error)]


def look_at_picture(path: Path, profile: Profile) -> Shot:
    return _shot(_view(path, profile), fingerprint(path), profile)


def unreadable(error: PictureError) -> Shot:
    return Shot([], problem=f"unreadable: {error}")


def look_aligned(aligned: Array, file: str, profile: Profile) -> list[Shot]:
    """A face as a door keeps it: too tightly cut to be found again."""
    side, landmarks = profile.alignment.side, np.array(profile.alignment.landmarks)
    if aligned.shape[:2] != (side, side):
        return [Shot([], problem="it was taken with another profile")]
    aligned = aligned if profile.alignment.colour else to_grey(aligned)
    face = Detection(np.array([0.0, 0, side, side]), landmarks, 1)
    return [_shot(View([(aligned, face)], appearance(aligned), None), file, profile)]


def _view(image: ImageLike, profile: Profile, time: float | None = None) -> View:
    picture, found = locate(profile.finder, image, is_frame=time is not None, careful=True)
    pixels, found = picture.pixels, found[:FACES_CONSIDERED]
    faces = [(align(pixels, face, profile.alignment), face) for face in found]
    return View(faces, appearance(pixels), time)


def _shot(view: View, file: str, profile: Profile) -> Shot:
    if not view.faces:
        return Shot([], problem="no face")
    if (size := view.faces[0][1].size) < SMALLEST_FACE:
        return Shot(
            [], problem=f"too small: a face of {size:.0f} pixels; {SMALLEST_FACE} are needed"
        )
    samples = [
        Sample(
            profile.describe(aligned),
            np.array([appearance(aligned), view.scene], np.float16),
            encode(aligned),
            face.size,
            _flaw(aligned, face, profile),
            file,
        )
        for aligned, face in view.faces
        if face.size >= SMALLEST_FACE
    ]
    return Shot(samples, view.time)


def _flaw(aligned: Array, face: Detection, profile: Profile) -> str | None:
    """Faces that are hard to make out all get like codes, so enrolling one lets in the rest."""
    if sharpness(aligned) < BLURRED_BELOW:
        return "blurred"
    if unclearness(aligned, profile.alignment) > UNFIT_TO_ENROL:
        return f"unrecognisable: {WHY}"
    is_clear = face.confidence >= profile.clear_face
    return None if is_clear else "unclear: the face is turned away, covered or badly lit"


def sample_clip(frames: Iterable[Frame], profile: Profile) -> Iterator[View]:
    """Find the faces in some of a clip's frames. The longer the clip, the sparser they are."""
    due = 0.0
    for frame in filter(None, without_flicker(frames)):
        check_clip_length(frame.time)
        if frame.time >= due:
            due = frame.time + max(0.09, frame.time / 40)
            yield _view(frame.pixels, profile, frame.time)


def check_clip_length(seconds: float) -> None:
    if seconds > MAX_CLIP_SECONDS:
        raise PictureError(f"the clip is longer than the limit of {MAX_CLIP_SECONDS} seconds")


def best_of_clip(views: list[View], file: str, profile: Profile) -> list[Shot]:
    """Return a few varied frames that are fit to enrol, or else one that says what is wrong."""
    usable = [view for view in views if view.faces and view.faces[0][1].size >= SMALLEST_FACE]
    usable = [view for view in usable if not _flaw(*view.faces[0], profile)] or usable[:1]
    if usable:
        varied = pick_varied([view.faces[0][0] for view in usable], FRAMES_FROM_CLIP)
        chosen = [usable[at] for at in varied]
    else:
        chosen = [max(views, key=lambda view: len(view.faces))]
    return [_shot(view, file, profile) for view in chosen]
