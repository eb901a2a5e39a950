"""Finds comments that occur more than once, as in overlapping exports."""

from collections.abc import Iterable, Sequence

import numpy as np


class _HashSet:
    """64-bit hashes in sorted runs of geometrically decreasing size: 8 bytes for each element."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def add_values(self, values: Iterable[object]) -> np.ndarray:
        """Add `values`, and return the mask of those that were present already or occur earlier in them."""
        hashes = np.fromiter(map(hash, values), np.int64)
        new_hashes, first_indices = np.unique(hashes, return_index=True)
        for run in self._runs:
            is_new = run.take(np.searchsorted(run, new_hashes), mode="clip") != new_hashes
            new_hashes, first_indices = new_hashes[is_new], first_indices[is_new]
        if len(new_hashes):
            while self._runs and len(self._runs[-1]) < 2 * len(new_hashes):
                new_hashes = np.sort(np.concatenate([self._runs.pop(), new_hashes]))
            self._runs.append(new_hashes)
        is_repeated = np.ones(len(hashes), bool)
        is_repeated[first_indices] = False
        return is_repeated


class RepeatFinder:
    """A row is a repeat if an earlier row has the same id and text. Ids alone may restart in each file.

    Attributes:
        repeated_id_count: The number of distinct ids that have a repeat.
        reused_id_row_count: The number of rows that have an earlier row's id, but another text.
    """

    def __init__(self) -> None:
        self._ids, self._comments, self._repeated_ids = _HashSet(), _HashSet(), _HashSet()
        self.repeated_id_count = self.reused_id_row_count = 0

    def find_repeats(self, ids: Sequence[str], texts: Sequence[str]) -> np.ndarray:
        """Return the mask of repeats among the next rows. A row with an empty id is never a repeat."""
        has_id = np.fromiter(map(bool, ids), bool, len(ids))
        keys = zip(ids, map(str.strip, texts), strict=True)
        is_repeat = self._comments.add_values(keys) & has_id
        self.reused_id_row_count += int((self._ids.add_values(ids) & has_id & ~is_repeat).sum())
        is_known = self._repeated_ids.add_values(ids[index] for index in np.flatnonzero(is_repeat).tolist())
        self.repeated_id_count += int((~is_known).sum())
        return is_repeat
