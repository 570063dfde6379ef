"""Looking at a site's photos as the trainer does."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import cv2

from facevote.media.pictures import read_picture
from facevote_console.faces.tasks import Source, Tools
from facevote_models.errors import FacevoteError
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.cache import look_once, suffix
from facevote_trainer.photos.selection import Photo
from facevote_trainer.photos.shots import Shot, fingerprint, look, look_aligned
from facevote_trainer.profiles.classic import synthetic_faces
from facevote_trainer.profiles.profile import Profile
from facevote_trainer.training import make_profile

_suffix: Callable[[Any], str] = cache(suffix)  # it hashes the networks


@lru_cache(maxsize=1)
def profile_for(tools: Tools) -> Profile:
    cv2.setNumThreads(1)
    try:
        return make_profile(tools.profile, Recipe(), tools.networks)
    except FacevoteError as error:
        raise FacevoteError(f"The face networks are not at hand: {error}") from None


def shots_of(source: Source, profile: Profile) -> dict[str, Shot]:
    """By a name that starts with the source's id."""

    def first_look() -> list[Shot]:
        if not source.path.is_file():
            raise FacevoteError("a photo is missing from the site's folder")
        if source.is_aligned:
            return look_aligned(read_picture(source.path).pixels, fingerprint(source.path), profile)
        return look(source.path, profile)

    shots = look_once(source.cache / (source.id + _suffix(profile)), first_look)
    return {f"{source.id} {number}": shot for number, shot in enumerate(shots)}


def source_id(photo_name: str) -> str:
    return photo_name.partition(" ")[0]


def nobody(profile: Profile) -> Photo:
    """A made-up face, for a model that must hold something."""
    side = profile.alignment.side
    pixels = read_picture(cv2.resize(synthetic_faces(1, 1, seed=2)[0], (side, side))).pixels
    return Photo("-", look_aligned(pixels, "", profile)[0].faces[0])
