"""Scores comments with a fine-tuned transformer checkpoint, on torch."""

import copy
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from dravidian_sarcasm.bilstm.characters import remove_surrogates
from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS
from dravidian_sarcasm.inference.devices import resolve_device
from dravidian_sarcasm.inference.text_batch import TextBatch
from dravidian_sarcasm_data.errors import InputError

BATCH_SIZE = 32


class TransformerScorer:
    extractor = FeatureExtractor()  # only to find empty comments and to sort by length
    uses_context = False

    def __init__(self, model: Any, tokenizer: Any, device: str | None) -> None:
        self._model, self._tokenizer, self._device = model.to(resolve_device(device)), tokenizer, device
        # torch already uses every core, and a tokenizer's padding settings are shared state.
        self._lock = threading.Lock()

    @classmethod
    def load(cls, checkpoint_directory: Path, device: str | None) -> Self:
        resolve_device(device)  # fails before the slow load
        model = AutoModelForSequenceClassification.from_pretrained(
            checkpoint_directory, trust_remote_code=False
        )
        return cls(
            model, AutoTokenizer.from_pretrained(checkpoint_directory, trust_remote_code=False), device
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # CUDA tensors cannot be unpickled on a machine without a GPU.
        with self._lock:
            model = self._model if self._model.device.type == "cpu" else copy.deepcopy(self._model).to("cpu")
        return _restore_scorer, (model, self._tokenizer, self._device)

    def tokenize_text(self, text: str) -> Sequence[object]:
        with self._lock:
            return self._tokenizer(_prepare_text(text), truncation=True)["input_ids"]

    def compute_scores(self, batch: TextBatch, rows: np.ndarray) -> np.ndarray:
        scores = np.empty(len(rows), np.float32)
        order = batch.encode_texts(self.extractor).lengths[rows].argsort()
        with self._lock, torch.inference_mode():
            for start in range(0, len(order), BATCH_SIZE):
                group = order[start : start + BATCH_SIZE]
                texts = [_prepare_text(batch.texts[row]) for row in rows[group]]
                inputs = self._tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
                logits = self._model(**inputs.to(self._model.device)).logits
                scores[group] = logits.float().softmax(1)[:, 1].cpu().numpy()
        return scores


def _prepare_text(text: str) -> str:
    return remove_surrogates(text[:MAX_CHARACTERS])


def _restore_scorer(model: Any, tokenizer: Any, device: str | None) -> TransformerScorer:
    """Unpickle on `device`, or on the default device where this machine lacks it."""
    try:
        return TransformerScorer(model, tokenizer, device)
    except InputError:
        return TransformerScorer(model, tokenizer, None)
