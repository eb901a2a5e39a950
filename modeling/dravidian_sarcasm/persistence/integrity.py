"""Writes and verifies the checksums of a checkpoint's files.

A BiLSTM's `save_pretrained` updates the checksums itself. A stock transformer's cannot, so its weights carry
a metadata entry that `save_pretrained` does not write: weights without it were saved after the checksums.
"""

import hashlib
import json
from pathlib import Path

from safetensors import safe_open

from dravidian_sarcasm.bilstm.checksums import read_checksums, save_checksums, verify_checksums
from dravidian_sarcasm.persistence.config import is_bilstm, read_config
from dravidian_sarcasm.persistence.consistency import (
    check_bilstm_files,
    check_transformer_files,
    report_corruption,
)
from dravidian_sarcasm.persistence.layout import (
    CALIBRATION_FILE,
    CHECKSUMS_FILE,
    GRAPH_FILE,
    METRICS_FILE,
    MODEL_FILES,
    TOKENIZER_CONFIG_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
)
from dravidian_sarcasm.persistence.safetensors_header import add_metadata
from dravidian_sarcasm_data.errors import CheckpointError
from dravidian_sarcasm_data.filesystem import compute_sha256

CHECKSUMMED_FILES = frozenset(MODEL_FILES) - {METRICS_FILE, CHECKSUMS_FILE}
WEIGHTS_MARKER = {"checksums": CHECKSUMS_FILE}
VOCABULARY_KEY = f"{TOKENIZER_FILE}#vocab"  # saving a stock tokenizer again changes its other settings


def write_checksums(checkpoint_directory: Path) -> None:
    """Record the SHA-256 of each file that affects scoring. Call it after the last of them is written."""
    checksums = {}
    if not is_bilstm(read_config(checkpoint_directory)):
        if _has_replaced_weights(checkpoint_directory):
            (checkpoint_directory / CALIBRATION_FILE).unlink(missing_ok=True)
        if not _has_marker(checkpoint_directory):
            add_metadata(checkpoint_directory / WEIGHTS_FILE, WEIGHTS_MARKER)
        if (checkpoint_directory / TOKENIZER_FILE).is_file():
            checksums[VOCABULARY_KEY] = _compute_vocabulary_checksum(checkpoint_directory)
    paths = [checkpoint_directory / name for name in CHECKSUMMED_FILES]
    checksums |= {path.name: compute_sha256(path) for path in paths if path.is_file()}
    save_checksums(checkpoint_directory, checksums)


def is_calibration_current(checkpoint_directory: Path) -> bool:
    """Whether the calibration was recorded with the present weights. `push_to_hub` leaves an older one."""
    checksums = read_checksums(checkpoint_directory)
    return not checksums or (
        CALIBRATION_FILE in checksums and not _has_replaced_weights(checkpoint_directory)
    )


def _has_replaced_weights(checkpoint_directory: Path) -> bool:
    """Whether a stock `save_pretrained` has overwritten a transformer's weights since `write_checksums`."""
    return (
        not is_bilstm(read_config(checkpoint_directory))
        and (checkpoint_directory / CHECKSUMS_FILE).is_file()
        and not _has_marker(checkpoint_directory)
    )


def verify_checkpoint(checkpoint_directory: Path) -> None:
    """Check a checkpoint's files against their recorded checksums, and against each other.

    Args:
        checkpoint_directory: A directory that `train` or `save_pretrained` wrote.

    Raises:
        CheckpointError: A file is missing, corrupt or from another checkpoint. The message names it.
    """
    config = read_config(checkpoint_directory)
    try:
        checksums = read_checksums(checkpoint_directory)
        names = set(CHECKSUMMED_FILES)
        if not (checkpoint_directory / GRAPH_FILE).exists():
            names.remove(GRAPH_FILE)  # it can be exported again
        if not is_bilstm(config):
            names -= {TOKENIZER_CONFIG_FILE}
            if VOCABULARY_KEY in checksums and (
                checksums[VOCABULARY_KEY] == _compute_vocabulary_checksum(checkpoint_directory)
            ):
                names -= {TOKENIZER_FILE}
        if not _has_replaced_weights(checkpoint_directory):
            verify_checksums(checkpoint_directory, sorted(names))
    except ValueError as error:
        raise CheckpointError(str(error)) from None
    if is_bilstm(config):
        check_bilstm_files(checkpoint_directory, config, has_weights_checksum=WEIGHTS_FILE in checksums)
    else:
        check_transformer_files(checkpoint_directory, config)


def _has_marker(checkpoint_directory: Path) -> bool:
    with report_corruption(checkpoint_directory / WEIGHTS_FILE) as path, safe_open(path, "numpy") as weights:
        return WEIGHTS_MARKER.items() <= (weights.metadata() or {}).items()


def _compute_vocabulary_checksum(checkpoint_directory: Path) -> str:
    with report_corruption(checkpoint_directory / TOKENIZER_FILE) as path:
        vocabulary = json.loads(path.read_bytes())["model"]["vocab"]
    return hashlib.sha256(json.dumps(vocabulary, sort_keys=True).encode()).hexdigest()
