"""Large matrix products with weights of one byte."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from facevote.media.pictures import Array
from facevote.session import IN_FLOATS
from facevote_trainer.export.graph import Graph, Shape

TINY = 1e-12
TOP = 127


class Quantised(NamedTuple):
    levels: Array  # int8: ... x inputs x outputs
    scales: Array  # for each output


def quantise(matrices: Array) -> Quantised:
    """AVX2 adds neighbouring inputs' products in 16 bits, so each pair of weights fits one byte."""
    first, second = matrices[..., ::2, :], matrices[..., 1::2, :]
    largest = (abs(x).max(-2, keepdims=True) for x in (first + second, first, second))
    scales = reduce(np.maximum, largest) / TOP + TINY
    return Quantised(np.rint(matrices / scales).astype(np.int8), scales)


def write_row_products(graph: Graph, rows: str, matrices: Quantised) -> str:
    """One row for each matrix: bound by memory, so bytes win on every processor."""
    levels, scale, zero = graph.DynamicQuantizeLinear(rows, outputs=3)
    sums = write_byte_rows(graph, levels, zero, matrices.levels)
    return graph.Mul(graph.Mul(sums, scale), matrices.scales)


def write_byte_rows(graph: Graph, levels: str, zero: str | int, weights: Array) -> str:
    """(levels - zero) @ weights, as floats."""
    # Given no zero point, onnxruntime reads the weights as they lie, and does not repack them.
    sums, totals = graph.MatMulInteger(levels, weights), weights.sum(-2, np.int32, keepdims=True)
    surplus = graph.Mul(graph.Cast(zero, to=TensorProto.INT32), totals)
    return graph.Cast(graph.Sub(sums, surplus), to=TensorProto.FLOAT)


def write_layer(graph: Graph, pixels: str, matrix: Array, bias: Array) -> str:
    """A 1 x 1 convolution, channels last: bound by arithmetic, so each device picks its form."""
    weights, (scales,) = quantise(matrix)
    shape: Shape = [1, None, None, len(bias)]

    def in_floats() -> str:
        # Unlike a Cast, this is folded only when a session asks, so it costs the others no memory.
        unpacked = graph.Mul(graph.DequantizeLinear(weights, 1.0), scales)
        return graph.Add(graph.MatMul(pixels, unpacked), bias)

    def in_bytes() -> str:
        levels, scale, zero = graph.DynamicQuantizeLinear(pixels, outputs=3)
        sums = graph.Cast(graph.MatMulInteger(levels, weights, zero), to=TensorProto.FLOAT)
        return graph.Add(graph.Mul(sums, graph.Mul(scale, scales)), bias)

    switch = graph.input(IN_FLOATS, np.bool_, [], default=np.array(False))
    return graph.either(switch, in_floats, in_bytes, shape)
