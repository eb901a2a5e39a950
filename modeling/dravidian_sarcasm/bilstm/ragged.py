"""Rows of integers of different lengths: a comment's words, or a word's n-grams."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain

import numpy as np


@cache
def _get_prefix_masks(width: int) -> np.ndarray:
    return np.tri(width + 1, width, -1, np.int32)


class Ragged:
    def __init__(self, values: np.ndarray, lengths: np.ndarray) -> None:
        self.values = values  # the concatenated rows
        self.lengths = lengths
        self.starts = lengths.cumsum() - lengths

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        return cls(np.fromiter(chain.from_iterable(rows), np.int32), lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def get_row_indices(self) -> np.ndarray:
        """Return the row index of each value."""
        return np.arange(len(self)).repeat(self.lengths)

    def take(self, rows: np.ndarray) -> Ragged:
        lengths = self.lengths.take(rows)
        shifts = np.repeat(self.starts.take(rows) - lengths.cumsum() + lengths, lengths)
        return Ragged(self.values.take(shifts + np.arange(len(shifts))), lengths)

    def concatenate_rows(self, other: Ragged) -> Ragged:
        """Return each row followed by the same row of `other`."""
        run_lengths = np.empty(2 * len(self), self.lengths.dtype)
        run_lengths[::2], run_lengths[1::2] = self.lengths, other.lengths
        is_other = (np.arange(len(run_lengths)) & 1).astype(bool).repeat(run_lengths)
        values = np.empty(len(is_other), self.values.dtype)
        values[~is_other], values[is_other] = self.values, other.values
        return Ragged(values, self.lengths + other.lengths)

    def pad_rows(self, rows: np.ndarray, limit: int) -> np.ndarray:
        """Return the first `limit` values of each of `rows`, padded with zeros to the longest."""
        lengths = np.minimum(self.lengths.take(rows), limit)
        width, values = int(lengths.max(initial=1)), self._extended_values
        # Copying whole windows and whole mask rows is faster than indexing each cell.
        shape = (len(values) - width + 1, width)
        padded = np.ndarray(shape, values.dtype, values, strides=values.strides * 2)[self.starts.take(rows)]
        padded *= _get_prefix_masks(width).take(lengths, axis=0)
        return padded

    @cached_property
    def _extended_values(self) -> np.ndarray:
        return np.concatenate([self.values, np.zeros(self.lengths.max(initial=1), self.values.dtype)])

    def sum_rows(self, values: np.ndarray) -> np.ndarray:
        """Return each row's sum of `values`, which have the layout of `self.values`."""
        totals = np.zeros((len(self), *values.shape[1:]), np.result_type(values, np.int32))
        is_nonempty = self.lengths > 0
        totals[is_nonempty] = np.add.reduceat(values, self.starts[is_nonempty], dtype=totals.dtype)
        return totals
