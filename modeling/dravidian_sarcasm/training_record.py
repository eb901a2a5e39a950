"""The content of metrics.json. It is published with the model, so it holds no comment and no local path."""

import json
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from dravidian_sarcasm.persistence.layout import METRICS_FILE
from dravidian_sarcasm_data.errors import CheckpointError


class EpochRecord(TypedDict):
    epoch: int
    train_loss: float | None
    tuning_loss: float | None
    tuning_macro_f1: float | None


class DataRecord(TypedDict):
    hashes: dict[str, str]
    trained_hashes: list[str]
    rows: dict[str, int]  # fitted, tuning and scored
    shared_task: bool
    extra_data: bool
    # The rest are absent before checkpoint format 3.
    dataset: NotRequired[str]  # fire2024, general or user
    corpora: NotRequired[list[str]]  # keys of CORPORA, including those of the starting checkpoint
    label_source: NotRequired[str]  # of the rows in `evaluation`


class TrainingRecord(TypedDict):
    language: str
    recipe: str
    trained_on: str
    settings: dict[str, Any]
    versions: dict[str, str]
    data: DataRecord
    decision_point: float  # the tuned threshold, in log-odds, that the output bias includes
    history: list[EpochRecord]
    evaluation: Any  # each evaluation is an `Evaluation.to_dict()`
    evaluation_without_overlap: Any | None
    test_evaluation: Any | None
    other_evaluations: NotRequired[dict[str, Any]]  # by label source, for the general dataset


def read_training_record(checkpoint_directory: Path) -> TrainingRecord | None:
    """Return the checkpoint's record, or None if it has none, as after a stock `save_pretrained`."""
    if not (path := checkpoint_directory / METRICS_FILE).is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        missing_keys = [key for key in sorted(TrainingRecord.__required_keys__) if key not in record]
    except (ValueError, TypeError) as error:
        raise CheckpointError(f"{path} is not a training record ({error}); restore or delete it") from None
    if missing_keys:
        raise CheckpointError(f"{path} has no {missing_keys[0]!r}; restore or delete it")
    return record


def write_training_record(checkpoint_directory: Path, record: TrainingRecord) -> None:
    (checkpoint_directory / METRICS_FILE).write_text(json.dumps(record, indent=1) + "\n", "utf-8")
