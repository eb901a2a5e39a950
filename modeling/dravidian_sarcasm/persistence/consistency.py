"""Checks a checkpoint's files against each other, which needs no recorded checksums."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from dravidian_sarcasm.bilstm.checksums import REPAIR_ADVICE, compute_checksum
from dravidian_sarcasm.bilstm.features import FEATURES_KEY, FeatureExtractor
from dravidian_sarcasm.bilstm.ngrams import SLOTS
from dravidian_sarcasm.bilstm.vocabulary import NGRAM_FILE, NgramVocabulary
from dravidian_sarcasm.persistence.layout import (
    CALIBRATION_FILE,
    CONFIG_FILE,
    GRAPH_FILE,
    TOKENIZER_CONFIG_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
)
from dravidian_sarcasm_data.errors import CheckpointError

EMBEDDINGS = "embeddings.weight"
GATE_COUNT = 4


@contextmanager
def report_corruption(path: Path) -> Iterator[Path]:
    """Convert a failure to read or parse `path` to a CheckpointError."""
    try:
        yield path
    except CheckpointError:
        raise
    except FileNotFoundError:
        raise CheckpointError(f"{path} is missing; {REPAIR_ADVICE}") from None
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise CheckpointError(
            f"{path} is corrupt ({' '.join(str(error).split())}); {REPAIR_ADVICE}"
        ) from None


def _require_match(is_matching: bool, path: Path, other_name: str) -> None:
    if not is_matching:
        raise CheckpointError(
            f"{path} does not match {other_name}: one is corrupt or from another checkpoint; {REPAIR_ADVICE}"
        )


def check_bilstm_files(directory: Path, config: dict[str, Any], has_weights_checksum: bool) -> None:
    with report_corruption(directory / CONFIG_FILE):
        expected_shapes = _compute_expected_shapes(config)
    with report_corruption(directory / WEIGHTS_FILE) as path, safe_open(path, "numpy") as weights:
        shapes = {name: weights.get_slice(name).get_shape() for name in weights.keys()}  # noqa: SIM118
        _require_match(expected_shapes.items() <= shapes.items(), path, CONFIG_FILE)
        if not has_weights_checksum and (directory / GRAPH_FILE).is_file():
            _check_graph(directory, weights)
    with report_corruption(directory / TOKENIZER_FILE) as path:
        word_ids = json.loads(path.read_bytes())["model"]["vocab"].values()
        _require_match(sorted(word_ids) == list(range(config["vocab_size"])), path, CONFIG_FILE)
    with report_corruption(directory / TOKENIZER_CONFIG_FILE) as path:
        extractor = FeatureExtractor.from_dict(json.loads(path.read_bytes()).get(FEATURES_KEY))
        _require_match(config["format_version"] >= 3 or extractor == FeatureExtractor(), path, CONFIG_FILE)
    if config["ngram_count"]:
        with report_corruption(directory / NGRAM_FILE) as path:
            slots = np.sort(NgramVocabulary.read_slots(path))
            _require_match(len(slots) == config["ngram_count"], path, CONFIG_FILE)
            if (np.diff(slots, prepend=0, append=SLOTS) <= 0).any():
                raise ValueError("its slots are repeated or out of range")
    _check_calibration(directory)


def check_transformer_files(directory: Path, config: dict[str, Any]) -> None:
    with report_corruption(directory / WEIGHTS_FILE) as path, safe_open(path, "numpy") as weights:
        row_counts = [weights.get_slice(name).get_shape()[:1] for name in weights.keys()]  # noqa: SIM118
        _require_match("vocab_size" not in config or [config["vocab_size"]] in row_counts, path, CONFIG_FILE)
    with report_corruption(directory / TOKENIZER_CONFIG_FILE) as path:
        if path.is_file():
            json.loads(path.read_bytes())
    with report_corruption(directory / TOKENIZER_FILE) as path:
        if path.is_file():
            token_count = len(json.loads(path.read_bytes())["model"]["vocab"])
            _require_match(token_count <= config.get("vocab_size", token_count), path, CONFIG_FILE)
    _check_calibration(directory)


def _check_calibration(directory: Path) -> None:
    with report_corruption(directory / CALIBRATION_FILE) as path:
        if path.is_file():
            stored = json.loads(path.read_bytes())
            float(stored["slope"]), float(stored["intercept"])


def _compute_expected_shapes(config: dict[str, Any]) -> dict[str, list[int]]:
    input_size = embedding_size = config["embedding_size"]
    shapes = {EMBEDDINGS: [config["vocab_size"] + config["ngram_count"], embedding_size]}
    for layer, hidden_size in enumerate(config["hidden_sizes"]):
        shapes[f"layers.{layer}.ahead.weight_ih_l0"] = [GATE_COUNT * hidden_size, input_size]
        input_size = 2 * hidden_size
    pooled_size = {"last": input_size, "summary": 2 * input_size + embedding_size}[config["pooling"]]
    if config["dense_size"]:
        shapes["dense.weight"] = [config["dense_size"], pooled_size]
    return shapes | {"output.weight": [1, config["dense_size"] or pooled_size]}


def _check_graph(directory: Path, weights: Any) -> None:
    """The graph holds the checksum of the weights file, and a copy of every tensor but the embeddings."""
    graph = (directory / GRAPH_FILE).read_bytes()
    if compute_checksum(directory / WEIGHTS_FILE).encode() not in graph:
        # Only `train` mixes precisions. Other weights are from `save_pretrained`, which leaves a stale graph.
        precisions = {weights.get_slice(name).get_dtype() for name in (EMBEDDINGS, "output.weight")}
        _require_match(len(precisions) == 1, directory / WEIGHTS_FILE, GRAPH_FILE)
        return
    for name in set(weights.keys()) - {EMBEDDINGS}:
        # ONNX orders the gates of an LSTM differently.
        blocks = np.split(weights.get_tensor(name).astype(np.float32), GATE_COUNT if "layers" in name else 1)
        _require_match(
            all(block.tobytes() in graph for block in blocks), directory / GRAPH_FILE, WEIGHTS_FILE
        )
