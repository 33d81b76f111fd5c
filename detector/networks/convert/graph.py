"""A small builder of ONNX graphs."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Operand = str | Array | np.generic | float | list[int]
"""A tensor's name, or a constant: floats take the graph's precision and a list is int64."""

_RUNTIME_OPS = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention", "QLinearAdd"}
_RUNTIME_DOMAIN = "com.microsoft"


class Graph:
    real: type[np.floating] = np.float32
    batch: int | str = 1
    """The length of its inputs' first axis."""

    def __init__(self) -> None:
        self._names = (f"t{number}" for number in count())
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, dtype: type[np.generic], shape: list[int | str]) -> str:
        """`shape` is that of one member of the batch."""
        self._inputs.append(helper.make_tensor_value_info(name, _onnx_type(dtype), [self.batch, *shape]))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, results: int, *operands: Operand, **attributes: Any) -> list[str]:
        """An operator with several results."""
        inputs = [self._name_of(operand) for operand in operands]
        outputs = [next(self._names) for _ in range(results)]
        domain = _RUNTIME_DOMAIN if kind in _RUNTIME_OPS else ""
        self._nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return outputs

    def to_real(self, x: str) -> str:
        return self.op("Cast", x, to=_onnx_type(self.real))

    def to_single(self, x: str) -> str:
        """For what float16 is too coarse or too short for, and for results."""
        return x if self.real is np.float32 else self.op("Cast", x, to=_onnx_type(np.float32))

    def for_each_picture(self, x: Operand, rank: int, batch: str) -> str:
        """`x` repeated along a first axis as long as that of `batch`. The result has `rank` axes."""
        return self.op(
            "Expand", x, self.op("Concat", self.op("Shape", batch, end=1), [1] * (rank - 1), axis=0)
        )

    def finish(self, outputs: Mapping[str, str]) -> bytes:
        """The serialised model, with each tensor of `outputs` under its key."""
        nodes = self._nodes + [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(nodes, "network", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()
        return model

    def _name_of(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        value = np.asarray(operand, np.int64 if isinstance(operand, list) else None)
        name = next(self._names)
        value = value.astype(self.real) if value.dtype.kind == "f" else value
        self._constants.append(numpy_helper.from_array(value, name))
        return name


def _onnx_type(dtype: type[np.generic]) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
