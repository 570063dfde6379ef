"""The codes of every picture and film, ours and stock's. They are kept in build/learning."""

import pickle
from collections.abc import Callable
from functools import cache, wraps
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import staging
from benchmarks.covers import covered
from benchmarks.data import DATA, NETWORKS, ROOT
from benchmarks.peers import Stock
from facevote.faces.alignment import align
from facevote.faces.clarity import UNFIT_TO_MATCH, unclearness
from facevote.faces.locating import locate, subject
from facevote.media.videos import read_frames
from facevote.recognizer import SMALLEST_FACE
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.shots import look
from facevote_trainer.profiles.deep import Deep

KEPT = ROOT / "build/learning"
LOOKS = 8  # as a door takes at most
SETTLING = 4  # frames, in which the encoder finds its rate
# The frame's size, the range of the face's height, and kilobits a second.
VIEWS = {"60 pixels": ((640, 480), (60, 60), 400), "1080p": ((1920, 1080), (70, 120), 1500)}


class Visit(NamedTuple):
    """One photo, or one film. A look at which no fit face was found is left out."""

    person: str
    source: str  # the file, under the data's folder
    codes: np.ndarray  # one for each look


@cache
def profile():
    return Deep(Recipe(), NETWORKS)


def ours(image):
    picture, found = locate(profile().finder, image)
    if not found:
        return None
    face = subject(found, picture)
    aligned = align(picture.pixels, face, profile().alignment)
    is_fit = unclearness(aligned, profile().alignment) < UNFIT_TO_MATCH
    return profile().describe(aligned) if is_fit and face.size >= SMALLEST_FACE else None


@cache
def _peer():
    peer = Stock()
    peer.side = 320  # as in benchmarks.accuracy
    return peer


def stock(image):
    return _peer().describe(image)


def kept(compute):
    """Keep a function's answers on disk. Delete the folder when the networks change."""

    @cache
    @wraps(compute)
    def remembered(*arguments):
        words = "-".join(getattr(each, "__name__", each) for each in (compute, *arguments))
        path = KEPT / words.replace("/", "_")
        if not path.exists():
            KEPT.mkdir(parents=True, exist_ok=True)
            (partial := path.with_name(f"{path.name}.part")).write_bytes(
                pickle.dumps(compute(*arguments))
            )
            partial.replace(path)
        return pickle.loads(path.read_bytes())

    return remembered


def visit(system, path, images):
    codes = [code for code in map(system, images) if code is not None]
    return Visit(path.parent.name, str(path.relative_to(DATA)), np.array(codes))


class Photo(NamedTuple):
    """A visit of one photo, which is described only when it is first needed."""

    person: str
    source: str
    system: Callable
    cover: str = "bare"  # or a drawn mask or sunglasses

    @property
    def codes(self):
        return _described(self.system, self.source, self.cover)


@cache
def photos(system, pattern):
    paths = sorted(DATA.glob(pattern))
    return [Photo(path.parent.name, str(path.relative_to(DATA)), system) for path in paths]


@kept
def _described(system, source, cover):
    pixels = cv2.imread(str(DATA / source))
    if cover != "bare":
        picture, found = locate(profile().finder, pixels)
        random = np.random.default_rng(list(source.encode()))
        if found:
            pixels = covered(picture.pixels, subject(found, picture).landmarks, cover, random)
    return visit(system, DATA / source, [pixels]).codes


@kept
def enrolment_clips(system):
    clips = sorted(DATA.glob("webcam/enrol/*/*"))
    return [visit(system, x, [frame.pixels for frame in read_frames(x)][::3]) for x in clips]


@kept
def shots(source):
    """What the trainer makes of a photo or a clip that is offered for enrolment."""
    return look(DATA / source, profile())


@kept
def films(view):
    """Each webcam clip in each scene, as each system sees it."""
    random, visits = np.random.default_rng(0), {"ours": [], "stock": []}
    for part in ("enrol", "visits", "strangers"):
        for path in sorted(DATA.glob(f"webcam/{part}/*/*")):
            for number, scene in enumerate(staging.SCENES):
                frames = _film(staging.clip(path)[5 * number :], scene, view, random)
                for system in (ours, stock):
                    visits[system.__name__].append(visit(system, path, frames))
    return visits


def _film(shown, scene, view, random):
    """The frames are cut down to the person afterwards, so neither system has to search."""
    size, heights, kilobits = VIEWS[view]
    face, (x, y) = shown[0][1], np.int32(random.uniform(0.35, 0.65, 2) * size)
    across = random.uniform(*heights) * face.size / face.box[3]
    behind = staging.scene(scene, SETTLING + LOOKS, random, size)
    frames = staging.filmed(staging.standing(behind, shown, (x, y), across), random)
    frames = staging.through_h264(frames, kilobits)[SETTLING:]
    return [each[y - 150 : y + 150, x - 150 : x + 150].copy() for each in frames]
