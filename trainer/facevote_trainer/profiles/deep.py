"""The deep profile: YuNet eyes, and SFace's last layer split into 7 x 7 cells plus their sum."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from onnx import TensorProto

from facevote.faces.alignment import Finder
from facevote.faces.two_people import APART_BY_CODES
from facevote.faces.yunet import YunetFinder
from facevote.media.pictures import Array
from facevote.session import open_session
from facevote_models import networks
from facevote_models.errors import FacevoteError
from facevote_models.private import StrPath
from facevote_models.schema import Alignment, ProfileName
from facevote_trainer.export import products, surgery
from facevote_trainer.export.graph import Graph
from facevote_trainer.export.search import GraphSpace
from facevote_trainer.method.calibration import Population
from facevote_trainer.method.recipe import Recipe, weighed_as_published
from facevote_trainer.method.regions import unit
from facevote_trainer.method.space import Enrolment, Space
from facevote_trainer.method.visibility import Visibility
from facevote_trainer.method.weights import Prior
from facevote_trainer.profiles import statistics
from facevote_trainer.profiles.download import read_network
from facevote_trainer.profiles.profile import Likeness

GRID = 7
# The landmarks that SFace was trained with.
ALIGNMENT = Alignment(
    side=112,
    colour=True,
    landmarks=[(38.29, 51.70), (73.53, 51.50), (56.03, 71.74), (41.55, 92.37), (70.73, 92.20)],
)
# The sum of the visible cells tells look-alikes apart better than the cells' own votes do.
WHOLE_FACE_SHARE = 0.9


class Backbone:
    """SFace from an aligned face to a code for each cell."""

    def __init__(self, network: bytes, side: int = ALIGNMENT.side) -> None:
        steps = surgery.read_steps(network)
        trunk, projections, self._offsets = surgery.split_by_cell(steps)
        self._trunk = surgery.with_wide_layers(trunk)
        self._projections = products.quantise(projections)
        graph = Graph()
        cells = self.write(graph, graph.input("face", np.uint8, [side, side, 3]))
        model = graph.model({"cells": (cells, np.float32, list(self._offsets.shape))})
        self._session = open_session(model.SerializeToString())

    def cells(self, aligned: Array) -> Array:
        return self._session.run(None, {"face": aligned})[0]

    def write(self, graph: Graph, face: str) -> str:
        rgb = graph.Gather(graph.Transpose(face, perm=[2, 0, 1]), [2, 1, 0])
        batch = graph.Cast(graph.Unsqueeze(rgb, [0]), to=TensorProto.FLOAT)
        features = surgery.write_steps(graph, self._trunk, batch)
        flat = graph.Reshape(features, [1, -1, len(self._offsets)])
        codes = products.write_row_products(
            graph, graph.Transpose(flat, perm=[2, 0, 1]), self._projections
        )
        return graph.Add(graph.Squeeze(codes, [1]), self._offsets)


@dataclass(frozen=True)
class DeepSpace:
    backbone: Backbone
    mean: Array  # cells x code; what all faces share tells nobody apart
    visibility: Visibility
    shortlist: ClassVar[int] = 8

    def encode(self, descriptors: Array) -> Array:
        cells = (descriptors - self.mean).swapaxes(0, 1)
        return unit(np.concatenate([cells, cells.sum(0, keepdims=True)]))

    def enrol(self, descriptors: Array, labels: Array) -> Enrolment:
        """A person is the mean of their photos: better than the nearest photo, and smaller.

        Covered copies stay out, or two people in sunglasses would look alike.
        """
        _, template_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        means = descriptors = descriptors.astype(np.float32)
        if len(sizes) < len(labels):
            means = np.array([own.mean(0) for own in np.split(descriptors, sizes.cumsum()[:-1])])
        templates = self.encode(means)
        lengths = np.einsum("cpd,pcd->cp", templates[:-1], means - self.mean)
        return Enrolment(templates[:, :, None], template_of, self.sketch(descriptors), lengths)

    def sketch(self, descriptors: Array) -> Array:
        """The whole face alone."""
        return unit(descriptors.sum(1, dtype=np.float32) - self.mean.sum(0))[None]

    def write(self, graph: Graph, face: str) -> tuple[str, str, str | None]:
        cells = graph.Sub(self.backbone.write(graph, face), self.mean)
        whole = graph.unit(graph.ReduceSum(cells, [0]))
        return graph.Concat(graph.unit(cells), whole, axis=0), whole, cells


class Deep:
    name: ProfileName = "deep"
    method = "sface"
    alignment = ALIGNMENT
    likeness = Likeness(foreign=0.15, apart=APART_BY_CODES, plausible=0.3, same=0.58, lead=0.1)
    clear_face = 0.87  # frontal photos reach this, and most profiles do not
    max_photos = 200_000

    def __init__(self, recipe: Recipe, folder: StrPath | None = None) -> None:
        if replace(recipe, weighting=Recipe.weighting, vote=Recipe.vote) != Recipe():
            raise FacevoteError("the method, grid and shift are choices of --profile classic")
        # That rule leaves the prior alone unless it names more photos. The masks' curves assume it,
        # and the rule by rank admits fewer people in sunglasses.
        self.recipe = weighed_as_published(replace(recipe, grid=GRID))
        self.detector = read_network(networks.DETECTOR, folder)
        self.backbone = Backbone(backbone := read_network(networks.BACKBONE, folder))
        self.networks = [self.detector, backbone]
        self.spoof_check: bytes | None = surgery.speed_up(
            read_network(networks.SPOOF_CHECK, folder)
        )
        self.searcher: bytes | None = surgery.as_searcher(self.detector)
        self.finder: Finder = YunetFinder(self.detector, self.searcher)

        # A cell starts with a weight in proportion to how much it adds to the embedding.
        lengths = statistics.aggregate("cell_lengths")
        cells = (1 - WHOLE_FACE_SHARE) * lengths / lengths.sum()
        self.prior = Prior(np.concatenate([cells, [WHOLE_FACE_SHARE]]), pinned=1, spread=0.6)

    def describe(self, aligned: Array) -> Array:
        return self.backbone.cells(aligned).astype(np.float16)

    def learn(self, descriptors: Array, labels: Array) -> GraphSpace:
        return self.neutral_space()

    def neutral_space(self) -> GraphSpace:
        mean, regression = map(statistics.aggregate, ("cell_means", "visibility"))
        own, whole = np.split(regression[:, :-1], 2, axis=1)
        return DeepSpace(self.backbone, mean, Visibility(mean, own, whole, regression[:, -1]))

    def strangers(
        self, space: Space, faces: Array, labels: Array, weights: Array
    ) -> list[Population]:
        return statistics.populations(self.name)
