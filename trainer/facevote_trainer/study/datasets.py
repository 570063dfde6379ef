"""Aligned faces from a .mat file or a folder per person, and seeded splits of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from pathlib import Path

import cv2
import numpy as np
import scipy.io

from facevote.media.pictures import Array, read_picture, to_grey
from facevote.summary import plural
from facevote_models.errors import FacevoteError, PictureError
from facevote_trainer.photos.listing import list_people

MAX_FACES = 50_000
MAX_MAT_BYTES = 2**30


@dataclass(frozen=True)
class Faces:
    name: str
    pixels: Array  # faces x side x side, uint8
    labels: Array  # sorted, from 0
    people: Sequence[object]  # their folders' names, or their numbers in a .mat file

    def split(self, train: int, seed: int, number: int) -> Array:
        """A mask of `train` pictures of each person. It depends on no method or setting."""
        sizes = np.bincount(self.labels)
        if train >= sizes.min():
            who = f'"{self.people[int(sizes.argmin())]}" in {self.name}'
            remedy = "--train must be less" if sizes.min() > 1 else "everyone needs two"
            raise FacevoteError(f"{who} has only {plural(int(sizes.min()), 'picture')}; {remedy}")
        random = np.random.default_rng([seed, number])
        return np.concatenate([random.permutation(size) < train for size in sizes])


def load_faces(path: Path, side: int) -> Faces:
    pictures, labels = _folder(path) if path.is_dir() else _mat(path)
    people, labels = np.unique(labels, return_inverse=True)
    if len(people) < 2:
        raise FacevoteError(f"{path}: a study needs at least two people")
    order = np.argsort(labels, kind="stable")
    pixels = np.array([resized(pictures[at], side) for at in order])
    return Faces(path.resolve().stem, pixels, labels[order], people.tolist())


def joined(sets: Sequence[Faces]) -> Faces:
    offsets = np.cumsum([0, *(each.labels.max() + 1 for each in sets)])
    labels = np.concatenate([each.labels + offset for each, offset in zip(sets, offsets)])
    pixels = np.concatenate([each.pixels for each in sets])
    return Faces(
        "+".join(each.name for each in sets),
        pixels,
        labels,
        [x for each in sets for x in each.people],
    )


def resized(picture: Array, side: int) -> Array:
    kind = cv2.INTER_AREA if min(picture.shape) >= side else cv2.INTER_CUBIC
    return cv2.resize(picture, (side, side), interpolation=kind)


def _check_count(path: Path, count: int) -> None:
    if count > MAX_FACES:
        raise FacevoteError(f"{path} has more than the limit of {MAX_FACES:,} faces")


def _folder(path: Path) -> tuple[list[Array], Array]:
    people = list_people(path).people
    if empty := [name for name, files in people.items() if not files]:
        raise FacevoteError(f"{path}: no pictures of {', '.join(empty)}")
    files = [file for own in people.values() for file in own]
    _check_count(path, len(files))
    pictures = []
    for file in files:
        try:
            grey = to_grey(read_picture(file).pixels)
        except PictureError as error:
            raise FacevoteError(f"{file}: {error}") from None
        pictures.append(resized(grey, 256) if min(grey.shape) > 256 else grey)
    return pictures, np.repeat(list(people), [len(own) for own in people.values()])


def _mat(path: Path) -> tuple[list[Array], Array]:
    """`fea` has a picture in each row or each column, stored column by column; `gnd` has labels."""
    if path.stat().st_size > MAX_MAT_BYTES:
        raise FacevoteError(f"{path} is larger than the limit of {MAX_MAT_BYTES >> 30} GB")
    try:
        with path.open("rb") as file:
            arrays = {key.lower(): value for key, value in scipy.io.loadmat(file).items()}
        features, labels = (
            np.asarray(arrays["fea"], np.float32),
            np.asarray(arrays["gnd"], float).ravel(),
        )
    except NotImplementedError:
        raise FacevoteError(f"{path} is in MATLAB's 7.3 format: save it with -v7") from None
    except KeyError:
        raise FacevoteError(f"{path} needs the variables fea and gnd") from None
    except Exception:  # scipy raises many kinds for a damaged file
        raise FacevoteError(f"{path} is not a readable .mat file") from None
    if features.ndim != 2 or len(labels) not in features.shape or not features.size:
        raise FacevoteError(f"{path}: fea is {features.shape}, but gnd has {len(labels)} labels")
    _check_count(path, len(labels))
    features = features if len(features) == len(labels) else features.T
    if (side := isqrt(features.shape[1])) ** 2 != features.shape[1]:
        raise FacevoteError(f"{path}: pictures of {features.shape[1]} pixels are not square")
    if not (np.isfinite(features).all() and np.isfinite(labels).all()):
        raise FacevoteError(f"{path} holds values that are not numbers")
    if features.min() < 0 or not 1 < features.max() <= 255:
        features = (features - features.min()) * (255 / (np.ptp(features) or 1))
    return list(features.round().astype(np.uint8).reshape(-1, side, side).mT), labels
