"""A network that ships in int8, in QDQ form, widened to float16 for a GPU."""

import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.transformers.float16 import convert_float_to_float16

from detector.networks.convert.graph import Array


def widened(path: Path) -> bytes:
    """Its inputs and outputs keep their types."""
    model = onnx.load(path)
    graph = model.graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "QuantizeLinear":
            # The quantiser drops a ReLU whose work the range does, so the range has to stay.
            step, zero = (constants[name] for name in node.input[1:])
            ends = {f"{node.output[0]}/{end}": getattr(np.iinfo(zero.dtype), end) for end in ("min", "max")}
            constants |= {name: np.float32((end - int(zero)) * step) for name, end in ends.items()}
            nodes.append(helper.make_node("Clip", [node.input[0], *ends], node.output, node.name))
        elif node.op_type != "DequantizeLinear":
            nodes.append(node)
        elif node.input[0] in constants:
            constants[node.output[0]] = _dequantised(node, *(constants[name] for name in node.input))
        else:
            nodes.append(helper.make_node("Identity", node.input[:1], node.output, node.name))
    used = {name for node in nodes for name in node.input}
    kept = [
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items() if name in used
    ]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    with warnings.catch_warnings(action="ignore"):  # One for each weight too small for float16.
        half: bytes = convert_float_to_float16(model, keep_io_types=True).SerializeToString()
    return half


def _dequantised(node: onnx.NodeProto, integers: Array, steps: Array, zeros: Array | int = 0) -> Array:
    axis = next((each.i for each in node.attribute if each.name == "axis"), 1)
    shape = [-1 if each == axis else 1 for each in range(integers.ndim)]
    return np.asarray(
        (integers - np.reshape(zeros, shape).astype(np.float32)) * steps.reshape(shape), np.float32
    )
