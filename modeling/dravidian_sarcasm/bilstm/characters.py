"""Per-character rules, applied to a string or to an array of code points."""

import sys
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

# Up to this length, string methods are faster than array operations, which have a higher fixed cost.
SHORT_TEXT_LENGTH = 2000
MAX_CACHED_CHARACTERS = 20_000
PAIR_MULTIPLIER = 1021  # hashes two adjacent characters to 16 bits, which are faster to scan


def to_code_points(text: str) -> np.ndarray:
    # Unlike str.encode, this has no slow path for surrogates.
    return np.array([text]).view(np.uint32)[: len(text)]


def to_text(codes: np.ndarray) -> str:
    return str(codes.data, "utf-32-le")


def remove_surrogates(text: str) -> str:
    """Remove lone UTF-16 surrogates. JSON allows them; UTF-8, and so `tokenizers`, cannot encode them."""
    return text.encode("utf-8", "ignore").decode()


def replace_substrings(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def replace_sequences(codes: np.ndarray, replacements: Mapping[str, str]) -> np.ndarray:
    """`replace_substrings` on code points. Each key has two or more characters, and no longer a value."""
    pair_keys = None
    for old, new in replacements.items():
        if pair_keys is None:
            low_bits = codes.astype(np.uint16)
            pair_keys = low_bits[:-1] * PAIR_MULTIPLIER
            pair_keys += low_bits[1:]
        if len(starts := _find_occurrences(codes, pair_keys, old)):
            is_kept = np.ones(len(codes), bool)
            for offset in range(len(new), len(old)):
                is_kept[starts + offset] = False
            # A mask copies long runs faster, and `compress` short ones.
            codes = codes.compress(is_kept) if len(starts) > len(codes) // 32 else codes[is_kept]
            pair_keys = None
            starts -= np.arange(len(starts)) * (len(old) - len(new))
            for offset, character in enumerate(new):
                codes[starts + offset] = ord(character)
    return codes


def _find_occurrences(codes: np.ndarray, pair_keys: np.ndarray, text: str) -> np.ndarray:
    """Return the start indices of `text`. Of two overlapping occurrences, the earlier counts."""
    key = (ord(text[0]) * PAIR_MULTIPLIER + ord(text[1])) & 0xFFFF
    starts = (pair_keys[: max(0, len(codes) - len(text) + 1)] == key).nonzero()[0]
    if not len(starts):
        return starts
    for offset, character in enumerate(text):
        starts = starts[codes.take(starts + offset) == ord(character)]
    if (starts[1:] - starts[:-1] >= len(text)).all():
        return starts
    disjoint_starts = [starts[0]]
    for start in starts.tolist():
        if start >= disjoint_starts[-1] + len(text):
            disjoint_starts.append(start)
    return np.array(disjoint_starts)


class TranslationTable(dict[int, str]):
    """A table for `str.translate` whose entries are computed on first use."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        if len(self) >= MAX_CACHED_CHARACTERS:
            self.clear()
        self[code] = result = self._rule(chr(code))
        return result


class CharacterMap:
    """`str.translate` for code points. A character becomes up to `width` characters, or none."""

    def __init__(self, rule: Callable[[str], str], width: int) -> None:
        self.translation_table = TranslationTable(lambda character: rule(character)[:width])
        self._width = width

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each code point's result, its one-character result or 0, and whether these are filled in yet."""
        size = sys.maxunicode + 1
        return np.zeros((size, self._width), np.uint32), np.zeros(size, np.uint32), np.zeros(size, bool)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        results, single_results, is_filled = self._arrays
        codes = codes.astype(np.intp)
        mapped = single_results.take(codes)
        indices = (mapped == 0).nonzero()[0]
        if not len(indices):
            return mapped
        other_codes = codes.take(indices)
        for code in set(other_codes[~is_filled.take(other_codes)].tolist()):
            result = to_code_points(self.translation_table[code])
            results[code, : len(result)] = result
            single_results[code] = result[0] if len(result) == 1 else 0
            is_filled[code] = True
        if len(indices) > len(codes) // 8:  # so many that inserting them would be slower
            cells = results.take(codes, axis=0).ravel()
            return cells.compress(cells != 0)
        rows = results.take(other_codes, axis=0)
        mapped[indices] = rows[:, 0]
        if len(extra_cells := np.flatnonzero(rows[:, 1:])):
            positions = indices.take(extra_cells // (self._width - 1)) + 1
            mapped = np.insert(mapped, positions, rows[:, 1:].take(extra_cells))
        return mapped if rows[:, 0].all() else mapped[mapped != 0]
