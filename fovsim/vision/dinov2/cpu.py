"""The network as an ONNX Runtime graph, whose large products are in 8-bit integers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from fovsim.vision.dinov2.network import EPSILON, HEADS, Linear, Network, Norm, forward

_LARGEST_WEIGHT = 63  # AVX2 adds pairs of 8-bit products in 16 bits, which full-sized weights would overflow
_CONTRIBUTED = "com.microsoft"


class _Graph:
    """Each step adds nodes, and its tensors are their names."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embed(self, patches: str, embedding: Linear) -> str:
        return self._node("Add", self._node("MatMul", patches, embedding.matrix), embedding.offset)

    def linear(self, tokens: str, linear: Linear) -> str:
        steps = np.abs(linear.matrix).max(axis=0) / _LARGEST_WEIGHT + np.float32(1e-12)
        whole = np.rint(linear.matrix / steps).astype(np.int8)
        return self._node(
            "DynamicQuantizeMatMul", tokens, whole, steps, "", linear.offset, domain=_CONTRIBUTED
        )

    def normalise(self, tokens: str, norm: Norm) -> str:
        return self._node("LayerNormalization", tokens, *norm, epsilon=EPSILON)

    def attend(self, query_key_value: str) -> str:
        parts = [f"{query_key_value}_{part}" for part in "qkv"]
        self.nodes.append(helper.make_node("Split", [query_key_value], parts, axis=2))
        return self._node("MultiHeadAttention", *parts, num_heads=HEADS, domain=_CONTRIBUTED)

    def gelu(self, tokens: str) -> str:
        return self._node("Gelu", tokens, domain=_CONTRIBUTED)

    def add(self, first: str, second: str) -> str:
        return self._node("Add", first, second)

    def first(self, tokens: str, count: int) -> str:
        return self._node("Slice", tokens, *np.array([[0], [count], [1]], np.int64))

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"node{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def runner(network: Network, threads: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function from patches to the last tokens."""
    graph = _Graph()
    last = forward(graph, network, "patches")
    first, final = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("patches", last)
    ]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", first, final, graph.constants),
        opset_imports=versions,
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    # One at a time, since a batch would share its integers' scale, and so sway each picture's features.
    return lambda patches: np.vstack([session.run(None, {"patches": each[None]})[0] for each in patches])
