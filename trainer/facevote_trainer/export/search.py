"""The gallery's search as ONNX nodes. It must rank as `Gallery.search` does."""

from typing import Protocol

import numpy as np
from onnx import TensorProto

from facevote_trainer.export.graph import Graph, Shape
from facevote_trainer.export.products import write_byte_rows
from facevote_trainer.export.visibility import write_vote
from facevote_trainer.method.gallery import FAR, LEVELS, SKETCH_LEVELS, Gallery
from facevote_trainer.method.regions import TINY
from facevote_trainer.method.space import Space

FLOATS_AT_ONCE = 2**20


class GraphSpace(Space, Protocol):
    def write(self, graph: Graph, face: str) -> tuple[str, str, str | None]:
        """The graph from an aligned face to its codes, its sketch, and any cells that add up."""


Exportable = Gallery[GraphSpace]
Outputs = dict[str, tuple[str, type, Shape]]


def write_search(gallery: Exportable, graph: Graph, face: str) -> Outputs:
    """Returns the graph's outputs."""
    codes, sketch, cells = gallery.space.write(graph, face)
    count, people, photos, best = _write_shortlist(gallery, graph, sketch)
    searched = graph.Reshape(graph.GatherElements(photos, best, axis=1), [-1])
    chosen = graph.Gather(gallery.template_of, searched)
    similarity = _write_similarity(gallery, graph, codes, chosen, count)
    weights, trust = graph.Identity(gallery.weights), graph.Identity(1.0)
    for_learning: Outputs = {}
    if (sight := gallery.space.visibility) and cells and gallery.lengths is not None:
        stored = graph.Cast(graph.Gather(gallery.templates, chosen, axis=1), to=TensorProto.FLOAT)
        lengths = graph.Gather(gallery.lengths[..., None], chosen, axis=1)
        templates = graph.Mul(graph.Squeeze(graph.Slice(stored, [0], [-1]), [2]), lengths)
        similarity, weights, trust = write_vote(
            sight, graph, cells, templates, similarity, gallery.weights
        )
        for_learning["cells"] = graph.Add(cells, sight.mean), np.float32, list(sight.mean.shape)
    choices = graph.Gather(people, graph.ArgMax(similarity, axis=1, keepdims=0))
    hard = graph.Cast(graph.Equal(graph.Unsqueeze(choices, [1]), people), to=TensorProto.FLOAT)
    scores, votes = graph.Mul(graph.MatMul(weights, similarity), trust), graph.MatMul(weights, hard)
    _, order = graph.TopK(scores if gallery.vote == "soft" else votes, count, outputs=2)
    return {
        "identities": (graph.Gather(people, order), np.int64, ["ranked"]),
        "scores": (graph.Gather(scores, order), np.float32, ["ranked"]),
        "votes": (graph.Gather(votes, order), np.float32, ["ranked"]),
        "photos": (graph.Gather(graph.Gather(best, 0, axis=1), order), np.int64, ["ranked"]),
        "choices": (choices, np.int64, [len(gallery.weights)]),
        "weights": (weights, np.float32, [len(gallery.weights)]),
        **for_learning,  # last, since runtimes read the outputs by their places
    }


def _write_similarity(
    gallery: Exportable, graph: Graph, codes: str, searched: str, count: str
) -> str:
    """regions x people. A few regions at a time, so that their floats stay in the cache."""
    regions, _, shifts, size = gallery.templates.shape
    step = max(
        1, FLOATS_AT_ONCE // (gallery.space.shortlist * gallery.photos_searched * shifts * size)
    )
    probes, parts = graph.Unsqueeze(graph.Div(codes, float(LEVELS)), [1]), []
    for at in range(0, regions, step):
        stored = gallery.templates if step >= regions else gallery.templates[at : at + step]
        chosen = graph.Reshape(graph.Gather(stored, searched, axis=1), [len(stored), -1, size])
        columns = graph.Transpose(graph.Cast(chosen, to=TensorProto.FLOAT), perm=[0, 2, 1])
        products = graph.MatMul(graph.Slice(probes, [at], [at + step]), columns)
        by_person = graph.Reshape(products, graph.Concat([len(stored)], count, [-1], axis=0))
        parts.append(graph.ReduceMax(by_person, [2], keepdims=0))
    return graph.Concat(*parts, axis=0)


def _write_shortlist(gallery: Exportable, graph: Graph, sketch: str) -> tuple[str, str, str, str]:
    """How many people, which, their photos, and the places of their best photos."""
    total, places = len(gallery.sizes), np.arange(gallery.sizes.max())
    shortlist = graph.input("shortlist", np.int64, [1], default=np.array([gallery.space.shortlist]))
    claim = graph.input("claim", np.int64, [1], default=np.array([-1]))
    by_region = _write_rough_scores(gallery, graph, graph.Unsqueeze(sketch, [1]))
    owners = graph.Expand(gallery.labels, [len(gallery.summaries), 1])
    lowest = np.full((len(gallery.summaries), total), -FAR)
    highest = graph.ScatterElements(lowest, owners, by_region, axis=1, reduction="max")
    by_person, rough = (graph.ReduceSum(each, [0], keepdims=0) for each in (highest, by_region))
    # A claim is ranked first and gets a place of its own, so it pushes no rival off the list.
    claimed = graph.Equal(np.arange(total), claim)
    count = graph.Min(graph.Add(shortlist, graph.Min(graph.Add(claim, [1]), [1])), [total])
    _, people = graph.TopK(graph.Where(claimed, FAR, by_person), count, outputs=2)
    last = graph.Gather(gallery.sizes[:, None] - 1, people)
    photos = graph.Add(graph.Gather(gallery.starts[:, None], people), graph.Min(places, last))
    rough = graph.Where(graph.Greater(places, last), -FAR, graph.Gather(rough, photos))
    _, best = graph.TopK(rough, [gallery.photos_searched], outputs=2)
    return count, people, photos, best


def _write_rough_scores(gallery: Exportable, graph: Graph, rows: str) -> str:
    """regions x photos. In bytes, since a large gallery is bound by memory."""
    top = float(SKETCH_LEVELS)
    step = graph.Add(graph.Div(graph.ReduceMax(graph.Abs(rows), [-1]), top), TINY)
    levels = graph.Cast(graph.Add(graph.Round(graph.Div(rows, step)), top), to=TensorProto.UINT8)
    sums = write_byte_rows(graph, levels, SKETCH_LEVELS, gallery.summaries)
    return graph.Squeeze(graph.Mul(sums, graph.Mul(step, gallery.sketch_weights)), [1])
