"""Tunes the threshold, the log-odds above which a comment is labelled sarcastic, and fits the calibration."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from dravidian_sarcasm.evaluation.scores import compute_macro_f1_from_counts
from dravidian_sarcasm.inference.calibration import Calibration

MIN_ROWS_PER_LABEL = 10  # with fewer, the fit would be noise


def _fit_logistic(logits: np.ndarray, labels: np.ndarray) -> LogisticRegression | None:
    if np.bincount(labels, minlength=2).min() < MIN_ROWS_PER_LABEL:
        return None
    return LogisticRegression(alpha=0.01).fit(logits[:, None], labels)


def tune_threshold(logits: np.ndarray, labels: np.ndarray) -> float:
    """Return the threshold with the best macro-F1, after smoothing `labels` with a logistic fit.

    The maximum of the unsmoothed curve varies more between samples.
    """
    if (model := _fit_logistic(logits, labels)) is None:
        return 0.0
    sorted_logits = np.sort(logits)
    probabilities = model.predict_proba(sorted_logits[:, None])[:, 1]
    false_negatives, true_negatives = probabilities.cumsum()[:-1], (1 - probabilities).cumsum()[:-1]
    false_positives = (1 - probabilities).sum() - true_negatives
    true_positives = probabilities.sum() - false_negatives
    scores = compute_macro_f1_from_counts(true_negatives, false_positives, false_negatives, true_positives)
    best_index = int(scores.argmax())
    return float(sorted_logits[best_index : best_index + 2].mean())


def fit_calibration(logits: np.ndarray, labels: np.ndarray) -> Calibration | None:
    """Fit Platt scaling to held-out `logits`, or return None if there are too few rows."""
    if (model := _fit_logistic(logits, labels)) is None:
        return None
    return Calibration(float(model.coef_[0, 0]), float(model.intercept_[0]))
