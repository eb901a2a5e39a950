"""Builds the ONNX graph that scores comments from their word vectors.

The vectors are an input, so each distinct word is embedded once and the embedding matrix is stored once.
The graph is built from the weights, not traced: each layer is then one bidirectional LSTM operator.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from dravidian_sarcasm.bilstm.vocabulary import MAX_WORDS
from dravidian_sarcasm.persistence.config import read_config
from dravidian_sarcasm.persistence.layout import WEIGHTS_FILE
from dravidian_sarcasm_data.filesystem import compute_sha256

OPSET_VERSION, IR_VERSION = 18, 8
GATE_ORDER = [0, 3, 1, 2]  # torch stores input, forget, cell, output; ONNX input, output, forget, cell
PADDING_PENALTY = -2.0  # LSTM states are above -1, so padding never wins the maximum

type Weights = dict[str, np.ndarray]


class _GraphBuilder:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.initializers: list[TensorProto] = []

    def add_node(self, operator: str, *inputs: str | ArrayLike, output_index: int = 0, **options: Any) -> str:
        """Add a node and return its output's name. Inputs other than names become initializers."""
        names = [value if isinstance(value, str) else self._add_initializer(value) for value in inputs]
        output = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [""] * output_index + [output], **options))
        return output

    def _add_initializer(self, value: ArrayLike) -> str:
        name = f"constant_{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _add_lstm(
    graph: _GraphBuilder, weights: Weights, layer: int, inputs: str, lengths: str, final_only: bool = False
) -> str:
    """Return the states [time, direction, comment, unit], zero at padding, or only the final ones."""

    def stack_directions(name: str) -> np.ndarray:
        both = np.stack([weights[f"layers.{layer}.{side}.{name}_l0"] for side in ("ahead", "back")])
        return both.reshape(2, 4, -1)[:, GATE_ORDER].reshape(both.shape)

    recurrent = stack_directions("weight_hh")
    bias = np.concatenate([stack_directions("bias_ih"), stack_directions("bias_hh")], 1)
    return graph.add_node(
        "LSTM",
        *(inputs, stack_directions("weight_ih"), recurrent, bias, lengths),
        output_index=int(final_only),
        direction="bidirectional",
        hidden_size=recurrent.shape[2],
    )


def _add_encoder(graph: _GraphBuilder, weights: Weights, hidden_sizes: list[int], pooling: str) -> str:
    """Return the comment vectors [comment, size], as `BiLstmModel.encode_and_pool` computes them."""
    add = graph.add_node

    def merge_directions(values: str) -> str:
        return add("Flatten", add("Transpose", values, perm=[1, 0, 2]))

    word_index = add("Transpose", "word_index")
    words = add("Gather", "vectors", word_index)
    # The first step is never masked, so a comment without words is read as one zero vector.
    first_step = add("Slice", np.eye(MAX_WORDS, 1, dtype=np.int32), [0], add("Shape", word_index, end=1))
    mask = add("Max", add("Sign", word_index), first_step)
    lengths = add("ReduceSum", mask, [0], keepdims=0)

    inputs, last_layer = words, len(hidden_sizes) - 1
    for layer in range(last_layer):
        states = add("Transpose", _add_lstm(graph, weights, layer, inputs, lengths), perm=[0, 2, 1, 3])
        inputs = add("Reshape", states, [0, 0, -1])
    states = _add_lstm(graph, weights, last_layer, inputs, lengths, final_only=pooling == "last")
    if pooling == "last":
        return merge_directions(states)

    # Lookups in small constant matrices need fewer nodes than arithmetic, and broadcast faster.
    penalties = np.array([[PADDING_PENALTY], [0]], np.float32).repeat(hidden_sizes[-1], 1)
    penalized = add("Add", states, add("Gather", penalties, add("Unsqueeze", mask, [1])))
    counts = add("Gather", np.arange(MAX_WORDS + 1, dtype=np.float32)[:, None], lengths)
    maxima = add("ReduceMax", penalized, [0], keepdims=0)
    means = add("Div", add("ReduceSum", states, [0], keepdims=0), counts)
    word_sums = add("Div", add("ReduceSum", words, [0], keepdims=0), add("Sqrt", counts))
    return add("Concat", word_sums, merge_directions(add("Concat", maxima, means, axis=2)), axis=1)


def export_graph(checkpoint_directory: Path) -> bytes:
    """Build the ONNX graph of a BiLSTM checkpoint.

    Args:
        checkpoint_directory: A directory with `config.json` and `model.safetensors`.

    Returns:
        The serialized graph. Its `doc_string` is the SHA-256 of the weights file.

    Raises:
        CheckpointError: Either file is missing, or the configuration is invalid.
    """
    config, weights_path = read_config(checkpoint_directory), checkpoint_directory / WEIGHTS_FILE
    weights = {name: array.astype(np.float32) for name, array in load_file(weights_path).items()}
    graph = _GraphBuilder()
    add = graph.add_node
    hidden = _add_encoder(graph, weights, config["hidden_sizes"], config["pooling"])
    if config["dense_size"]:
        hidden = add("Relu", add("Gemm", hidden, weights["dense.weight"], weights["dense.bias"], transB=1))
    logits = add("Gemm", hidden, weights["output.weight"], weights["output.bias"], transB=1)
    graph.nodes.append(helper.make_node("Sigmoid", [add("Squeeze", logits, [1])], ["scores"]))

    inputs = [
        helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["rows", config["embedding_size"]]),
        helper.make_tensor_value_info("word_index", TensorProto.INT32, ["batch", "width"]),
    ]
    outputs = [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["batch"])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "comments", inputs, outputs, graph.initializers),
        opset_imports=[helper.make_opsetid("", OPSET_VERSION)],
        ir_version=IR_VERSION,
        doc_string=compute_sha256(weights_path),
    ).SerializeToString()
