"""`Visibility.vote` as ONNX nodes."""

from facevote.media.pictures import Array
from facevote_trainer.export.graph import Graph
from facevote_trainer.method.visibility import CAUTION, CLEAR, LEAST, Visibility


def write_vote(
    sight: Visibility, graph: Graph, cells: str, templates: str, similarity: str, weights: Array
) -> tuple[str, str, str]:
    """`cells` are centred already, and `similarity` is regions x people."""
    own = graph.ReduceSum(graph.Mul(graph.unit(cells), sight.own), [1], keepdims=0)
    whole = graph.MatMul(sight.whole, graph.unit(graph.ReduceSum(cells, [0], keepdims=0)))
    odds = graph.Add(graph.Add(own, whole), sight.bias)
    visible = graph.Clip(graph.Div(graph.Sigmoid(odds), CLEAR), LEAST, 1.0)

    summed = graph.ReduceSum(graph.Mul(templates, graph.Unsqueeze(visible, [1, 2])), [0])
    wholes = graph.MatMul(graph.unit(summed), graph.unit(graph.MatMul(visible, cells)))
    shown = graph.MatMul(visible, weights[:-1, None] / weights[:-1].sum())
    hidden = graph.Sub(1.0, shown)
    return (
        graph.Concat(graph.Slice(similarity, [0], [-1]), wholes, axis=0),
        graph.Concat(graph.Div(graph.Mul(visible, weights[:-1]), shown), weights[-1:], axis=0),
        graph.Reciprocal(graph.Add(1.0, graph.Mul(graph.Mul(hidden, hidden), CAUTION))),
    )
