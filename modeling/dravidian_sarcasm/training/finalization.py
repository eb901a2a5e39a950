"""Prepares a BiLSTM checkpoint to ship inside the package."""

import json
from pathlib import Path

from dravidian_sarcasm.onnx_export import export_graph
from dravidian_sarcasm.persistence.config import read_config
from dravidian_sarcasm.persistence.integrity import write_checksums
from dravidian_sarcasm.persistence.layout import CONFIG_FILE, GRAPH_FILE

# The modules that `auto_map` names, which `trust_remote_code=True` imports from the checkpoint's directory.
REMOTE_CLASSES = {
    "config": ["BiLstmConfig"],
    "model": ["BiLstmForSequenceClassification", "BiLstmModel"],
    "tokenizer": ["BiLstmTokenizer"],
}


def finalize_bundled_checkpoint(checkpoint_directory: Path) -> None:
    """Write the graph, modules that import the package's own classes, and the checksums."""
    for module, class_names in REMOTE_CLASSES.items():
        lines = [f"from dravidian_sarcasm.bilstm.{module} import {name} as {name}\n" for name in class_names]
        (checkpoint_directory / f"{module}.py").write_text("".join(lines), "utf-8")
    config = read_config(checkpoint_directory)
    config["auto_map"]["AutoModel"] = "model.BiLstmModel"
    (checkpoint_directory / CONFIG_FILE).write_text(
        json.dumps(config, indent=2, sort_keys=True) + "\n", "utf-8"
    )
    (checkpoint_directory / GRAPH_FILE).write_bytes(export_graph(checkpoint_directory))
    write_checksums(checkpoint_directory)
