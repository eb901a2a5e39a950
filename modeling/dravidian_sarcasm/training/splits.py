"""Seeded, stratified folds that keep each group of duplicates together."""

import numpy as np

from dravidian_sarcasm.training.duplicates import compute_duplicate_groups, compute_exact_groups
from dravidian_sarcasm_data.corpora.types import Examples
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS

HOLDOUT_FOLD_COUNT = 10
MIN_GROUPS_PER_LABEL = 3  # one each to fit, to tune on and to report on


def _compute_group_labels(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (2 * np.bincount(groups, labels) >= np.bincount(groups)).astype(int)


def _compute_split_groups(examples: Examples) -> np.ndarray:
    groups = compute_duplicate_groups(examples.texts, examples.group_ids)
    # Comments made from a few templates are all near-duplicates. Only exact ones can then be kept together.
    label_counts = np.bincount(_compute_group_labels(groups, examples.labels), minlength=2)
    return groups if label_counts.min() >= MIN_GROUPS_PER_LABEL else compute_exact_groups(examples.texts)


def require_enough_examples(examples: Examples, description: str) -> None:
    group_labels = _compute_group_labels(compute_exact_groups(examples.texts), examples.labels)
    for name, count in zip(LABELS, np.bincount(group_labels, minlength=2), strict=True):
        if count < MIN_GROUPS_PER_LABEL:
            raise InputError(
                f"{description} has {count} distinct {name} comments; "
                f"training needs at least {MIN_GROUPS_PER_LABEL} of each label"
            )


def assign_folds(examples: Examples, fold_count: int, seed: int) -> np.ndarray:
    """Return each row's fold. Each label's groups are assigned round-robin, so fold 0 has both labels."""
    groups = _compute_split_groups(examples)
    group_labels = _compute_group_labels(groups, examples.labels)
    generator = np.random.default_rng(seed)
    group_folds = np.empty(len(group_labels), int)
    for label in (0, 1):
        shuffled = generator.permutation(np.flatnonzero(group_labels == label))
        group_folds[shuffled] = np.arange(len(shuffled)) % fold_count
    return group_folds[groups]


def split_holdout(
    examples: Examples, seed: int, fold_count: int = HOLDOUT_FOLD_COUNT
) -> tuple[Examples, Examples]:
    """Return the remaining rows, and one held-out fold of `fold_count`."""
    is_held_out = assign_folds(examples, fold_count, seed) == 0
    return examples.select(~is_held_out), examples.select(is_held_out)
