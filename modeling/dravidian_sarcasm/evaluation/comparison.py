"""Paired tests between systems that were evaluated on the same rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dravidian_sarcasm.evaluation.records import Comparison
from dravidian_sarcasm.evaluation.resampling import (
    RESAMPLES,
    apply_holm_correction,
    compute_difference_interval,
    compute_paired_counts,
    compute_randomization_p_value,
)
from dravidian_sarcasm.evaluation.results import Evaluation
from dravidian_sarcasm_data.errors import InputError


def compare(
    evaluations: Sequence[Evaluation], *, resamples: int = RESAMPLES, seed: int = 0
) -> list[Evaluation]:
    """Test each system's macro-F1 against that of the first.

    Args:
        evaluations: Evaluations on the same rows, the baseline first.
        resamples: The number of resamples of each test and interval, from 100 to 1,000,000.
        seed: The non-negative seed of the resampling.

    Returns:
        The evaluations, with `comparison` set on each one after the first.

    Raises:
        InputError: The gold labels differ, or `resamples` or `seed` is out of range.
    """
    baseline, *systems = evaluations
    for system in systems:
        if not np.array_equal(system.scored.gold, baseline.scored.gold):
            raise InputError(
                f"{system.name} and {baseline.name} have different gold labels: use the same rows"
            )
    paired_counts = [
        compute_paired_counts(baseline.scored.gold, baseline.scored.predicted, system.scored.predicted)
        for system in systems
    ]
    p_values = [compute_randomization_p_value(counts, resamples, seed) for counts in paired_counts]
    compared = [baseline]
    for system, counts, p_value, adjusted_p_value in zip(
        systems, paired_counts, p_values, apply_holm_correction(p_values), strict=True
    ):
        comparison: Comparison = {
            "baseline": baseline.name,
            "difference": system.macro_f1 - baseline.macro_f1,
            "difference_ci": compute_difference_interval(counts, resamples, seed),
            "p_value": p_value,
            "p_value_holm": adjusted_p_value,
        }
        compared.append(replace(system, comparison=comparison))
    return compared
