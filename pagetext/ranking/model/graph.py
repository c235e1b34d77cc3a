"""Builds an ONNX graph with 8-bit weights from a BERT or RoBERTa cross-encoder's tensors.

Few models are published with such a graph, and exporting one the usual way needs torch. This one scores a single
pair at a time, so it has no padding, and a score does not depend on what else was scored.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Tensors = Callable[[str], NDArray[np.float32]]

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
_RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention", "SkipLayerNormalization")
_LARGEST_WEIGHT = 63  # with 127, sums overflow on x86 processors that lack VNNI


def build(config: Mapping[str, Any], base: str, tensors: Tensors) -> bytes:
    """The graph takes `embeddings` of shape (1, tokens, width) and gives `logits`."""
    graph = _Graph(tensors, config.get("layer_norm_eps", 1e-12))
    state = graph.normalise(f"{base}.embeddings.LayerNorm", "embeddings")
    layers = config["num_hidden_layers"]
    for number in range(layers):
        name = f"{base}.encoder.layer.{number}"
        # Only the first token's final state is used, so the last layer computes only that token.
        wanted = graph.first_token(state) if number == layers - 1 else state
        attended = graph.add(
            "MultiHeadAttention",
            graph.dense(f"{name}.attention.self.query", wanted),
            graph.dense(f"{name}.attention.self.key", state),
            graph.dense(f"{name}.attention.self.value", state),
            num_heads=config["num_attention_heads"],
        )
        state = graph.dense(f"{name}.attention.output.dense", attended)
        state = graph.normalise(f"{name}.attention.output.LayerNorm", state, wanted)
        wide = graph.add("Gelu", graph.dense(f"{name}.intermediate.dense", state))
        state = graph.normalise(f"{name}.output.LayerNorm", graph.dense(f"{name}.output.dense", wide), state)
    pooler, head = (
        ("bert.pooler.dense", "classifier") if base == "bert" else ("classifier.dense", "classifier.out_proj")
    )
    logits = graph.exact_dense(head, graph.add("Tanh", graph.exact_dense(pooler, state)))
    return graph.finish(logits, config["hidden_size"])


class _Graph:
    """Builds an ONNX graph. Each layer method adds nodes, and returns the name of their output."""

    def __init__(self, tensors: Tensors, epsilon: float) -> None:
        self._tensors, self._epsilon = tensors, epsilon
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output, domain = f"value{len(self._nodes)}", _RUNTIME if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def dense(self, name: str, value: str) -> str:
        weight, bias = self._weight_and_bias(name)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _LARGEST_WEIGHT  # one for each output
        return self.add("DynamicQuantizeMatMul", value, np.rint(weight.T / scales).astype(np.int8), scales, "", bias)

    def exact_dense(self, name: str, value: str) -> str:
        weight, bias = self._weight_and_bias(name)
        return self.add("Add", self.add("MatMul", value, weight.T), bias)

    def normalise(self, name: str, *summed: str) -> str:
        operator = "SkipLayerNormalization" if len(summed) == 2 else "LayerNormalization"
        return self.add(operator, *summed, *self._weight_and_bias(name), epsilon=self._epsilon)

    def first_token(self, value: str) -> str:
        return self.add("Gather", value, np.array([0], np.int64), axis=1)

    def finish(self, result: str, width: int) -> bytes:
        given = helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "tokens", width])
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)
        nodes = [*self._nodes, helper.make_node("Identity", [result], ["logits"])]
        graph = helper.make_graph(nodes, "cross-encoder", [given], [logits], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _weight_and_bias(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._tensors(f"{name}.weight"), self._tensors(f"{name}.bias")

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name
