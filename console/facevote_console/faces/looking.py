"""Looking at a site's photos as the trainer does."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2

from facevote.batch.workers import cores
from facevote.media.content import is_video
from facevote.media.pictures import picture_header, read_picture
from facevote_console.faces.clips import ClipReader
from facevote_console.faces.memory import release_free_memory
from facevote_console.faces.values import Source, Tools
from facevote_models.errors import FacevoteError, PictureError
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.cache import look_once, suffix
from facevote_trainer.photos.selection import Photo
from facevote_trainer.photos.shots import (
    Shot,
    fingerprint,
    look,
    look_aligned,
    look_at_picture,
    unreadable,
)
from facevote_trainer.profiles.classic import synthetic_faces
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.training import make_profile

DECODING_THREADS = min(cores(), 4)
LARGE_JPEG, LARGE_PICTURE = 25_000_000, 6_000_000  # pixels

_decoding_large_file = threading.Lock()  # one at a time
_suffix: Callable[[Any], str] = cache(suffix)  # it hashes the networks


@lru_cache(maxsize=1)
def profile_for(tools: Tools) -> Profile:
    cv2.setNumThreads(1)
    try:
        profile = make_profile(tools.profile, Recipe(), tools.networks)
    except FacevoteError as error:
        raise FacevoteError(f"The face networks are not at hand: {error}") from None
    release_free_memory()
    return profile


def shots_of(source: Source, profile: Profile) -> dict[str, Shot]:
    """Return what a file shows, from its cache if it can. Each name starts with the source's id."""
    shots = look_once(entry_of(source, profile), lambda: first_look(source, profile))
    return {f"{source.id} {number}": shot for number, shot in enumerate(shots)}


def shots_of_all(sources: list[Source], profile: Profile) -> dict[str, Shot]:
    return {name: shot for source in sources for name, shot in shots_of(source, profile).items()}


def entry_of(source: Source, profile: Profile) -> Path:
    return source.cache / (source.id + _suffix(profile))


def first_look(source: Source, profile: Profile) -> list[Shot]:
    path = source.path
    if not path.is_file():
        raise FacevoteError("a photo is missing from the site's folder")
    try:
        if source.is_aligned:
            return look_aligned(read_picture(path).pixels, fingerprint(path), profile)
        if is_video(path):
            with _decoding_large_file:
                shots = ClipReader(path, profile).finish()
                # A clip that was stored before there was a limit may show its face only later.
                return look(path, profile) if shots[0].problem else shots
        with _decoding_large_file if is_large(path) else nullcontext():
            return [look_at_picture(path, profile)]
    except PictureError as error:
        return [unreadable(error)]


def is_large(path: Path) -> bool:
    """Say whether decoding this picture may take more than about 50 MB."""
    header = picture_header(path)
    return header is not None and header.pixels > (LARGE_JPEG if header.is_jpeg else LARGE_PICTURE)


def source_id(photo_name: str) -> str:
    return photo_name.partition(" ")[0]


def nobody(profile: Profile) -> Photo:
    """Return a made-up face, for a model that must hold something."""
    side = profile.alignment.side
    pixels = read_picture(cv2.resize(synthetic_faces(1, 1, seed=2)[0], (side, side))).pixels
    return Photo("-", look_aligned(pixels, "", profile)[0].faces[0])
