"""Logistic regression on targets from 0 to 1."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression


def fit_soft_logistic(features: Any, targets: np.ndarray) -> LogisticRegression:
    """Each row counts as sarcastic with weight `target`, and as non-sarcastic with the remaining weight."""
    weights = np.append(1 - targets, targets)
    labels, rows = np.divmod(np.flatnonzero(weights), len(targets))
    return LogisticRegression(max_iter=300).fit(features[rows], labels, weights[weights > 0])
