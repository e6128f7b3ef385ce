"""Write layers of a BERT model as an ONNX graph with 8-bit weights."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH, HEADS = 384, 12
# Processors without VNNI add pairs of products in 16 bits, which 7-bit weights never overflow.
LARGEST_WEIGHT = 63


def quantised(matrix, largest):
    """Each row as 8-bit integers, and the scale of each row."""
    scales = np.abs(matrix).max(axis=1) / largest
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class Graph:
    """A graph for one sentence at a time, which therefore needs no padding and no mask.

    `weights` are NumPy arrays under the names that `transformers` gives them. Each method adds
    nodes, and takes and returns the names of values.
    """

    def __init__(self, weights):
        self.weights, self.nodes, self.constants = weights, [], []

    def add_places(self, rows, most_pieces):
        """Add to each piece's embedding that of its place in the sentence."""
        places = self.weights["embeddings.position_embeddings.weight"][:most_pieces]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        length = self._node("Shape", rows, start=1, end=2)
        used = self._node("Slice", self._constant(places), self._constant(np.array([0])), length)
        return self._normalised_sum(rows, used, "embeddings.LayerNorm")

    def layer(self, states, number):
        name = f"encoder.layer.{number}"
        roles = [f"{name}.attention.self.{role}" for role in ("query", "key", "value")]
        self.nodes.append(helper.make_node("Split", [self._dense(states, *roles)], roles, axis=2))
        attended = self._node("MultiHeadAttention", *roles, domain="com.microsoft", num_heads=HEADS)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._normalised_sum(attended, states, f"{name}.attention.output.LayerNorm")
        hidden = self._dense(states, f"{name}.intermediate.dense")
        hidden = self._node("Gelu", hidden, domain="com.microsoft")
        output = self._dense(hidden, f"{name}.output.dense")
        return self._normalised_sum(output, states, f"{name}.output.LayerNorm")

    def save(self, path, output):
        """The value named "input" is the graph's input."""
        states = TensorProto.FLOAT, [1, "pieces", WIDTH]
        inputs = [helper.make_tensor_value_info("input", *states)]
        outputs = [helper.make_tensor_value_info(output, *states)]
        graph = helper.make_graph(self.nodes, path.stem, inputs, outputs, self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)

    def _dense(self, states, *names):
        """The outputs of these linear layers, side by side."""
        matrix = np.concatenate([self.weights[f"{name}.weight"] for name in names])
        bias = np.concatenate([self.weights[f"{name}.bias"] for name in names])
        matrix, scales = quantised(matrix, LARGEST_WEIGHT)
        no_zero_point = ""
        operands = self._constant(matrix.T), self._constant(scales), no_zero_point
        return self._node(
            "DynamicQuantizeMatMul", states, *operands, self._constant(bias), domain="com.microsoft"
        )

    def _normalised_sum(self, first, second, name):
        scale, bias = (self._constant(self.weights[f"{name}.{key}"]) for key in ("weight", "bias"))
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, scale, bias, epsilon=1e-12)

    def _constant(self, values):
        name = f"constant {len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def _node(self, operator, *inputs, **attributes):
        name = f"{operator} {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
