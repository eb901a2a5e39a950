"""Macro-F1 as an `evaluate` metric. Unlike `evaluate.load("f1")`, it needs no network."""

from typing import Any

import datasets
import evaluate

from dravidian_sarcasm.evaluation.records import SummaryMetrics
from dravidian_sarcasm.evaluation.scores import compute_confusion_counts, compute_summary_metrics


class MacroF1(evaluate.Metric):
    """`compute(predictions=, references=)` returns `macro_f1` and `accuracy`. References of -1 are excluded.

    Args:
        **options: The arguments of `evaluate.Metric`.
    """

    def __init__(self, **options: Any) -> None:
        # In memory, concurrent runs need no lock file in the cache. Distributed runs require the files.
        super().__init__(**{"keep_in_memory": options.get("num_process", 1) == 1, **options})

    def _info(self) -> evaluate.MetricInfo:
        label = datasets.Value("int64")
        return evaluate.MetricInfo(
            description="Macro-F1 and accuracy of binary labels.",
            citation="",
            inputs_description="predictions, references: 0 or 1. Rows whose reference is -1 are ignored.",
            features=datasets.Features({"predictions": label, "references": label}),
        )

    def _compute(self, predictions: list[int], references: list[int]) -> SummaryMetrics:
        return compute_summary_metrics(compute_confusion_counts(references, predictions))
