"""Whole-face experiments: Eigenfaces against Fisherfaces (Wang), and rejection (Smith)."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from facevote.media.pictures import Array, encode
from facevote_models.errors import FacevoteError
from facevote_models.private import write_private
from facevote_trainer.method.pixels import PixelSpace
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.regions import cut
from facevote_trainer.study.datasets import resized
from facevote_trainer.study.protocol import Row, Study

WHOLE = Recipe(
    "eigenfaces",
    1,
    "equal",
    "hard",
    0,
    "none",
    dimensions=None,
    unit_codes=False,
    fisher_ridge=False,
)
COUNTS = (1, 2, 3, 5, 8, 10, 15, 20, 30, 50, 80)
MAX_LEAVE_ONE_OUT = 1000
EIGENFACES = 20  # as Smith used
KNOWN_KEPT, FACES_KEPT = 0.9, 0.99  # of validation pictures, by the two thresholds


class FaceSpace:
    """The span of the leading eigenfaces, with brightness and contrast removed."""

    def __init__(self, faces: Array, size: int = EIGENFACES) -> None:
        recipe = replace(WHOLE, normalisation="centred", dimensions=size)
        space = PixelSpace.fit(faces, np.arange(len(faces)), recipe)
        self.mean, self.axes = space.mean[0, 0], space.projection[0]

    def project(self, pictures: Array) -> tuple[Array, Array]:
        """Coordinates in face space, and the squared distance from it."""
        centred = cut(pictures, 1, "centred")[0] - self.mean
        codes = centred @ self.axes
        return codes, (centred**2).sum(1) - (codes**2).sum(1)


def leave_one_out(study: Study) -> Iterator[Row]:
    """Eigenfaces against Fisherfaces, and accuracy against the number of eigenfaces."""
    faces, labels = study.data.pixels, study.data.labels
    if len(faces) > MAX_LEAVE_ONE_OUT:
        raise FacevoteError(f"leave-one-out takes at most {MAX_LEAVE_ONE_OUT} faces")
    settings = [("eigenfaces", n) for n in COUNTS if n < 0.8 * len(faces)]
    settings.append(("fisherfaces", int(labels.max())))

    def run(held: int) -> list[bool]:
        rest = np.arange(len(faces)) != held
        codes = {
            method: PixelSpace.fit(faces[rest], labels[rest], replace(WHOLE, method=method)).encode(
                faces
            )[0]
            for method in ("eigenfaces", "fisherfaces")
        }
        gaps = {method: (each[rest] - each[held]) ** 2 for method, each in codes.items()}
        nearest = [gaps[method][:, :size].sum(1).argmin() for method, size in settings]
        return (labels[rest][nearest] == labels[held]).tolist()

    table = np.array(study.map(run, range(len(faces)), "leave one out"))
    for (method, size), right in zip(settings, table.T):
        yield study.row(WHOLE, right, method=method, dimensions=size, train="all but one")


def pictures(study: Study) -> Iterator[Row]:
    """The mean face, eigenfaces, Fisherfaces, reconstructions and a blend of two poses."""
    if not study.output:
        raise FacevoteError("this experiment draws pictures: name a folder with -o")
    faces, labels = study.data.pixels, study.data.labels
    eigen, fisher = (
        PixelSpace.fit(faces, labels, each)
        for each in (WHOLE, replace(WHOLE, method="fisherfaces"))
    )
    mean, axes, codes = eigen.mean[0, 0], eigen.projection[0], eigen.encode(faces)[0]
    farthest = np.linalg.norm(codes[labels == 0] - codes[0], axis=1).argmax()
    strips = {
        "mean": [mean],
        "eigenfaces": axes.T[:10],
        "fisherfaces": fisher.projection[0].T[:10],
        "reconstructions": [*(mean + axes[:, :n] @ codes[0, :n] for n in COUNTS[2:]), faces[0]],
        "blend": mean + np.linspace(codes[0], codes[farthest], 7) @ axes.T,
    }
    for name, vectors in strips.items():
        tiles = [np.reshape(each, faces.shape[1:]).astype(np.float32) for each in vectors]
        tiles = [
            cv2.normalize(tile, tile, 0, 255, cv2.NORM_MINMAX).astype(np.uint8) for tile in tiles
        ]
        path = study.output / f"{study.data.name}-{name}.png"
        write_private(path, encode(np.hstack([resized(tile, 128) for tile in tiles]), ".png"))
        yield {"data": study.data.name, "picture": name, "file": str(path)}


def not_faces(faces: Array, random: Generator) -> Array:
    """As many pictures of no face: smooth noise, shuffled tiles of a face, and close-up scraps."""
    side, pictures = faces.shape[1], []
    for at, face in enumerate(faces):
        y, x = random.integers(side // 2, size=2)
        tiles = random.permutation(
            resized(face, 64).reshape(4, 16, 4, 16).swapaxes(1, 2).reshape(16, 16, 16)
        )
        kinds = (
            random.integers(256, size=(8, 8), dtype=np.uint8),
            tiles.reshape(4, 4, 16, 16).swapaxes(1, 2).reshape(64, 64),
            face[y : y + side // 3, x : x + side // 3],
        )
        pictures.append(resized(kinds[at % 3], side))
    return np.array(pictures)


def rejection(study: Study) -> Iterator[Row]:
    """A confusion matrix with "new face" and "not a face". A third of the people are new."""
    faces, labels, random = study.data.pixels, study.data.labels, np.random.default_rng(study.seed)
    known = max(1, 2 * (int(labels.max()) + 1) // 3)
    gallery = study.data.split(study.train, study.seed, 0) & (labels < known)
    others = np.flatnonzero(~gallery & (labels < known))
    validation, test = others[::2], np.append(others[1::2], np.flatnonzero(labels >= known))
    space = FaceSpace(faces[gallery])
    stored = space.project(faces[gallery])[0]

    def measure(probes: Array) -> tuple[Array, Array, Array]:
        codes, distance = space.project(probes)
        gaps = cdist(codes, stored)
        return labels[gallery][gaps.argmin(1)], gaps.min(1), distance

    _, gaps, distances = measure(faces[validation])
    too_far, no_face = np.quantile(gaps, KNOWN_KEPT), np.quantile(distances, FACES_KEPT)
    nearest, gaps, distances = measure(
        np.concatenate([faces[test], not_faces(faces[test], random)])
    )
    answers = np.select([distances > no_face, gaps > too_far], [known + 1, known], nearest)
    truth = np.append(np.minimum(labels[test], known), np.full(len(test), known + 1))
    matrix = np.zeros((known + 2, known + 2), int)
    np.add.at(matrix, (truth, answers), 1)
    names = [*(f"person {n + 1}" for n in range(known)), "new face", "not a face"]
    if path := study.file("rejection"):
        from facevote_trainer.study.figures import confusion

        write_private(path, confusion(matrix, names))
    for name, rows in (
        ("enrolled", slice(known)),
        ("new face", [known]),
        ("not a face", [known + 1]),
    ):
        part, right = matrix[rows], matrix.diagonal()[rows].sum()
        yield {
            "data": study.data.name,
            "shown": name,
            "pictures": int(part.sum()),
            "accuracy": round(float(right / max(1, part.sum())), 4),
            "named": int(part[:, :known].sum()),
            "new_face": int(part[:, known].sum()),
            "not_a_face": int(part[:, known + 1].sum()),
            "matrix": part.tolist(),
        }
