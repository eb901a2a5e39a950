"""Loads a checkpoint's ONNX graph, or exports one if the saved graph is missing or stale."""

from pathlib import Path

from dravidian_sarcasm.persistence.layout import GRAPH_FILE, WEIGHTS_FILE
from dravidian_sarcasm_data.errors import require_extra
from dravidian_sarcasm_data.filesystem import compute_sha256


def load_or_export_graph(checkpoint_directory: Path) -> bytes:
    """Return the saved graph, or a new one if `save_pretrained` has written other weights since."""
    path = checkpoint_directory / GRAPH_FILE
    saved_graph = path.read_bytes() if path.is_file() else b""
    if compute_sha256(checkpoint_directory / WEIGHTS_FILE).encode() in saved_graph:
        return saved_graph
    require_extra("train", f"{checkpoint_directory} has no ONNX graph for its weights, and making one")
    from dravidian_sarcasm.onnx_export import export_graph

    return export_graph(checkpoint_directory)
