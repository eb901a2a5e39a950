"""Maps words and character n-grams to rows of the embedding matrix."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from .ngrams import SLOTS
from .ragged import Ragged
from .spans import Spans

PAD, UNKNOWN = "[PAD]", "[UNK]"
UNKNOWN_ID = 1  # after PAD, which is 0
MAX_WORDS = 100  # of one comment; the rest is not read
MAX_NGRAMS = 96  # of one word: all of them for 16 letters, and all of its phonetic form's for 25
NGRAM_FILE = "ngrams.safetensors"
PAGE_BITS = 4  # 16 rows fill one cache line


def scale_word_sums(sums: Any, counts: Any) -> Any:
    """A word's vector is the sum of its rows, over the square root of their count. For NumPy and torch."""
    return sums * counts.clip(min=1)[:, None] ** -0.5


class WordVocabulary:
    """A WordLevel vocabulary, looked up by the words' hashes."""

    def __init__(self, ids: dict[str, int]) -> None:
        self._hashes, order = np.unique(Spans.from_words(list(ids)).compute_hashes(), return_index=True)
        self._ids = np.fromiter(ids.values(), np.int32)[order]

    def look_up(self, hashes: np.ndarray) -> np.ndarray:
        indices = self._hashes.searchsorted(hashes)
        is_known = self._hashes.take(indices, mode="clip") == hashes
        return np.where(is_known, self._ids.take(indices, mode="clip"), UNKNOWN_ID)


class NgramVocabulary:
    """The n-gram slots seen in training. Their rows follow those of the words, in order."""

    def __init__(self, slots: np.ndarray, first_row: int) -> None:
        self.slots = slots.astype(np.int32)
        # A two-level table, which is a third of the size of a flat one. Unused pages all map to page 0.
        is_used = np.zeros(SLOTS >> PAGE_BITS, bool)
        is_used[self.slots >> PAGE_BITS] = True
        pages = is_used.cumsum() * is_used
        self._page_offsets = (pages - np.arange(len(pages))) << PAGE_BITS
        self._paged_rows = np.zeros((pages.max() + 1) << PAGE_BITS, np.int32)
        self._paged_rows[self._locate_slots(self.slots)] = np.arange(first_row, first_row + len(slots))

    @staticmethod
    def read_slots(path: str | PathLike[str]) -> np.ndarray:
        return load_file(path)["slots"]

    def save(self, path: str | PathLike[str]) -> None:
        # save_file would ignore the umask.
        Path(path).write_bytes(save({"slots": self.slots}))

    def look_up_slots(self, slots: np.ndarray) -> np.ndarray:
        """Return each slot's row, or 0 for an unknown slot."""
        return self._paged_rows.take(self._locate_slots(slots), mode="wrap")

    def _locate_slots(self, slots: np.ndarray) -> np.ndarray:
        slots = slots.astype(np.intp, copy=False)
        indices = self._page_offsets.take(slots >> PAGE_BITS, mode="wrap")  # none wraps, but it is faster
        indices += slots
        return indices

    def look_up(self, ngrams: Ragged) -> Ragged:
        """Return the rows of each word's known n-grams."""
        rows = self.look_up_slots(ngrams.values)
        is_known = rows != 0
        return Ragged(rows.compress(is_known), ngrams.sum_rows(is_known))
