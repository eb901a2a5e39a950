"""Words as spans of one array of code points."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .characters import to_code_points

HASH_BASE = 0x9E3779B97F4A7C15


def _compute_powers(count: int, base: int = HASH_BASE) -> np.ndarray:
    return np.full(count, base, np.uint64).cumprod()


_get_powers = lru_cache(maxsize=64)(_compute_powers)


def hash_padded_words(codes: np.ndarray) -> np.ndarray:
    """`Spans.compute_hashes` for [position, word] code points, with a space at both ends of each word."""
    return _get_powers(len(codes)) @ (codes * (codes != ord(" ")))


class Spans(NamedTuple):
    codes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def from_words(cls, words: list[str]) -> Spans:
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        ends = lengths.cumsum()
        return cls(to_code_points("".join(words)), ends - lengths, ends)

    def take(self, indices: np.ndarray) -> Spans:
        return Spans(self.codes, self.starts.take(indices), self.ends.take(indices))

    def join_with_spaces(self) -> np.ndarray:
        """Return the words' code points, with one space before and after each."""
        sizes = self.ends - self.starts + 1
        spaces = sizes.cumsum()
        sources = np.repeat(self.ends - spaces, sizes)
        spaced = np.empty(len(sources) + 1, np.uint32)
        spaced[1:] = self.codes.take(sources + np.arange(1, len(spaced)), mode="clip")
        spaced[0] = spaced[spaces] = ord(" ")
        return spaced

    def compute_hashes(self, base: int = HASH_BASE) -> np.ndarray:
        """Return each word's polynomial hash modulo 2**64, computed from cumulative sums. `base` is odd."""
        size = len(self.codes)
        powers = _compute_powers(size + 1, base)
        totals = np.zeros(size + 1, np.uint64)
        np.cumsum(powers[:-1] * self.codes, out=totals[1:])
        # Dividing by the power at a word's start makes its hash independent of its position.
        inverses = powers.take(size - self.starts) * np.uint64(pow(base, -size, 1 << 64))
        return (totals.take(self.ends) - totals.take(self.starts)) * inverses
