"""Identifies each comment's language: by native script where it has one, and otherwise by a linear model."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.bilstm.ngrams import PHONETIC_ORDERS, SLOTS, SPELLING_ORDERS
from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.inference.batching import TextFeatures
from dravidian_sarcasm.inference.scripts import OTHER_SCRIPT, SCRIPTS
from dravidian_sarcasm.inference.word_groups import WordGroup, align_matrix
from dravidian_sarcasm_data.languages import LANGUAGES, OTHER_LANGUAGE

SHARING_BITS = 6  # 64 adjacent n-gram slots share a row of weights
NGRAM_ROWS = SLOTS >> SHARING_BITS
WORD_BITS = 17
FEATURE_COUNT = NGRAM_ROWS + (1 << WORD_BITS)
ORDER_COUNTS = np.array([len(PHONETIC_ORDERS), len(SPELLING_ORDERS)])
NATIVE_SCRIPT_LOGIT = 1e4  # one word in a supported native script outweighs any romanised words
OTHER_SCRIPT_LOGIT = 12.0  # one stray character, as in an emoticon, does not outweigh a sentence


def compute_ngram_rows(features: TextFeatures) -> Ragged:
    return Ragged(features.ngrams.values >> SHARING_BITS, features.ngrams.lengths)


def _convert_hashes_to_rows(word_hashes: np.ndarray) -> np.ndarray:
    return NGRAM_ROWS + (word_hashes >> (64 - WORD_BITS)).astype(np.intp)


def compute_word_rows(features: TextFeatures) -> np.ndarray:
    return _convert_hashes_to_rows(features.hashes)


def compute_ngram_scales(features: TextFeatures) -> np.ndarray:
    return features.ngrams.lengths.astype(np.float32) ** -0.5


class LanguageIdentifier:
    """A comment's logits are the bias plus the sum of its words' logits."""

    def __init__(
        self, classes: Sequence[str], weights: np.ndarray, bias: np.ndarray, extractor: FeatureExtractor
    ) -> None:
        """`weights` is [FEATURE_COUNT, class]. `bias` includes the margin that `other` must win by."""
        self.classes, self.extractor = list(classes), extractor
        self.weights, self.bias = weights.astype(np.float32), bias.astype(np.float32)
        self.script_logits = np.zeros((len(SCRIPTS), len(classes)), np.float32)
        self.script_logits[OTHER_SCRIPT, self.classes.index(OTHER_LANGUAGE)] = OTHER_SCRIPT_LOGIT
        for index, name in enumerate(classes):
            if name in LANGUAGES and LANGUAGES[name].script_range:
                self.script_logits[SCRIPTS.index(LANGUAGES[name].script), index] = NATIVE_SCRIPT_LOGIT
        # Relative to row 0, so that padding adds nothing. NumPy gathers 32-byte rows fastest.
        padding = (0, 0), (0, -len(classes) % 8)
        self._ngram_weights = align_matrix(np.pad(self.weights[:NGRAM_ROWS] - self.weights[0], padding))

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            settings = json.loads(file.metadata()["settings"])
            extractor = FeatureExtractor.from_dict(settings["features"])
            return cls(settings["classes"], file.get_tensor("weights"), file.get_tensor("bias"), extractor)

    def save(self, path: Path) -> None:
        settings = json.dumps({"classes": self.classes, "features": self.extractor.to_dict()})
        tensors: dict[str, np.ndarray] = {
            "weights": np.ascontiguousarray(self.weights, np.float16),
            "bias": self.bias,
        }
        path.write_bytes(save(tensors, {"settings": settings}))

    def compute_latin_logits(self, group: WordGroup, columns: np.ndarray) -> np.ndarray:
        """Return [word, class] for the words at `columns`, which are in Latin script."""
        slots, form_lengths, hashes = group.slots, group.form_lengths, group.hashes
        if len(columns) < len(hashes):
            slots, form_lengths, hashes = (
                slots.take(columns, 1),
                form_lengths.take(columns, 1),
                hashes[columns],
            )
        # A word has one slot for each order and each position but its last.
        slot_counts = (ORDER_COUNTS @ (form_lengths - 1)).astype(np.float32)[:, None]
        sums = np.add.reduce(self._ngram_weights.take(slots >> SHARING_BITS, axis=0, mode="wrap"))
        logits = slot_counts * self.weights[0]
        logits += sums[:, : len(self.classes)]
        logits /= np.sqrt(slot_counts)
        logits += self.weights.take(_convert_hashes_to_rows(hashes), axis=0)
        return logits
