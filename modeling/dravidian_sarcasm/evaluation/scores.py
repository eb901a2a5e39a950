"""Metrics of binary predictions, equal to scikit-learn's. Confusion counts are ordered tn, fp, fn, tp."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dravidian_sarcasm.evaluation.records import ClassMetrics, SummaryMetrics
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, UNLABELED


def compute_labeled_mask(gold: ArrayLike, predicted: ArrayLike) -> NDArray[np.bool_]:
    """Validate the label ids, and return the mask of rows that have a gold label."""
    gold, predicted = np.asarray(gold), np.asarray(predicted)
    if gold.ndim != 1 or gold.shape != predicted.shape:
        raise InputError(
            f"{gold.size} gold labels but {predicted.size} predictions: give one of each per row"
        )
    is_labeled = gold != UNLABELED
    if not is_labeled.any():
        raise InputError("no row has a gold label, so there is nothing to score: use a labelled split")
    for name, labels in (("gold", gold[is_labeled]), ("predicted", predicted[is_labeled])):
        if unknown := labels[(labels != 0) & (labels != 1)][:1].tolist():
            raise InputError(f"unknown {name} label {unknown[0]!r}: use 0 for {LABELS[0]}, 1 for {LABELS[1]}")
    return is_labeled


def compute_confusion_counts(gold: ArrayLike, predicted: ArrayLike) -> NDArray[np.int64]:
    is_labeled = compute_labeled_mask(gold, predicted)
    cell_indices = 2 * np.asarray(gold)[is_labeled] + np.asarray(predicted)[is_labeled]
    return np.bincount(cell_indices.astype(np.int64), minlength=4)


def compute_macro_f1_from_counts(
    tn: ArrayLike, fp: ArrayLike, fn: ArrayLike, tp: ArrayLike
) -> NDArray[np.float64]:
    """Broadcast over the counts. As in scikit-learn, a class with no gold or predicted row is excluded."""
    error_count = np.add(fp, fn)
    f1_sum, class_count = np.zeros(()), np.zeros(())
    for numerator in (2 * np.asarray(tn), 2 * np.asarray(tp)):
        f1_sum = f1_sum + numerator / np.maximum(numerator + error_count, np.finfo(float).tiny)
        class_count = class_count + (numerator + error_count > 0)
    return f1_sum / np.maximum(class_count, 1)


def compute_macro_f1(gold: ArrayLike, predicted: ArrayLike) -> float:
    return float(compute_macro_f1_from_counts(*compute_confusion_counts(gold, predicted)))


def compute_summary_metrics(counts: NDArray[np.int64]) -> SummaryMetrics:
    accuracy = (counts[0] + counts[3]) / counts.sum()
    return {"macro_f1": float(compute_macro_f1_from_counts(*counts)), "accuracy": float(accuracy)}


def compute_classification_report(counts: NDArray[np.int64]) -> dict[str, ClassMetrics]:
    matrix = counts.reshape(2, 2)
    true_positives, supports, predicted_counts = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)

    def average_classes(weights: ArrayLike, support: np.integer) -> ClassMetrics:
        def average_ratio(numerators: NDArray, denominators: NDArray) -> float:
            return float(np.average(numerators / np.maximum(denominators, 1), weights=np.asarray(weights)))

        return {
            "precision": average_ratio(true_positives, predicted_counts),
            "recall": average_ratio(true_positives, supports),
            "f1": average_ratio(2 * true_positives, supports + predicted_counts),
            "support": int(support),
        }

    return {
        LABELS[0]: average_classes([1, 0], supports[0]),
        LABELS[1]: average_classes([0, 1], supports[1]),
        "macro avg": average_classes(supports + predicted_counts > 0, supports.sum()),
        "weighted avg": average_classes(supports, supports.sum()),
    }
