"""Compares an adapted model with its starting model, a TF-IDF baseline and chance, on held-out rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import hypergeom, norm, rankdata
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS
from dravidian_sarcasm.evaluation.comparison import compare
from dravidian_sarcasm.evaluation.results import Evaluation, evaluate_labels
from dravidian_sarcasm.evaluation.scores import compute_macro_f1_from_counts
from dravidian_sarcasm.reporting.tables import format_interval, format_number
from dravidian_sarcasm.reporting.terminal import format_table
from dravidian_sarcasm.training.adaptation import FOLD_COUNT
from dravidian_sarcasm.training.splits import assign_folds
from dravidian_sarcasm.training.threshold import tune_threshold
from dravidian_sarcasm_data.corpora.types import Examples
from dravidian_sarcasm_data.labels import apply_threshold

MIN_ROWS_PER_LABEL = 5  # with fewer, the intervals are too narrow to trust
QUANTILES = (0.025, 0.975)


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


class SystemMetrics(NamedTuple):
    auc: Estimate
    macro_f1: Estimate


@dataclass(frozen=True)
class AdaptationReport:
    rows: str  # a phrase that describes the held-out rows
    label_counts: tuple[int, int]
    initial: SystemMetrics
    adapted: SystemMetrics
    tfidf: SystemMetrics
    chance: SystemMetrics
    gain: SystemMetrics  # the adapted model's metrics minus the starting model's, paired by row


def compute_tfidf_scores(train: Examples, texts: list[str], seed: int = 0) -> np.ndarray:
    """Score `texts` by logistic regression on TF-IDF. A score of 0.5 is at its out-of-fold best threshold."""
    vectorizer = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True),
        # The default pattern would split Tamil and Malayalam words at each vowel sign.
        TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
    )
    features, labels = vectorizer.fit_transform([text[:MAX_CHARACTERS] for text in train.texts]), train.labels
    model = LogisticRegression(alpha=0.5, max_iter=500)
    folds, logits = assign_folds(train, FOLD_COUNT, seed), np.zeros(len(train))
    for fold in np.unique(folds):
        if len(set(labels[folds != fold])) == 2:
            model.fit(features[folds != fold], labels[folds != fold])
            logits[folds == fold] = model.decision_function(features[folds == fold])
    test_features = vectorizer.transform([text[:MAX_CHARACTERS] for text in texts])
    return expit(
        model.fit(features, labels).decision_function(test_features) - tune_threshold(logits, labels)
    )


def _compute_placements(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the fraction of the other label's rows that each row is correctly ranked against."""
    placements, ranks = np.empty(len(labels)), rankdata(scores)
    for label in (0, 1):
        rows = labels == label
        fractions_below = (ranks[rows] - rankdata(scores[rows])) / (~rows).sum()
        placements[rows] = fractions_below if label else 1 - fractions_below
    return placements


def _estimate_auc(labels: np.ndarray, placements: np.ndarray, minimum: float = 0) -> Estimate:
    """DeLong's interval. A difference of two systems' placements gives that of their paired difference."""
    groups = [placements[labels == label] for label in (0, 1)]
    deviation = np.sqrt(sum(group.var() / max(len(group) - 1, 1) for group in groups))
    value = float(groups[1].mean())
    return Estimate(value, *(value + deviation * norm.ppf(QUANTILES)).clip(minimum, 1).tolist())


def _estimate_chance(negative_count: int, positive_count: int) -> SystemMetrics:
    """Return the metrics of the gold labels in a random order, and of random scores."""
    row_count = negative_count + positive_count
    deviation = np.sqrt((row_count + 1) / (12 * negative_count * positive_count))
    true_positives = hypergeom(row_count, positive_count, positive_count).ppf(QUANTILES)
    errors = positive_count - true_positives
    macro_f1_bounds = compute_macro_f1_from_counts(negative_count - errors, errors, errors, true_positives)
    return SystemMetrics(
        Estimate(0.5, *(0.5 + deviation * norm.ppf(QUANTILES)).clip(0, 1).tolist()),
        Estimate(0.5, *macro_f1_bounds.tolist()),
    )


def build_adaptation_report(
    labels: np.ndarray,
    initial_scores: np.ndarray,
    adapted_scores: np.ndarray,
    tfidf_scores: np.ndarray,
    rows: str,
) -> AdaptationReport:
    """Compare three systems' scores. `labels` must contain both labels, and a NaN score counts as 0."""
    evaluations: list[Evaluation] = []
    placements, metrics = [], []
    for scores in map(np.nan_to_num, (initial_scores, adapted_scores, tfidf_scores)):
        evaluations.append(evaluate_labels(labels, apply_threshold(scores)))
        placements.append(_compute_placements(labels, scores))
        macro_f1 = Estimate(evaluations[-1].macro_f1, *evaluations[-1].macro_f1_ci)
        metrics.append(SystemMetrics(_estimate_auc(labels, placements[-1]), macro_f1))
    comparison = compare(evaluations[:2])[1].comparison
    assert comparison is not None
    gain = SystemMetrics(
        _estimate_auc(labels, placements[1] - placements[0], minimum=-1),
        Estimate(comparison["difference"], *comparison["difference_ci"]),
    )
    negative_count, positive_count = np.bincount(labels).tolist()
    initial, adapted, tfidf = metrics
    chance = _estimate_chance(negative_count, positive_count)
    return AdaptationReport(rows, (negative_count, positive_count), initial, adapted, tfidf, chance, gain)


def describe_outcome(report: AdaptationReport) -> list[str]:
    """Return sentences that say whether to use the adapted model."""
    if min(report.label_counts) < MIN_ROWS_PER_LABEL:
        return [
            f"It is not known whether adaptation helped: one label has only {min(report.label_counts)} "
            f"held-out row(s), and a comparison needs {MIN_ROWS_PER_LABEL}. Label more comments."
        ]
    if any(gain.high < 0 for gain in report.gain) or all(gain.value <= 0 for gain in report.gain):
        sentences = ["Adaptation did not help. Keep the starting model, or label more comments."]
    elif any(gain.low > 0 for gain in report.gain):
        sentences = ["Adaptation helped: the adapted model is better than the starting model on these rows."]
    else:
        sentences = ["Adaptation did not help measurably: the gain could be noise. Label more comments."]
    if report.adapted.auc.value <= report.chance.auc.high:
        sentences.append("The adapted model's AUC is within the range of chance.")
    elif report.tfidf.auc.value > report.adapted.auc.value:
        sentences.append("TF-IDF, trained on the same rows, has a higher AUC than the adapted model.")
    return sentences


def format_adaptation_report(report: AdaptationReport) -> str:
    rows = []
    for name, metrics, format_spec in (
        ("starting model", report.initial, ".3f"),
        ("adapted model", report.adapted, ".3f"),
        ("TF-IDF", report.tfidf, ".3f"),
        ("chance", report.chance, ".3f"),
        ("adapted - starting", report.gain, "+.3f"),
    ):
        cells = [
            (format_number(value, format_spec), format_interval(bounds, format_spec))
            for value, *bounds in metrics
        ]
        rows.append([name, *cells[0], *cells[1]])
    counts = f"{sum(report.label_counts):,} rows, {report.label_counts[1]:,} sarcastic"
    title = f"Comparison on {report.rows} ({counts})"
    table = format_table(["", "AUC", "95% interval", "macro-F1", "95% interval"], rows)
    return "\n".join([title, table, "", *describe_outcome(report)])
