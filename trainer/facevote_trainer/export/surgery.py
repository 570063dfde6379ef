"""Rewriting pretrained networks for speed, with their outputs as good as unchanged."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, cast

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from facevote.faces.search import STRIDES
from facevote.media.pictures import Array
from facevote_trainer.export.graph import Graph, Shape
from facevote_trainer.export.products import write_layer

LARGE = 4096  # weights
WIDE = 256  # input channels, from which a 1 x 1 convolution gains by running in bytes


@dataclass(frozen=True)
class Step:
    operator: str
    inputs: list[str | Array]  # an earlier step's output, or a constant
    output: str
    attributes: dict[str, Any]


def read_steps(network: bytes) -> list[Step]:
    """The network's steps, with quantised weights and batch norms folded into float weights."""
    graph = onnx.load_from_string(network).graph
    known = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    uses = Counter(name for node in graph.node for name in node.input)
    steps: list[Step] = []
    for node in graph.node:
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        inputs: list[Any] = [known.get(name, name) for name in node.input]
        step = Step(node.op_type, inputs, node.output[0], attributes)
        if not any(isinstance(value, str) for value in inputs):
            known[step.output] = _evaluate(step.operator, inputs, attributes)
        elif step.operator == "BatchNormalization" and _follows_conv(steps, step, uses[inputs[0]]):
            steps[-1] = replace(_rescale(steps[-1], *_affine(step)), output=step.output)
        else:
            steps.append(step)
    return steps


def write_steps(graph: Graph, steps: list[Step], source: str) -> str:
    """Add the steps to a graph, fed from `source`, and return their output."""
    return _write(graph, steps, source)[steps[-1].output]


def _write(graph: Graph, steps: list[Step], source: str) -> dict[str, str]:
    """The graph's name for each step's output."""
    names = {str(steps[0].inputs[0]): source}
    uses = Counter(value for step in steps for value in step.inputs if isinstance(value, str))
    for step in _without_prelu(steps, uses):
        inputs: list[Any] = [
            names[value] if isinstance(value, str) else value for value in step.inputs
        ]
        write = (
            partial(_write_wide, graph)
            if step.operator == "Wide"
            else getattr(graph, step.operator)
        )
        names[step.output] = write(*inputs, **step.attributes)
    return names


def with_wide_layers(steps: list[Step]) -> list[Step]:
    """Join each wide 1 x 1 convolution with its PRelu, to be written with weights of one byte."""
    result = steps[:1]
    for before, step in pairwise(steps):
        if (before.operator, step.operator) == ("Conv", "PRelu"):
            source, kernel, bias, slopes = cast(Any, [*before.inputs, step.inputs[1]])
            if kernel.shape[1] >= WIDE and kernel.shape[2:] == (1, 1) and slopes.max() <= 1:
                inputs = [source, kernel[:, :, 0, 0].T, bias, slopes.ravel()]
                result[-1] = Step("Wide", inputs, step.output, {})
                continue
        result.append(step)
    return result


def _write_wide(graph: Graph, planes: str, matrix: Array, bias: Array, slopes: Array) -> str:
    sums = write_layer(graph, graph.Transpose(planes, perm=[0, 2, 3, 1]), matrix, bias)
    return graph.Transpose(graph.Max(sums, graph.Mul(sums, slopes)), perm=[0, 3, 1, 2])


def split_by_cell(steps: list[Step]) -> tuple[list[Step], Array, Array]:
    """Cut off the linear head, and split it by cell of the last feature map.

    Returns the trunk, projections (cells x channels x code) and offsets (cells x code).
    The cells' codes add up to the network's own embedding.
    """
    end = max(at for at, step in enumerate(steps) if step.operator == "PRelu") + 1
    before, after = (step for step in steps[end:] if step.operator == "BatchNormalization")
    dense: Any = next(step for step in steps[end:] if step.operator == "Gemm").inputs
    (scale_in, shift_in), (scale_out, shift_out) = _affine(before), _affine(after)
    cells = dense[1].reshape(len(scale_out), len(scale_in), -1).T * scale_out
    offsets = shift_in @ cells + (dense[2] * scale_out + shift_out) / len(cells)
    return steps[:end], np.ascontiguousarray(cells * scale_in[:, None]), offsets


