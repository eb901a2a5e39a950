"""Creates the scorer for a checkpoint directory."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.inference.bilstm_scorer import BiLstmScorer
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.inference.text_batch import TextBatch
from dravidian_sarcasm.persistence.config import is_bilstm, read_config
from dravidian_sarcasm.persistence.integrity import is_calibration_current, verify_checkpoint
from dravidian_sarcasm.persistence.layout import GRAPH_FILE
from dravidian_sarcasm_data.errors import CheckpointError, require_extra
from dravidian_sarcasm_data.labels import LABELS


class Scorer(Protocol):
    extractor: FeatureExtractor
    uses_context: bool

    def tokenize_text(self, text: str) -> Sequence[object]:
        """Return the tokens that the model reads, after truncation."""

    def compute_scores(self, batch: TextBatch, rows: np.ndarray) -> np.ndarray:
        """Return the scores of the comments at `rows`."""


class LoadedModel(NamedTuple):
    language: str
    scorer: Scorer
    calibration: Calibration | None


def load_model(checkpoint_directory: Path, device: str | None = None) -> LoadedModel:
    config = read_config(checkpoint_directory)
    verify_checkpoint(checkpoint_directory)
    scorer: Scorer
    if is_bilstm(config):
        scorer = _load_bilstm(checkpoint_directory, has_ngrams=config["ngram_count"] > 0)
    elif config.get("id2label") != {str(index): label for index, label in enumerate(LABELS)}:
        raise CheckpointError(
            f"{checkpoint_directory} does not label {' and '.join(LABELS)}; "
            "fine-tune it as the encoder of a new model"
        )
    else:
        require_extra("train", "a transformer checkpoint")
        from dravidian_sarcasm.inference.transformer_scorer import TransformerScorer

        scorer = TransformerScorer.load(checkpoint_directory, device)
    calibration = (
        Calibration.load(checkpoint_directory) if is_calibration_current(checkpoint_directory) else None
    )
    return LoadedModel(config.get("language") or "unknown", scorer, calibration)


def _load_bilstm(checkpoint_directory: Path, has_ngrams: bool) -> BiLstmScorer:
    from onnxruntime.capi import onnxruntime_pybind11_state as errors

    try:
        return BiLstmScorer.load(checkpoint_directory, has_ngrams)
    except (
        errors.Fail,
        errors.InvalidArgument,
        errors.InvalidGraph,
        errors.InvalidProtobuf,
        errors.NotImplemented,
        UnicodeError,
    ) as error:
        path = checkpoint_directory / GRAPH_FILE
        raise CheckpointError(f"{path} is corrupt; copy or train the checkpoint again") from error
