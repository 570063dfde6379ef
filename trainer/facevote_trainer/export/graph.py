"""Writing an ONNX graph as a series of calls."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from facevote.media.pictures import Array
from facevote_models.seal import PRODUCER
from facevote_trainer.method.regions import TINY

# The oldest that has ScatterElements with a maximum. onnx's default is too new for onnxruntime.
OPSET, IR_VERSION = 18, 8

Shape = list[int | str | None]


class Graph:
    """`graph.Add(x, array)` adds a node and returns its output's name. Arrays become constants."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._inputs: dict[str, onnx.ValueInfoProto] = {}
        self._numbers = count()
        self._shared: dict[int, tuple[str, Array]] = {}  # an array used twice is stored once

    def __getattr__(self, operator: str) -> Any:
        def add(*inputs: Any, outputs: int = 1, **attributes: Any) -> str | list[str]:
            names = [self._name(value) for value in inputs]
            results = [f"{operator}_{next(self._numbers)}" for _ in range(outputs)]
            self.nodes.append(helper.make_node(operator, names, results, **attributes))
            return results[0] if outputs == 1 else results

        return add

    def input(self, name: str, dtype: type, shape: Shape, default: Array | None = None) -> str:
        if default is not None and name not in self._inputs:
            self.constants.append(numpy_helper.from_array(default, name))
        self._inputs[name] = _declare(name, dtype, shape)
        return name

    def either(
        self, switch: str, if_on: Callable[[], str], if_off: Callable[[], str], shape: Shape
    ) -> str:
        """Only one of two writers' nodes will run. They share their constants."""

        def branch(write: Callable[[], str]) -> onnx.GraphProto:
            start, result = len(self.nodes), write()
            nodes, self.nodes = self.nodes[start:], self.nodes[:start]
            return helper.make_graph(nodes, result, [], [_declare(result, np.float32, shape)])

        return self.If(switch, then_branch=branch(if_on), else_branch=branch(if_off))

    def unit(self, vectors: str) -> str:
        return self.Div(vectors, self.Add(self.ReduceL2(vectors, [-1]), TINY))

    def model(self, outputs: Mapping[str, tuple[str, type, Shape]]) -> onnx.ModelProto:
        model = onnx.ModelProto(
            ir_version=IR_VERSION,
            producer_name=PRODUCER,
            opset_import=[helper.make_opsetid("", OPSET)],
        )
        model.graph.name = PRODUCER
        model.graph.input.extend(self._inputs.values())
        model.graph.initializer.extend(self.constants)
        model.graph.node.extend(self.nodes)
        for name, (value, dtype, shape) in outputs.items():
            model.graph.node.append(helper.make_node("Identity", [value], [name]))
            model.graph.output.append(_declare(name, dtype, shape))
        return model

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if id(value) in self._shared:
            return self._shared[id(value)][0]
        array = np.asarray(value)
        array = array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        if isinstance(value, np.ndarray):  # kept, so that its id stays its own
            self._shared[id(value)] = self.constants[-1].name, value
        return self.constants[-1].name


def _declare(name: str, dtype: type, shape: Shape) -> onnx.ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, shape)
