"""Bootstrap confidence intervals and paired randomization tests.

Macro-F1 depends only on the cell counts of the confusion matrix. Sampling those counts has exactly the
distribution of resampling rows, at a cost that is independent of the row count.
"""

import numpy as np
from numpy.typing import NDArray

from dravidian_sarcasm.evaluation.scores import compute_macro_f1_from_counts
from dravidian_sarcasm_data.errors import PARAMETER, InputError

RESAMPLES = 10_000
MIN_RESAMPLES, MAX_RESAMPLES = 100, 1_000_000


def compute_macro_f1_interval(counts: NDArray, resamples: int, seed: int) -> list[float]:
    samples = _sample_counts(counts, resamples, seed)
    return _compute_percentile_interval(compute_macro_f1_from_counts(*samples.T))


def compute_paired_counts(gold: NDArray, first: NDArray, second: NDArray) -> NDArray:
    """Return row counts indexed by [gold label, first system's label, second system's label]."""
    return np.bincount(4 * gold + 2 * first + second, minlength=8).reshape(2, 2, 2)


def compute_difference_interval(paired_counts: NDArray, resamples: int, seed: int) -> list[float]:
    samples = _sample_counts(paired_counts.ravel(), resamples, seed)
    return _compute_percentile_interval(_compute_macro_f1_difference(samples))


def compute_randomization_p_value(paired_counts: NDArray, resamples: int, seed: int) -> float:
    """Return the two-sided p-value under random row-wise swaps of the two systems' predictions."""
    disagreements = paired_counts[:, 0, 1] + paired_counts[:, 1, 0]
    generator = _create_generator(resamples, seed)
    swapped = np.tile(paired_counts, (resamples, 1, 1, 1))
    swapped[:, :, 0, 1] = generator.binomial(disagreements, 0.5, (resamples, 2))
    swapped[:, :, 1, 0] = disagreements - swapped[:, :, 0, 1]
    observed = np.abs(_compute_macro_f1_difference(paired_counts))
    is_as_extreme = np.abs(_compute_macro_f1_difference(swapped)) >= observed - 1e-12
    return float((is_as_extreme.sum() + 1) / (resamples + 1))


def apply_holm_correction(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def _compute_macro_f1_difference(paired_counts: NDArray) -> NDArray:
    counts = paired_counts.reshape(-1, 2, 2, 2)
    first, second = (compute_macro_f1_from_counts(*counts.sum(axis=axis).reshape(-1, 4).T) for axis in (3, 2))
    return second - first


def _sample_counts(counts: NDArray, resamples: int, seed: int) -> NDArray:
    return _create_generator(resamples, seed).multinomial(counts.sum(), counts / counts.sum(), resamples)


def _create_generator(resamples: int, seed: int) -> np.random.Generator:
    if not MIN_RESAMPLES <= resamples <= MAX_RESAMPLES:
        message = f"{PARAMETER} must be from {MIN_RESAMPLES} to {MAX_RESAMPLES:,}, got {resamples:,}"
        raise InputError(message, parameter="resamples")
    if seed < 0:
        raise InputError(f"{PARAMETER} must be 0 or more, got {seed}", parameter="seed")
    return np.random.default_rng(seed)


def _compute_percentile_interval(values: NDArray) -> list[float]:
    return np.percentile(values, [2.5, 97.5]).tolist()
