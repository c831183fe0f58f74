"""int8 for an ONNX graph, with a scale for each token.

ONNX Runtime's own dynamic quantisation takes one scale from the whole batch, so a sentence's vectors move with its
neighbours. A scale for each token costs a little speed, but has less error and cannot depend on the batch.
"""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper
from onnx.helper import make_node, make_opsetid

_WEIGHT_LEVELS = 63  # 7 bits: with 8, processors without VNNI overflow the 16-bit sums
_MIN_OUTPUTS = 16  # a classifier's last layer costs nothing and stays exact


def quantise(model: onnx.ModelProto) -> None:
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}

    def constant(name: str, value: NDArray[np.generic]) -> str:
        graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    step = constant("int8/step", np.array(1 / 127, np.float32))
    zero = constant("int8/zero", np.array(128, np.uint8))
    tiny = constant("int8/tiny", np.array(1e-12, np.float32))
    nodes, scaled = [], set()
    for node in graph.node:
        weight = weights.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or weight.dims[1] < _MIN_OUTPUTS or node.input[0] in weights:
            nodes.append(node)
            continue
        x, y = node.input[0], node.output[0]
        if x not in scaled:
            scaled.add(x)
            nodes += [
                make_node("Abs", [x], [f"{x}/abs"]),
                make_node("ReduceMax", [f"{x}/abs"], [f"{x}/max"], axes=[-1]),
                make_node("Max", [f"{x}/max", tiny], [f"{x}/scale"]),
                make_node("Reciprocal", [f"{x}/scale"], [f"{x}/inverse"]),
                make_node("Mul", [x, f"{x}/inverse"], [f"{x}/unit"]),
                make_node("QuantizeLinear", [f"{x}/unit", step, zero], [f"{x}/int8"]),
            ]
        matrix = numpy_helper.to_array(weight)
        column_step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _WEIGHT_LEVELS
        levels = constant(f"{y}/levels", np.round(matrix / column_step).astype(np.int8))
        inputs = [f"{x}/int8", levels, step, constant(f"{y}/step", column_step), zero]
        nodes += [
            make_node("MatMulIntegerToFloat", inputs, [f"{y}/unit_product"], domain="com.microsoft"),
            make_node("Mul", [f"{y}/unit_product", f"{x}/scale"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(kept)
    model.opset_import.append(make_opsetid("com.microsoft", 1))
