"""A word's character n-grams: of its phonetic form, which all scripts share, and of its exact spelling."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .ragged import Ragged

PHONETIC_ORDERS, PHONETIC_BITS = (2, 3, 4, 5), 22
SPELLING_ORDERS, SPELLING_BITS = (3, 4), 21
SLOTS = (1 << PHONETIC_BITS) + (1 << SPELLING_BITS)
# Arrays, because NumPy converts a scalar operand again in each call.
FIRST_MULTIPLIER, MULTIPLIER, MIXING_SHIFT = (
    np.array(value, np.uint32) for value in (0x9E3779B1, 0x85EBCA6B, 15)
)


def _extend_hashes(hashes: np.ndarray, next_codes: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    extended = hashes >> MIXING_SHIFT
    extended ^= hashes
    extended ^= next_codes
    extended *= multipliers
    return extended


def hash_ngrams(codes: np.ndarray, orders: Sequence[int], bits: int, first_slot: int = 0) -> Ragged:
    """Hash the n-grams of space-delimited words. The spaces count as letters at a word's two ends.

    Each word gets a row of slots. An n-gram that would run into the next word has slot 0.
    """
    is_space = codes == ord(" ")
    size = len(codes) - 1
    padded = np.append(codes, np.zeros(max(orders), np.uint32))
    is_letter = np.append(~is_space, np.zeros(max(orders), bool))
    slots = np.empty((size, len(orders)), np.uint32)
    hashes, is_valid = padded[:size] * FIRST_MULTIPLIER, np.ones(size, bool)
    for order in range(2, max(orders) + 1):
        hashes = _extend_hashes(hashes, padded[order - 1 : size + order - 1], MULTIPLIER)
        if order in orders:
            slots[:, orders.index(order)] = ((hashes >> (32 - bits)) + first_slot) * is_valid
        is_valid &= is_letter[order - 1 : size + order - 1]
    boundaries = np.flatnonzero(is_space)
    return Ragged(slots.ravel(), (boundaries[1:] - boundaries[:-1]) * len(orders))


def hash_word_ngrams(phonetic_code_points: np.ndarray, word_code_points: np.ndarray) -> Ragged:
    """Spelling n-grams have separate slots, so a model without rows for them is unaffected."""
    phonetic = hash_ngrams(phonetic_code_points, PHONETIC_ORDERS, PHONETIC_BITS)
    spelling = hash_ngrams(word_code_points, SPELLING_ORDERS, SPELLING_BITS, first_slot=1 << PHONETIC_BITS)
    return phonetic.concatenate_rows(spelling)


def hash_padded_ngrams(codes: np.ndarray) -> np.ndarray:
    """Return the slots of `hash_word_ngrams` as [n-gram, word], sorted by order, with 0 for padding.

    `codes` is [position, form]: every word's phonetic form, then every word's spelling. Each form has a
    space at both ends, and is padded with zeros.
    """
    word_count = codes.shape[1] // 2
    multipliers = np.sign(codes) * MULTIPLIER  # zeroes the hash of an n-gram that ends in padding
    hashes, phonetic, spelling = codes * FIRST_MULTIPLIER, [], []
    for order in PHONETIC_ORDERS:
        hashes = _extend_hashes(hashes[:-1], codes[order - 1 :], multipliers[order - 1 :])
        phonetic.append(hashes[:, :word_count])
        if order in SPELLING_ORDERS:
            spelling.append(hashes[:, word_count:])
    slots = np.concatenate(spelling + phonetic)
    spelling_slots = slots[: sum(map(len, spelling))]
    offsets = np.sign(spelling_slots) << PHONETIC_BITS
    slots >>= 32 - PHONETIC_BITS
    spelling_slots >>= PHONETIC_BITS - SPELLING_BITS
    spelling_slots += offsets
    return slots.astype(np.intp)


@lru_cache(maxsize=64)
def get_position_order(width: int) -> np.ndarray:
    """Return the permutation of `hash_padded_ngrams`' rows that gives the sequence of `hash_word_ngrams`."""
    keys = [
        np.arange(width - order + 1) + offset
        for orders, offset in ((SPELLING_ORDERS, width), (PHONETIC_ORDERS, 0))
        for order in orders
    ]
    return np.concatenate(keys).argsort(kind="stable")