def as_searcher(detector: bytes) -> bytes:
    """YuNet for onnxruntime: any size of picture in, scores and boxes out, and no landmarks."""
    steps, graph = read_steps(detector), Graph()
    planes = graph.Transpose(
        graph.input("picture", np.uint8, ["down", "across", 3]), perm=[2, 0, 1]
    )
    batch = graph.Cast(graph.Unsqueeze(planes, [0]), to=TensorProto.FLOAT)
    heads = {head: [f"{head}_{stride}" for stride in STRIDES] for head in ("cls", "obj", "bbox")}
    needed = {name for each in heads.values() for name in each}
    for step in reversed(steps):
        needed |= {x for x in step.inputs if isinstance(x, str) and step.output in needed}
    names = _write(graph, [step for step in steps if step.output in needed], batch)
    classes, objects, boxes = (
        graph.Squeeze(graph.Concat(*map(names.get, each), axis=1), [0]) for each in heads.values()
    )
    scores = graph.Sqrt(graph.Mul(classes, objects))
    outputs: dict[str, tuple[str, type, Shape]] = {
        "scores": (scores, np.float32, ["places", 1]),
        "boxes": (boxes, np.float32, ["places", 4]),
    }
    return graph.model(outputs).SerializeToString()


def speed_up(network: bytes) -> bytes:
    """A network of one picture in and one vector out, rewritten on its own."""
    original = onnx.load_from_string(network).graph
    source, graph = original.input[0], Graph()
    shape: Any = [1, *(side.dim_value for side in source.type.tensor_type.shape.dim[1:])]
    result = write_steps(graph, read_steps(network), graph.input(source.name, np.float32, shape))
    model = graph.model({"output": (result, np.float32, [1, "classes"])})
    _halve_weights(model.graph)
    return model.SerializeToString()


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Stored in 16 bits, as onnxruntime keeps several copies of a network that is in metadata."""
    for tensor in graph.initializer:
        if (array := numpy_helper.to_array(tensor)).dtype == np.float32 and array.size >= LARGE:
            whole, half = tensor.name, f"{tensor.name}/half"
            tensor.CopyFrom(numpy_helper.from_array(array.astype(np.float16), half))
            graph.node.insert(0, helper.make_node("Cast", [half], [whole], to=TensorProto.FLOAT))


def _without_prelu(steps: list[Step], uses: Counter[str]) -> list[Step]:
    """PRelu(x) = a x + (1 - a) Relu(x). onnxruntime runs that in its blocked layout, and PRelu not.

    Where every a is below 1, the factor 1 - a moves into the convolution before it.
    """
    result: list[Step] = []
    for step in steps:
        if step.operator != "PRelu":
            result.append(step)
            continue
        source, slopes = str(step.inputs[0]), np.asarray(step.inputs[1])
        line, bend = f"{step.output}/line", f"{step.output}/bend"
        if slopes.ndim == 3 and slopes.max() < 0.99 and _follows_conv(result, step, uses[source]):
            result[-1] = _rescale(result[-1], 1 - slopes.ravel(), np.zeros(1))
            kernel = (slopes / (1 - slopes))[:, None]
            result.append(Step("Relu", [source], bend, {}))
            result.append(Step("Conv", [source, kernel], line, {"group": len(kernel)}))
        else:
            result.append(Step("Relu", [source], f"{bend}/relu", {}))
            result.append(Step("Mul", [f"{bend}/relu", 1 - slopes], bend, {}))
            result.append(Step("Mul", [source, slopes], line, {}))
        result.append(Step("Add", [line, bend], step.output, {}))
    return result


def _follows_conv(earlier: list[Step], step: Step, uses: int) -> bool:
    last = earlier[-1] if earlier else step
    return last.operator == "Conv" and last.output == step.inputs[0] and uses == 1


def _rescale(conv: Step, scale: Array, shift: Array) -> Step:
    source, kernel, *bias = conv.inputs
    moved = np.asarray(bias[0] if bias else 0) * scale + shift
    return replace(conv, inputs=[source, np.asarray(kernel) * scale[:, None, None, None], moved])


def _affine(batch_norm: Step) -> tuple[Array, Array]:
    gain, bias, mean, variance = map(np.asarray, batch_norm.inputs[1:])
    scale = gain / np.sqrt(variance + batch_norm.attributes.get("epsilon", 1e-5))
    return scale, bias - mean * scale


def _evaluate(operator: str, inputs: list[Array], attributes: dict[str, Any]) -> Array:
    if operator == "Constant":
        value: TensorProto = attributes["value"]
        return numpy_helper.to_array(value)
    if operator == "Reshape":
        return inputs[0].reshape(inputs[1])
    if operator == "DequantizeLinear":
        axis, block = attributes["axis"], attributes["block_size"]
        used = np.s_[: inputs[0].shape[axis]]
        scale, zero = (x.repeat(block, axis)[*[np.s_[:]] * axis, used] for x in inputs[1:])
        return np.subtract(inputs[0], zero, dtype=np.float32) * scale
    raise ValueError(f"cannot fold {operator}")
