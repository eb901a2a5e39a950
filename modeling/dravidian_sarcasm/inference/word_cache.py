"""Caches, across calls, whatever the identifier and the models compute from each word."""

import secrets
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from itertools import count, filterfalse, islice
from operator import itemgetter

import numpy as np

from dravidian_sarcasm.bilstm.characters import to_code_points
from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.bilstm.text import (
    CHARACTER_KINDS,
    END,
    MAX_CHARACTERS,
    NORMALIZATIONS,
    SYMBOL,
    find_distinct_words,
    limit_symbol_runs,
)
from dravidian_sarcasm.inference.word_groups import WordGroup, group_word_spans, group_word_strings
from dravidian_sarcasm.inference.word_table import WordTable

# A cache is replaced once it passes either limit, which keeps it under about 50 MB.
MAX_ENTRIES, MAX_CACHED_CHARACTERS = 100_000, 1_500_000


class WordCache(ABC):
    """Numbers the words that one extractor has seen. An instance is used by one thread at a time."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        self._extractor = extractor
        self._word_count = 1  # word 0 is END
        self._new_groups: list[WordGroup] = []
        self._tables: dict[object, WordTable] = {}

    @abstractmethod
    def is_full(self) -> bool: ...

    @abstractmethod
    def encode_texts(self, texts: list[str]) -> np.ndarray:
        """Return the word indices of all comments, with 0 after each comment's."""

    @abstractmethod
    def _group_words(self, word_indices: np.ndarray) -> list[WordGroup]:
        """Group the distinct words among `word_indices`, which are from the last encoding."""

    def look_up_rows(
        self,
        word_indices: np.ndarray,
        end_row: np.ndarray,
        compute_rows: Callable[[WordGroup], np.ndarray],
        *,
        fill_new_words: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the [row, value] table of `compute_rows`, and the row of each of `word_indices`.

        `fill_new_words` fills all the words that the last encoding added, which reuses their n-grams.
        """
        if (table := self._tables.get(compute_rows)) is None:
            table = self._tables[compute_rows] = WordTable(end_row, compute_rows)
        table.reserve_words(self._word_count)
        if fill_new_words and self._new_groups:
            table.append_rows(self._new_groups)
        rows = table.row_of_word.take(word_indices)
        if rows[rows.argmin()] < 0:
            table.append_rows(self._group_words(word_indices[rows < 0]))
            rows = table.row_of_word.take(word_indices)
        return table.values, rows


class HashCache(WordCache):
    """For many comments a call: finds words by their hashes, with array operations that release the GIL."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        super().__init__(extractor)
        # Random, so that a comment cannot be written to collide with another's word.
        self._hash_base = secrets.randbits(64) | 1
        self._sorted_hashes, self._sorted_indices = np.zeros(1, np.uint64), np.zeros(1, np.int32)

    def is_full(self) -> bool:
        return self._word_count > MAX_ENTRIES

    def encode_texts(self, texts: list[str]) -> np.ndarray:
        self._spans, hashes, comments = find_distinct_words(
            texts, self._extractor.normalization, self._hash_base
        )
        positions = self._sorted_hashes.searchsorted(hashes)
        self._span_indices = indices = self._sorted_indices.take(positions, mode="clip")
        is_new = (self._sorted_hashes.take(positions, mode="clip") != hashes) | (indices == 0)
        new_spans = is_new.nonzero()[0]
        new_indices = np.arange(self._word_count, self._word_count + len(new_spans), dtype=np.int32)
        indices[new_spans] = new_indices
        self._word_count += len(new_spans)
        self._sorted_hashes = np.insert(self._sorted_hashes, positions[new_spans], hashes[new_spans])
        self._sorted_indices = np.insert(self._sorted_indices, positions[new_spans], new_indices)
        self._new_groups = self._group_spans(new_spans)
        return np.insert(indices.take(comments.values), comments.lengths.cumsum(), 0)

    def _group_words(self, word_indices: np.ndarray) -> list[WordGroup]:
        is_selected = np.zeros(self._word_count, bool)
        is_selected[word_indices] = True
        return self._group_spans(is_selected.take(self._span_indices).nonzero()[0])

    def _group_spans(self, selected: np.ndarray) -> list[WordGroup]:
        if not len(selected):
            return []
        return group_word_spans(
            self._span_indices.take(selected), self._spans.take(selected), self._extractor
        )


class TokenCache(WordCache):
    """For a few comments a call: normalizes each token once, with string methods that have no fixed cost.

    A token is a run of non-whitespace characters, and normalizes to any number of words. A sequence of
    word indices is stored as a string, one code point for each, so that `str.join` concatenates sequences.
    """

    def __init__(self, extractor: FeatureExtractor) -> None:
        super().__init__(extractor)
        self._max_symbol_run = NORMALIZATIONS[extractor.normalization].max_symbol_run
        self._tokens = {"": "\0"}  # the empty token ends a comment
        self._words = defaultdict(map(chr, count(1)).__next__, {END: "\0"})
        self._word_list, self._kinds = [END], bytearray(b" ")
        self._character_count = 0

    def is_full(self) -> bool:
        entry_count = len(self._tokens) + self._word_count
        return entry_count > MAX_ENTRIES or self._character_count > MAX_CACHED_CHARACTERS

    def encode_texts(self, texts: list[str]) -> np.ndarray:
        tokens: list[str] = []
        for text in texts:
            tokens += text[:MAX_CHARACTERS].split()
            tokens.append("")
        self._new_groups = []
        if new_tokens := list(dict.fromkeys(filterfalse(self._tokens.__contains__, tokens))):
            self._add_tokens(new_tokens)
        encoded = "".join(map(self._tokens.__getitem__, tokens))
        word_indices = to_code_points(encoded).view(np.int32)
        limit = self._max_symbol_run
        if limit is None or SYMBOL * (limit + 1) not in (kinds := encoded.translate(self._kinds)):
            return word_indices
        return word_indices.take(limit_symbol_runs(to_code_points(kinds) == ord(SYMBOL), limit))

    def _group_words(self, word_indices: np.ndarray) -> list[WordGroup]:
        indices = list(set(word_indices.tolist()))
        words = list(map(self._word_list.__getitem__, indices))
        return group_word_strings(np.array(indices), words, self._extractor)

    def _add_tokens(self, tokens: list[str]) -> None:
        encoded = "".join(map(self._words.__getitem__, self._extractor.split_tokens(tokens)))
        self._tokens.update(zip(tokens, encoded.split("\0"), strict=False))
        self._character_count += len("".join(tokens))
        old_count, self._word_count = self._word_count, len(self._words)
        if new_words := list(islice(reversed(self._words), self._word_count - old_count))[::-1]:
            self._word_list += new_words
            initials = "".join(map(itemgetter(0), new_words))
            self._kinds += initials.translate(CHARACTER_KINDS.translation_table).encode()
            self._character_count += len("".join(new_words))
            indices = np.arange(old_count, self._word_count)
            self._new_groups = group_word_strings(indices, new_words, self._extractor)
