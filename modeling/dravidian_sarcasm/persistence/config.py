"""Reads a checkpoint's configuration."""

import json
from pathlib import Path
from typing import Any

from dravidian_sarcasm.bilstm.version import MODEL_TYPE, check_format_version
from dravidian_sarcasm.persistence.layout import CONFIG_FILE, WEIGHTS_FILE
from dravidian_sarcasm_data.errors import CheckpointError


def read_config(checkpoint_directory: Path) -> dict[str, Any]:
    for name in (CONFIG_FILE, WEIGHTS_FILE):
        if not (checkpoint_directory / name).is_file():
            raise CheckpointError(
                f"{checkpoint_directory} has no {name}; give the directory that train wrote"
            )
    path = checkpoint_directory / CONFIG_FILE
    try:
        config = json.loads(path.read_bytes())
        format_version = int(config["format_version"]) if is_bilstm(config) else 0
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CheckpointError(f"{path} is corrupt ({error}); copy or train the checkpoint again") from None
    try:
        check_format_version(format_version)
    except ValueError as error:
        raise CheckpointError(f"cannot use {path}: {error}") from None
    return config


def is_bilstm(config: dict[str, Any]) -> bool:
    return config.get("model_type") == MODEL_TYPE
