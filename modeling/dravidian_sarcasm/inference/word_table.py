"""The values that one model has computed for the words of a cache."""

from collections.abc import Callable

import numpy as np

from dravidian_sarcasm.inference.word_groups import WordGroup

MIN_SPARE_ROWS = 1024


def _grow_array(array: np.ndarray, used_count: int, required_count: int) -> np.ndarray:
    """Return a longer copy of the first `used_count` rows. The other rows are uninitialized."""
    grown = np.empty((required_count * 3 // 2 + MIN_SPARE_ROWS, *array.shape[1:]), array.dtype)
    grown[:used_count] = array[:used_count]
    return grown


class WordTable:
    """A row of float32 values for each word that has needed one. Row 0 is for END.

    Attributes:
        values: [row, value].
        row_of_word: Each word's row, or -1.
    """

    def __init__(self, end_row: np.ndarray, compute_rows: Callable[[WordGroup], np.ndarray]) -> None:
        self.values, self.row_of_word = end_row[None], np.zeros(1, np.int32)
        self._compute_rows, self._row_count = compute_rows, 1

    def reserve_words(self, word_count: int) -> None:
        if word_count > (old_count := len(self.row_of_word)):
            self.row_of_word = _grow_array(self.row_of_word, old_count, word_count)
            self.row_of_word[old_count:] = -1

    def append_rows(self, groups: list[WordGroup]) -> None:
        required_count = self._row_count + sum([len(group.indices) for group in groups])
        if required_count > len(self.values):
            self.values = _grow_array(self.values, self._row_count, required_count)
        for group in groups:
            start, end = self._row_count, self._row_count + len(group.indices)
            self.values[start:end] = self._compute_rows(group)
            self.row_of_word[group.indices] = np.arange(start, end, dtype=np.int32)
            self._row_count = end
