"""Metrics of scores, across thresholds."""

import numpy as np
from numpy.typing import NDArray

from dravidian_sarcasm.evaluation.records import ScoreBand, ThresholdMetrics
from dravidian_sarcasm.evaluation.scores import compute_confusion_counts, compute_macro_f1_from_counts

BAND_EDGES = np.arange(11) / 10


def compute_precision_recall_curve(gold: NDArray, scores: NDArray) -> tuple[NDArray, NDArray]:
    """Return the precision and recall at each distinct score, in descending order of score."""
    negative_counts, positive_counts = _count_classes_by_score(gold, scores)
    true_positives = positive_counts.cumsum()
    return true_positives / (true_positives + negative_counts.cumsum()), true_positives / true_positives[-1]


def compute_average_precision(gold: NDArray, scores: NDArray) -> float:
    precision, recall = compute_precision_recall_curve(gold, scores)
    return float(precision @ np.diff(recall, prepend=0))


def compute_auc(gold: NDArray, scores: NDArray) -> float:
    negative_counts, positive_counts = _count_classes_by_score(gold, scores)
    positives_above = positive_counts.cumsum() - positive_counts / 2  # a tie counts as half
    return float(negative_counts @ positives_above / (negative_counts.sum() * positive_counts.sum()))


def compute_score_bands(gold: NDArray, scores: NDArray) -> list[ScoreBand]:
    """Return the gold sarcastic fraction in each tenth of [0, 1], or [] if a score is outside that range."""
    if not _is_in_unit_interval(scores):
        return []
    counts, _ = np.histogram(scores, BAND_EDGES)
    positive_counts, _ = np.histogram(scores[gold == 1], BAND_EDGES)
    columns = (column.tolist() for column in (BAND_EDGES[:-1], BAND_EDGES[1:], counts, positive_counts))
    return [
        {"low": low, "high": high, "count": count, "sarcastic_share": positives / count if count else None}
        for low, high, count, positives in zip(*columns, strict=True)
    ]


def compute_threshold_metrics(gold: NDArray, scores: NDArray) -> list[ThresholdMetrics]:
    """Return the metrics at thresholds 0.1 to 0.9, or at the deciles of scores outside [0, 1].

    `gold` must contain both classes.
    """
    thresholds = BAND_EDGES[1:-1]
    if not _is_in_unit_interval(scores):
        thresholds = np.unique(np.quantile(scores, thresholds, method="inverted_cdf"))
    metrics: list[ThresholdMetrics] = []
    for threshold in thresholds.tolist():
        tn, fp, fn, tp = compute_confusion_counts(gold, scores >= threshold).tolist()
        metrics.append(
            {
                "threshold": threshold,
                "count": tp + fp,
                "precision": tp / (tp + fp) if tp + fp else None,
                "recall": tp / (tp + fn),
                "f1": 2 * tp / (2 * tp + fp + fn),
                "macro_f1": float(compute_macro_f1_from_counts(tn, fp, fn, tp)),
            }
        )
    return metrics


def _is_in_unit_interval(scores: NDArray) -> bool:
    return bool(scores.min() >= 0 and scores.max() <= 1)


def _count_classes_by_score(gold: NDArray, scores: NDArray) -> tuple[NDArray, NDArray]:
    _, ranks = np.unique(-scores, return_inverse=True)
    return np.bincount(ranks, weights=1 - gold), np.bincount(ranks, weights=gold)
