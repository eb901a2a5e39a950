"""Dataset statistics: class balance, scripts, duplicates and overlap. The result contains no comment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import batched, combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dravidian_sarcasm.bilstm.text import compute_keys_of_normalized, normalize_texts
from dravidian_sarcasm.evaluation.files import get_display_names
from dravidian_sarcasm.evaluation.records import AuditReport, DuplicateCounts, SplitAudit, SplitOverlap
from dravidian_sarcasm.evaluation.slices import count_words, slice_by_script
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.reading import Comments, read_comments
from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, UNLABELED

NORMALIZATION_BATCH_SIZE = 512  # normalization allocates tens of bytes for each character
MAX_FILES = 50  # every pair of files is compared


class _SplitIndex(NamedTuple):
    name: str
    texts: list[str]
    labels: NDArray[np.int64]
    keys: list[str]  # deduplication keys; "" for a row without text
    word_counts: Counter[str]
    labels_by_key: dict[str, list[int]]
    distinct_texts: set[str]


def audit_task(language: str, data_dir: DataDirectory = None) -> AuditReport:
    """Audit the shared task's splits.

    Args:
        language: `tamil` or `malayalam`.
        data_dir: The data directory. The default is $DRAVIDIAN_SARCASM_DATA, or else a download.

    Returns:
        The statistics of each split, the duplicates across all splits, and the overlap of each pair.

    Raises:
        InputError: The language is unknown, or a file is missing or cannot be downloaded.
    """
    return audit_splits(read_task(language, data_dir))


def audit_files(
    *paths: str | Path, options: ReadOptions | None = None, **option_overrides: Any
) -> AuditReport:
    """Audit files as the splits of one dataset.

    Args:
        *paths: From 1 to 50 files, the training file first.
        options: How to read the files.
        **option_overrides: Fields of `ReadOptions`, which replace those of `options`.

    Returns:
        As for `audit_task`.

    Raises:
        InputError: A file is unreadable, ambiguous or repeated, or there are too many.
    """
    if not 0 < len(paths) <= MAX_FILES:
        raise InputError(f"cannot audit {len(paths)} files; give 1 to {MAX_FILES}, one for each split")
    paths_by_name = dict(zip(get_display_names(paths), paths, strict=True))
    if len(paths_by_name) < len(paths):
        raise InputError("a file is given twice; give each split once")
    return audit_splits(
        {name: read_comments(path, options, **option_overrides) for name, path in paths_by_name.items()}
    )


def audit_splits(splits: Mapping[str, Comments]) -> AuditReport:
    """Audit splits in memory. A word is unseen if the first split lacks it."""
    indexes = [_index_split(name, comments) for name, comments in splits.items()]
    labels_by_key: dict[str, list[int]] = defaultdict(list)
    for split in indexes:
        for key, labels in split.labels_by_key.items():
            labels_by_key[key] += labels
    return {
        "splits": {split.name: _audit_split(split, indexes[0]) for split in indexes},
        "duplicates": _count_duplicates(labels_by_key.values()),
        "overlap": [_count_overlap(later, earlier) for earlier, later in combinations(indexes, 2)],
    }


def _index_split(name: str, comments: Comments) -> _SplitIndex:
    texts = comments.texts or []
    labels = np.full(len(texts), UNLABELED) if comments.labels is None else comments.labels
    keys: list[str] = []
    word_counts: Counter[str] = Counter()
    for batch in batched(texts, NORMALIZATION_BATCH_SIZE, strict=False):
        normalized = normalize_texts(batch)
        keys += compute_keys_of_normalized(normalized)
        word_counts.update(" ".join(normalized).split())
    labels_by_key = defaultdict(list)
    for key, label in zip(keys, labels.tolist(), strict=True):
        if key:
            labels_by_key[key].append(label)
    return _SplitIndex(name, texts, labels, keys, word_counts, dict(labels_by_key), set(texts))


def _audit_split(split: _SplitIndex, first_split: _SplitIndex) -> SplitAudit:
    lengths = count_words(split.texts)
    median, percentile_99, longest = map(int, np.percentile(lengths, [50, 99, 100], method="inverted_cdf"))
    unseen_fraction = None
    if split is not first_split and split.word_counts:
        unseen = (count for word, count in split.word_counts.items() if word not in first_split.word_counts)
        unseen_fraction = sum(unseen) / split.word_counts.total()
    label_names = {**dict(enumerate(LABELS)), UNLABELED: "unlabelled"}
    return {
        "rows": len(split.texts),
        "without_text": split.keys.count(""),
        "labels": {name: int((split.labels == label).sum()) for label, name in label_names.items()},
        "sarcastic_share": _compute_sarcastic_fraction(split.labels),
        "scripts": {
            name: {
                "share": float(mask.mean()),
                "sarcastic_share": _compute_sarcastic_fraction(split.labels[mask]),
            }
            for name, mask in slice_by_script(split.texts).items()
        },
        "length": {"median": median, "percentile_99": percentile_99, "longest": longest},
        "distinct_words": len(split.word_counts),
        "unseen_words": unseen_fraction,
        "duplicates": _count_duplicates(split.labels_by_key.values()),
    }


def _compute_sarcastic_fraction(labels: NDArray) -> float | None:
    labels = labels[labels != UNLABELED]
    return float(labels.mean()) if len(labels) else None


def _count_duplicates(label_groups: Collection[list[int]]) -> DuplicateCounts:
    repeated = [labels for labels in label_groups if len(labels) > 1]
    return {
        "repeated": len(repeated),
        "surplus_rows": sum(len(labels) - 1 for labels in repeated),
        "conflicting": sum(0 in labels and 1 in labels for labels in repeated),
    }


def _count_overlap(split: _SplitIndex, earlier: _SplitIndex) -> SplitOverlap:
    shared_keys = split.labels_by_key.keys() & earlier.labels_by_key
    earlier_labels = {key: set(earlier.labels_by_key[key]) for key in shared_keys}
    indices = [index for index, key in enumerate(split.keys) if key in shared_keys]
    conflicting = sum(1 - int(split.labels[index]) in earlier_labels[split.keys[index]] for index in indices)
    both_have_labels = (split.labels != UNLABELED).any() and (earlier.labels != UNLABELED).any()
    return {
        "split": split.name,
        "found_in": earlier.name,
        "verbatim": sum(split.texts[index] in earlier.distinct_texts for index in indices),
        "matching": len(indices),
        "conflicting": conflicting if both_have_labels else None,
    }
