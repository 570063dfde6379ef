"""The enrolled codes and the search over them: once in NumPy, and once as the exported graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from onnx import TensorProto

from facevote.media.pictures import Array
from facevote_trainer.export.graph import Graph, Shape
from facevote_trainer.method.recipe import Vote
from facevote_trainer.method.voting import ballots
from facevote_trainer.profiles.profile import Space

LEVELS = 127  # codes are stored as int8
PHOTOS_SEARCHED = 5  # of each shortlisted person, where each photo is a template
FLOATS_AT_ONCE = 2**20
FAR = 100.0  # beyond any score


class Ranking(NamedTuple):
    """The shortlist for one face, best first."""

    identities: Array
    scores: Array
    votes: Array


@dataclass(frozen=True)
class Gallery:
    space: Space
    weights: Array
    vote: Vote
    labels: Array  # the identity of each photo, sorted
    templates: Array  # regions x templates x shifts x code
    template_of: Array
    summaries: Array  # the last regions x code x photos

    @classmethod
    def build(
        cls, space: Space, weights: Array, vote: Vote, descriptors: Array, labels: Array
    ) -> Self:
        templates, template_of, summaries, count = [], [], [], 0
        # A few people at a time, since float codes take four times the room.
        starts = np.flatnonzero(np.diff(labels, prepend=-1))[32::32]
        for photos, owners in zip(np.split(descriptors, starts), np.split(labels, starts)):
            part = space.enrol(photos, owners)
            template_of.append(part.template_of + count)
            count += part.templates.shape[1]
            templates.append(_quantise(part.templates))
            summaries.append(_quantise(part.summaries.mT))
        stored = (
            np.concatenate(templates, 1),
            np.concatenate(template_of),
            np.concatenate(summaries, 2),
        )
        return cls(space, weights.astype(np.float32), vote, labels, *stored)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels)

    @cached_property
    def starts(self) -> Array:
        return self.sizes.cumsum() - self.sizes

    @property
    def _sketch_weights(self) -> Array:
        return self.weights[-len(self.summaries) :, None, None] / LEVELS

    @property
    def _photos_searched(self) -> int:
        shared_template = self.templates.shape[1] < len(self.labels)
        return 1 if shared_template else min(PHOTOS_SEARCHED, int(self.sizes.max()))

    def search(self, descriptors: Array) -> list[Ranking]:
        """Shortlist people by their photos' summaries, then score only those, region by region."""
        summaries, rankings = self.summaries.astype(np.float32), []
        for at in range(0, len(descriptors), 64):
            codes = self.space.encode(faces := descriptors[at : at + 64]).swapaxes(0, 1)
            rough = ((self.space.sketch(faces) * self._sketch_weights) @ summaries).swapaxes(0, 1)
            rankings += [self._rank(*each, self.space.shortlist) for each in zip(codes, rough)]
        return rankings

    def _rank(self, codes: Array, rough: Array, shortlist: int) -> Ranking:
        by_person, rough = np.maximum.reduceat(rough, self.starts, axis=1).sum(0), rough.sum(0)
        people = np.argpartition(-by_person, min(shortlist, len(by_person)) - 1)[:shortlist]
        people = people[np.argsort(-by_person[people], kind="stable")]
        places, last = np.arange(self.sizes.max()), self.sizes[people, None] - 1
        photos = self.starts[people, None] + np.minimum(places, last)
        best = np.argsort(FAR * (places > last) - rough[photos], axis=1, kind="stable")
        searched = np.take_along_axis(photos, best[:, : self._photos_searched], axis=1)
        templates = self.templates.take(self.template_of[searched.ravel()], axis=1)
        products = templates.reshape(len(codes), -1, codes.shape[1]) @ codes[..., None] / LEVELS
        similarity = products.reshape(len(codes), len(people), -1).max(2).T
        scores = similarity @ self.weights
        votes = ballots(similarity[None], "hard")[0] @ self.weights
        order = np.argsort(-(scores if self.vote == "soft" else votes), kind="stable")
        return Ranking(people[order], scores[order], votes[order])

    def write(self, graph: Graph, face: str) -> dict[str, tuple[str, type, Shape]]:
        """The same search in ONNX. Returns the graph's outputs."""
        codes, sketch = self.space.write(graph, face)
        count, people, photos, best = self._write_shortlist(graph, sketch)
        searched = graph.Reshape(graph.GatherElements(photos, best, axis=1), [-1])
        similarity = self._write_similarity(
            graph, codes, graph.Gather(self.template_of, searched), count
        )
        choices = graph.Gather(people, graph.ArgMax(similarity, axis=1, keepdims=0))
        hard = graph.Cast(graph.Equal(graph.Unsqueeze(choices, [1]), people), to=TensorProto.FLOAT)
        scores, votes = graph.MatMul(self.weights, similarity), graph.MatMul(self.weights, hard)
        _, order = graph.TopK(scores if self.vote == "soft" else votes, count, outputs=2)
        return {
            "identities": (graph.Gather(people, order), np.int64, ["ranked"]),
            "scores": (graph.Gather(scores, order), np.float32, ["ranked"]),
            "votes": (graph.Gather(votes, order), np.float32, ["ranked"]),
            "photos": (graph.Gather(graph.Gather(best, 0, axis=1), order), np.int64, ["ranked"]),
            "choices": (choices, np.int64, [len(self.weights)]),
        }

    def _write_similarity(self, graph: Graph, codes: str, searched: str, count: str) -> str:
        """regions x people. A few regions at a time, so that their floats stay in the cache."""
        regions, _, shifts, size = self.templates.shape
        step = max(
            1, FLOATS_AT_ONCE // (self.space.shortlist * self._photos_searched * shifts * size)
        )
        probes, parts = graph.Unsqueeze(graph.Div(codes, float(LEVELS)), [1]), []
        for at in range(0, regions, step):
            stored = self.templates[at : at + step]
            chosen = graph.Reshape(graph.Gather(stored, searched, axis=1), [len(stored), -1, size])
            columns = graph.Transpose(graph.Cast(chosen, to=TensorProto.FLOAT), perm=[0, 2, 1])
            products = graph.MatMul(graph.Slice(probes, [at], [at + step]), columns)
            by_person = graph.Reshape(products, graph.Concat([len(stored)], count, [-1], axis=0))
            parts.append(graph.ReduceMax(by_person, [2], keepdims=0))
        return graph.Concat(*parts, axis=0)

    def _write_shortlist(self, graph: Graph, sketch: str) -> tuple[str, str, str, str]:
        """How many people, which, their photos, and the places of their best photos."""
        total, places = len(self.sizes), np.arange(self.sizes.max())
        shortlist = graph.input(
            "shortlist", np.int64, [1], default=np.array([self.space.shortlist])
        )
        claim = graph.input("claim", np.int64, [1], default=np.array([-1]))
        weighted = graph.Mul(graph.Unsqueeze(sketch, [1]), self._sketch_weights)
        summaries = graph.Cast(self.summaries, to=TensorProto.FLOAT)
        by_region = graph.Squeeze(graph.MatMul(weighted, summaries), [1])
        owners = graph.Expand(self.labels, [len(self.summaries), 1])
        lowest = np.full((len(self.summaries), total), -FAR)
        highest = graph.ScatterElements(lowest, owners, by_region, axis=1, reduction="max")
        by_person, rough = (graph.ReduceSum(each, [0], keepdims=0) for each in (highest, by_region))
        # A claim is ranked first and gets a place of its own, so it pushes no rival off the list.
        claimed = graph.Equal(np.arange(total), claim)
        count = graph.Min(graph.Add(shortlist, graph.Min(graph.Add(claim, [1]), [1])), [total])
        _, people = graph.TopK(graph.Where(claimed, FAR, by_person), count, outputs=2)
        last = graph.Gather(self.sizes[:, None] - 1, people)
        photos = graph.Add(graph.Gather(self.starts[:, None], people), graph.Min(places, last))
        rough = graph.Where(graph.Greater(places, last), -FAR, graph.Gather(rough, photos))
        _, best = graph.TopK(rough, [self._photos_searched], outputs=2)
        return count, people, photos, best


def _quantise(codes: Array) -> Array:
    return np.rint(codes * LEVELS).astype(np.int8, order="C")
