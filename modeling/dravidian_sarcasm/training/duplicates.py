"""Groups duplicate and near-duplicate comments, so that no split separates them."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.bilstm.text import URL_WORD, compute_deduplication_keys
from dravidian_sarcasm.training.sparse import build_count_matrix
from dravidian_sarcasm.training.words import CHUNK_SIZE, split_corpus

MIN_SHARED_WORDS = 4


def _number_values(values: Sequence[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


def compute_exact_groups(texts: Sequence[str]) -> np.ndarray:
    """Number the comments, ignoring case, spacing, punctuation and emoji."""
    chunks = batched(texts, CHUNK_SIZE, strict=False)
    return _number_values([key for chunk in chunks for key in compute_deduplication_keys(chunk)])


def _compute_signatures(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Hash each comment's set of words, whole and without each one. Return the rows and the hashes."""
    words = split_corpus(texts, CURRENT_EXTRACTOR)
    columns = np.flatnonzero([word[0].isalnum() and word != URL_WORD for word in words.to_strings()])
    matrix = build_count_matrix(words.comments, len(words.hashes))[:, columns]
    # The word hashes are linear in the characters, so sums of them would collide without this mixing.
    hashes = (words.hashes ^ (words.hashes >> 29))[columns][matrix.indices] * np.uint64(0xBF58476D1CE4E5B9)
    word_counts = np.diff(matrix.indptr)
    totals = np.diff(np.append(np.uint64(0), hashes.cumsum())[matrix.indptr])
    word_rows = Ragged(matrix.indices, word_counts).get_row_indices()
    is_long, has_spare_word = word_counts >= MIN_SHARED_WORDS, word_counts[word_rows] > MIN_SHARED_WORDS
    return (
        np.append(np.flatnonzero(is_long), word_rows[has_spare_word]),
        np.append(totals[is_long], (totals[word_rows] - hashes)[has_spare_word]),
    )


def compute_duplicate_groups(texts: Sequence[str], group_ids: np.ndarray | None = None) -> np.ndarray:
    """Return a group number for each comment.

    Comments are linked if they are exact duplicates; if they share MIN_SHARED_WORDS words and differ only by
    word order and one added, removed or replaced word; or if they have the same non-empty `group_ids` entry.
    """
    signature_rows, signatures = _compute_signatures(texts)
    links = [
        (np.arange(len(texts)), compute_exact_groups(texts)),
        (signature_rows, np.unique(signatures, return_inverse=True)[1]),
    ]
    if group_ids is not None:
        rows = np.flatnonzero(group_ids != "")
        links.append((rows, _number_values(group_ids[rows].tolist())))
    sources, targets = [], []
    for rows, keys in links:
        representatives = np.empty(keys.max(initial=0) + 1, np.intp)
        representatives[keys] = rows
        sources.append(rows)
        targets.append(representatives[keys])
    edges = np.concatenate(sources), np.concatenate(targets)
    graph = sparse.coo_array((np.ones(len(edges[0]), bool), edges), (len(texts), len(texts)))
    return connected_components(graph, directed=False)[1]


def find_duplicates(texts: Sequence[str], other_texts: Sequence[str]) -> np.ndarray:
    """Mark the `texts` that are duplicates or near-duplicates of any of `other_texts`."""
    groups = compute_duplicate_groups([*texts, *other_texts])
    return np.isin(groups[: len(texts)], groups[len(texts) :])
