"""Converts comments to the inputs of the ONNX graph: word vectors, and indices into them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dravidian_sarcasm.bilstm.characters import remove_surrogates
from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.bilstm.ngrams import get_position_order
from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.bilstm.vocabulary import (
    MAX_NGRAMS,
    MAX_WORDS,
    NgramVocabulary,
    WordVocabulary,
    scale_word_sums,
)
from dravidian_sarcasm.inference.text_batch import TextBatch
from dravidian_sarcasm.inference.word_groups import WordGroup

# The factor of `scale_word_sums` for each number of n-grams, to which the word's own row adds one.
WORD_SCALES = scale_word_sums(np.float32(1), np.arange(1, MAX_NGRAMS + 2, dtype=np.float32))


class EmbeddedTexts(NamedTuple):
    vectors: np.ndarray  # [word, size]; row 0 is zero
    word_indices: np.ndarray  # rows of `vectors`, with 0 after each comment's
    starts: np.ndarray  # of each comment in `word_indices`
    lengths: np.ndarray  # of each comment, in words


class SubwordEmbedder:
    """A word's vector is computed from its own row of the embedding matrix and those of its n-grams."""

    def __init__(
        self,
        embedding_matrix: np.ndarray,
        tokenizer_json: str,
        slots: np.ndarray,
        extractor: FeatureExtractor,
    ) -> None:
        self.extractor, self._embedding_matrix = extractor, embedding_matrix
        word_ids = json.loads(tokenizer_json)["model"]["vocab"]
        self._words, self._ngrams = WordVocabulary(word_ids), NgramVocabulary(slots, len(word_ids))
        self._zero_vector = embedding_matrix[0]

    def tokenize_text(self, text: str) -> Sequence[object]:
        return self.extractor.normalize_texts([text])[0].split()[:MAX_WORDS]

    def embed_texts(self, batch: TextBatch, rows: np.ndarray) -> EmbeddedTexts:
        cache, word_indices, starts, lengths = batch.encode_texts(self.extractor)
        if len(rows) < len(lengths):
            selected = Ragged(word_indices, lengths + 1).take(rows)
            word_indices, starts, lengths = selected.values, selected.starts, lengths.take(rows)
        is_majority = 2 * len(rows) > len(batch.texts)
        vectors, vector_rows = cache.look_up_rows(
            word_indices, self._zero_vector, self._compute_vectors, fill_new_words=is_majority
        )
        return EmbeddedTexts(vectors, vector_rows, starts, lengths)

    def _compute_vectors(self, group: WordGroup) -> np.ndarray:
        ngram_rows = self._ngrams.look_up_slots(group.slots)
        counts = np.add.reduce(np.sign(ngram_rows))
        if len(ngram_rows) > MAX_NGRAMS and counts.max() > MAX_NGRAMS:
            cells = np.ix_(get_position_order(len(group.spelling_codes)), counts > MAX_NGRAMS)
            ngram_rows[cells] *= np.sign(ngram_rows[cells]).cumsum(0) <= MAX_NGRAMS
        # Rows are added in sequence, and padding adds zeros, so a word's vector is the same in any group.
        sums = np.add.reduce(self._embedding_matrix.take(ngram_rows, axis=0, mode="wrap"))
        sums += self._embedding_matrix.take(self._words.look_up(group.hashes), axis=0)
        sums *= WORD_SCALES.take(counts, axis=0, mode="clip")
        return sums


class WordLevelEmbedder:
    """A word's vector is its row of the embedding matrix, as in the paper."""

    def __init__(
        self, embedding_matrix: np.ndarray, tokenizer_json: str, extractor: FeatureExtractor
    ) -> None:
        from tokenizers import Tokenizer

        self.extractor, self._embedding_matrix = extractor, embedding_matrix
        # These settings are edited in the file, because tokenizers 0.23 and 1.0 set them in different ways.
        settings: dict[str, Any] = {
            "added_tokens": [],  # a comment that spells out [PAD] is text like any other
            "padding": None,
            "truncation": {
                "direction": "Right",
                "max_length": MAX_WORDS,
                "strategy": "LongestFirst",
                "stride": 0,
            },
        }
        tokenizer: Any = Tokenizer.from_str(json.dumps(json.loads(tokenizer_json) | settings))
        # transformers requires tokenizers 0.23. The base install resolves 1.0, which encodes after compiling.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def tokenize_text(self, text: str) -> Sequence[object]:
        return self._encode_texts([text])[0]

    def embed_texts(self, batch: TextBatch, rows: np.ndarray) -> EmbeddedTexts:
        comments = Ragged.from_rows(
            [[*ids, 0] for ids in self._encode_texts([batch.texts[row] for row in rows])]
        )
        return EmbeddedTexts(self._embedding_matrix, comments.values, comments.starts, comments.lengths - 1)

    def _encode_texts(self, texts: list[str]) -> list[list[int]]:
        return [
            list(encoding.ids)
            for encoding in self._tokenizer.encode_batch(list(map(remove_surrogates, texts)))
        ]
