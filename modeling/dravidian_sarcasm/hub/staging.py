"""Writes each repository as a local directory. Only these directories are uploaded."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from dravidian_sarcasm.bilstm.checksums import read_checksums
from dravidian_sarcasm.hub.cards import write_model_card
from dravidian_sarcasm.hub.repositories import Repository, RepositoryKind
from dravidian_sarcasm.hub.spaces import stage_gradio_space, stage_static_space
from dravidian_sarcasm.hub.synchronization import check_output_directory, stage_directory
from dravidian_sarcasm.onnx_graph import load_or_export_graph
from dravidian_sarcasm.persistence.config import is_bilstm, read_config
from dravidian_sarcasm.persistence.integrity import is_calibration_current, verify_checkpoint, write_checksums
from dravidian_sarcasm.persistence.layout import (
    CALIBRATION_FILE,
    GRAPH_FILE,
    METRICS_FILE,
    REMOTE_CODE,
    TOKENIZER_CONFIG_FILE,
    WEIGHTS_FILE,
    copy_model_files,
)
from dravidian_sarcasm.training_record import read_training_record
from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.errors import CheckpointError, require_extra
from dravidian_sarcasm_data.filesystem import compute_sha256
from dravidian_sarcasm_data.labels import LABELS

logger = logging.getLogger(__name__)


def stage_repositories(
    repositories: Sequence[Repository], staging_directory: Path, data_dir: DataDirectory = None
) -> None:
    """Write each repository to its own subdirectory of `staging_directory`."""
    for repository in repositories:
        check_output_directory(staging_directory / repository.directory_name)
    for repository in repositories:
        output_directory = staging_directory / repository.directory_name
        match repository.kind:
            case RepositoryKind.DATASET:
                stage_dataset(output_directory, data_dir, repository.id)
            case RepositoryKind.MODEL:
                stage_model(output_directory, repository)
            case RepositoryKind.GRADIO_SPACE:
                stage_gradio_space(output_directory)
            case RepositoryKind.STATIC_SPACE:
                stage_static_space(output_directory)


def stage_dataset(
    output_directory: Path, data_dir: DataDirectory = None, dataset_id: str = "path/to/this/directory"
) -> list[str]:
    """Write every available config as Parquet, with a card. Return the config names."""
    require_extra("train", "writing the dataset")
    with stage_directory(output_directory, RepositoryKind.DATASET) as directory:
        from dravidian_sarcasm.hub.dataset_card import write_dataset_card
        from dravidian_sarcasm_data.builder import write_parquet

        configs = write_parquet(directory, data_dir)
        write_dataset_card(directory, configs, data_dir, dataset_id)
    return [config["config_name"] for config in configs]


def _check_classifier(checkpoint_directory: Path) -> None:
    """Refuse an intact checkpoint for which the card's usage examples would fail."""
    if read_config(checkpoint_directory).get("id2label") != {
        str(index): label for index, label in enumerate(LABELS)
    }:
        raise CheckpointError(
            f"{checkpoint_directory} does not label {' and '.join(LABELS)}; set its id2label, in that order"
        )
    if not (checkpoint_directory / TOKENIZER_CONFIG_FILE).is_file():
        raise CheckpointError(
            f"{checkpoint_directory} has no {TOKENIZER_CONFIG_FILE}; save the tokenizer there too"
        )


def _is_record_current(checkpoint_directory: Path) -> bool:
    """Whether metrics.json describes the weights. `save_pretrained` replaces them and leaves that file."""
    weights_checksum = compute_sha256(checkpoint_directory / WEIGHTS_FILE)
    if (graph_path := checkpoint_directory / GRAPH_FILE).is_file():
        return weights_checksum.encode() in graph_path.read_bytes()
    return read_checksums(checkpoint_directory).get(WEIGHTS_FILE) in (None, weights_checksum)


def stage_model(output_directory: Path, repository: Repository) -> None:
    """Write a verified checkpoint with its graph, this package's remote code, checksums and a card."""
    source_directory = repository.checkpoint_directory
    assert source_directory is not None
    verify_checkpoint(source_directory)
    _check_classifier(source_directory)
    record = read_training_record(source_directory) if _is_record_current(source_directory) else None
    with stage_directory(output_directory, RepositoryKind.MODEL) as directory:
        copy_model_files(source_directory, directory)
        if record is None:
            logger.warning(
                "%s has no record of its weights' training, so its card has no results", source_directory
            )
            (directory / METRICS_FILE).unlink(missing_ok=True)
        if not is_calibration_current(source_directory):
            (directory / CALIBRATION_FILE).unlink(missing_ok=True)
        if is_bilstm(read_config(directory)):
            (directory / GRAPH_FILE).write_bytes(load_or_export_graph(source_directory))
            for module_path in REMOTE_CODE.glob("[!_]*.py"):
                shutil.copyfile(module_path, directory / module_path.name)
        write_checksums(directory)
        try:
            write_model_card(directory, repository, record)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            message = f"{source_directory / METRICS_FILE} is malformed ({error!r}); restore or delete it"
            raise CheckpointError(message) from error
