"""Outcome counts for each value of a column, and their ranking."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dravidian_sarcasm.labeling.counts import OutcomeCounts, RowOutcome, compute_wilson_interval

# A lower bound alone is not enough: that of 3 in 3 is 44%, above the share of most large groups.
MIN_RANKED_COMMENTS = 20
_CONVERSION_BATCH_SIZE = 10_000


class Group(NamedTuple):
    name: str
    counts: OutcomeCounts


class GroupCounter:
    """Counts in arrays, since a column of authors can have as many values as rows."""

    def __init__(self) -> None:
        self._names: list[pa.Array] = []
        self._counts: list[np.ndarray] = []  # each of shape [name, outcome]
        self._pending_count = 0  # of the names that follow the first array

    def add_rows(self, names: pa.Array, outcomes: np.ndarray) -> None:
        """Count rows, given each one's group name and `RowOutcome`. `names` has no nulls."""
        if not len(names):
            return
        self._names.append(names.cast(pa.large_string()))
        self._counts.append(np.eye(len(RowOutcome), dtype=np.int32)[outcomes])
        self._pending_count += len(names)
        # Merging only when the size has doubled keeps the total time linear.
        if self._pending_count >= len(self._names[0]):
            self._merge()

    def _merge(self) -> None:
        if not self._pending_count:
            return
        encoded = pa.concat_arrays(self._names).dictionary_encode()
        merged = np.zeros((len(encoded.dictionary), len(RowOutcome)), np.int32)
        indices = encoded.indices.to_numpy()
        for outcome in RowOutcome:
            weights = np.concatenate([counts[:, outcome] for counts in self._counts])
            merged[:, outcome] = np.bincount(indices, weights, len(merged))
        self._names, self._counts, self._pending_count = [encoded.dictionary], [merged], 0

    def __len__(self) -> int:
        self._merge()
        return sum(map(len, self._names))

    def iterate_ranked(self) -> Iterator[Group]:
        """Yield the groups by the lower bound of their sarcastic share, then the small groups by size."""
        if not len(self):
            return
        [names], [counts] = self._names, self._counts
        sarcastic_counts = counts[:, RowOutcome.SARCASTIC]
        labeled_counts = sarcastic_counts + counts[:, RowOutcome.NON_SARCASTIC]
        lower_bounds, _ = compute_wilson_interval(sarcastic_counts, labeled_counts)
        order = np.lexsort((-labeled_counts, -lower_bounds, -np.minimum(labeled_counts, MIN_RANKED_COMMENTS)))
        for start in range(0, len(order), _CONVERSION_BATCH_SIZE):
            indices = order[start : start + _CONVERSION_BATCH_SIZE]
            batch_counts = map(OutcomeCounts.from_array, counts[indices])
            yield from map(Group, names.take(indices).to_pylist(), batch_counts, strict=True)
