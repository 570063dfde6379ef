"""The classic profile: Haar eyes, and pixel regions with projections learned from the gallery."""

import dataclasses
from functools import cache, lru_cache
from typing import ClassVar

import cv2
import numpy as np
from msgspec.structs import replace
from onnx import TensorProto

from facevote.faces.alignment import Finder
from facevote.faces.haar import ALIGNMENT, EYE_REGRESSION, HaarFinder
from facevote.faces.two_people import Apart
from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.schema import ProfileName
from facevote_trainer.export.graph import Graph
from facevote_trainer.export.search import GraphSpace
from facevote_trainer.method.calibration import Population, straighten
from facevote_trainer.method.pixels import PixelSpace
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.regions import layout, shifted, unit
from facevote_trainer.method.space import Enrolment, Space, compare
from facevote_trainer.method.weights import Prior
from facevote_trainer.profiles import statistics
from facevote_trainer.profiles.profile import Likeness

SIDE = ALIGNMENT.side
DECOYS, DECOY_PHOTOS = 32, 3
HOUSEHOLD_CODE = 24  # dimensions; for a few people, more of them only tell the decoys apart
# On a coarse grid scores spread wider than the shipped curves, and real ones wider than synthetic.
REAL_OVER_SYNTHETIC = 1.2
MAX_GALLERY_BYTES = 2**30


@lru_cache(maxsize=4)  # every fit of a training asks for the same ones
def synthetic_faces(people: int, photos: int, seed: int) -> Array:
    """Faces of nobody, drawn from the shipped eigenfaces: alike for one person, unlike for two."""
    random, eigenfaces = np.random.default_rng(seed), statistics.aggregate("eigenfaces")
    mix = 0.85 * random.normal(size=(people, 1, len(eigenfaces)))
    mix = mix + 0.65 * random.normal(size=(people, photos, len(eigenfaces)))
    faces = statistics.aggregate("mean_face") + np.tensordot(mix, eigenfaces, 1)
    faces = faces.reshape(-1, SIDE, SIDE)
    grain = [cv2.GaussianBlur(random.normal(0, 10, (SIDE, SIDE)), (0, 0), 1) for _ in faces]
    faces = (faces + grain).clip(0, 255).astype(np.uint8)
    faces.flags.writeable = False
    return faces


class ClassicSpace(PixelSpace):
    shortlist: ClassVar[int] = 16
    visibility: ClassVar[None] = None

    def enrol(self, descriptors: Array, labels: Array) -> Enrolment:
        templates = self.encode_shifts(descriptors)
        # The mean over shifts forgives misalignment, so it shortlists better than any one shift.
        return Enrolment(templates, np.arange(len(labels)), unit(templates.mean(2)))

    def sketch(self, descriptors: Array) -> Array:
        """Summed over 3 x 3 pixels, the probe forgives misalignment too."""
        return self.encode(shifted(descriptors, 1).sum(1, dtype=np.float32))

    def write(self, graph: Graph, face: str) -> tuple[str, str, str | None]:
        pixels = graph.Cast(graph.Unsqueeze(face, [0, 1]), to=TensorProto.FLOAT)
        padded = graph.Pad(pixels, [0, 0, 1, 1] * 2, mode="edge")
        blurred = graph.Conv(padded, np.ones((1, 1, 3, 3)))
        mean, projection = graph.Identity(self.mean), graph.Identity(self.projection)
        codes, sketch = (self._write(graph, each, mean, projection) for each in (pixels, blurred))
        return codes, sketch, None

    def _write(self, graph: Graph, pixels: str, mean: str, projection: str) -> str:
        indices, mask = (part[:, None] for part in layout(SIDE, SIDE, self.recipe.grid))
        regions = graph.Mul(graph.Gather(graph.Reshape(pixels, [-1]), indices), mask)
        totals = graph.Mul(graph.ReduceSum(regions, [-1]), mask)
        centred = graph.unit(graph.Sub(graph.Mul(regions, mask.sum(-1, keepdims=True)), totals))
        codes = graph.MatMul(graph.Sub(centred, mean), projection)
        return graph.unit(graph.Squeeze(codes, [1]))


class Classic:
    name: ProfileName = "classic"
    alignment = ALIGNMENT
    searcher: bytes | None = None
    spoof_check: bytes | None = None
    clear_face = 0.5
    # Another light changes a face as much as another person does, so only clips can be told apart.
    likeness = Likeness(
        foreign=-1,
        apart=Apart(two=-1, maybe_two=0.55, gap=0.28),
        plausible=0.45,
        same=0.7,
        lead=0.04,
    )

    def __init__(self, recipe: Recipe) -> None:
        if recipe.normalisation != "centred" or not recipe.unit_codes:
            raise FacevoteError(
                "a model uses centred regions and unit codes; a study can use others"
            )
        self.recipe = recipe
        self.method: str = recipe.method
        self.detector = EYE_REGRESSION.read_bytes()
        self.networks = [self.detector]
        self.finder: Finder = HaarFinder(self.detector)
        self.prior = Prior(np.full(recipe.grid**2, recipe.grid**-2.0), spread=0.6)
        size = min(layout(SIDE, SIDE, recipe.grid)[1].shape[1], recipe.dimensions or SIDE**2)
        self.max_photos = MAX_GALLERY_BYTES // (recipe.grid**2 * (2 * recipe.shift + 1) ** 2 * size)

    def describe(self, aligned: Array) -> Array:
        return aligned

    def learn(self, descriptors: Array, labels: Array) -> GraphSpace:
        return _learn(descriptors, labels, self.recipe)

    def neutral_space(self) -> GraphSpace:
        return _neutral_space(self.recipe)

    def strangers(
        self, space: Space, faces: Array, labels: Array, weights: Array
    ) -> list[Population]:
        """The shipped curves are relative to synthetic strangers, so they suit any recipe."""
        scores = synthetic_scores(space, faces, labels, weights)
        mean, least = float(scores.mean()), REAL_OVER_SYNTHETIC * float(scores.std(0).mean())
        return [
            replace(each, mean=mean + each.mean, deviation=max(each.deviation, least))
            for each in statistics.populations(self.name)
        ]


def synthetic_scores(space: Space, faces: Array, labels: Array, weights: Array) -> Array:
    """artanh(score) of synthetic strangers against these people."""
    similarity = compare(space, synthetic_faces(48, 1, seed=1), faces, labels)
    return straighten(similarity @ weights)


def _learn(faces: Array, labels: Array, recipe: Recipe) -> ClassicSpace:
    """Decoys join every fit. One person alone has nobody to be told from, and three people would
    get codes of two numbers, in which everyone looks like one of them."""
    decoys = synthetic_faces(DECOYS, DECOY_PHOTOS, seed=0)
    decoy_labels = -1 - np.repeat(np.arange(DECOYS), DECOY_PHOTOS)
    if recipe.dimensions and len(labels):
        size = min(recipe.dimensions, max(HOUSEHOLD_CODE, len(set(labels))))
        recipe = dataclasses.replace(recipe, dimensions=size)
    return ClassicSpace.fit(
        np.concatenate([faces, decoys]), np.append(labels, decoy_labels), recipe
    )


@cache
def _neutral_space(recipe: Recipe) -> ClassicSpace:
    return _learn(np.empty((0, SIDE, SIDE), np.uint8), np.empty(0, int), recipe)
