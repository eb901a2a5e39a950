"""The evaluation of one system's predictions."""

import hashlib
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dravidian_sarcasm.evaluation import ranking
from dravidian_sarcasm.evaluation.records import (
    ClassMetrics,
    Comparison,
    EvaluationRecord,
    MajorityBaseline,
    ScoreBand,
    SliceMetrics,
    ThresholdMetrics,
)
from dravidian_sarcasm.evaluation.resampling import RESAMPLES, compute_macro_f1_interval
from dravidian_sarcasm.evaluation.scores import (
    compute_classification_report,
    compute_confusion_counts,
    compute_labeled_mask,
    compute_summary_metrics,
)
from dravidian_sarcasm.evaluation.slices import slice_by_length, slice_by_script
from dravidian_sarcasm.version import __version__
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS


@dataclass(frozen=True)
class ScoredRows:
    """The rows that have a gold label."""

    gold: NDArray[np.int64]
    predicted: NDArray[np.int64]
    scores: NDArray[np.float64] | None
    texts: list[str] | None


@dataclass(frozen=True)
class Evaluation:
    """The metrics of one system on one set of rows.

    Attributes:
        name: The system's name.
        rows: A phrase that describes the rows.
        count: The number of rows with a gold label.
        unlabelled: The number of rows without one, which are excluded.
        macro_f1: The mean F1 of the classes.
        accuracy: The fraction of correct labels.
        macro_f1_ci: The bounds of the 95% bootstrap interval of `macro_f1`.
        report: Precision, recall, F1 and support, for each class and averaged.
        confusion: Row counts indexed by [gold label id][predicted label id].
        majority: The metrics of always predicting the most frequent gold label.
        slices: Metrics by `script` and by `length`; empty without texts.
        auc: The area under the ROC curve; None without scores, or with one gold class.
        average_precision: None where `auc` is None.
        score_bands: The gold sarcastic fraction in each tenth of the score range.
        thresholds: Precision and recall at each threshold; empty where `auc` is None.
        signature: The row count, gold label hash, resamples, seed and version.
        scored: The labels, scores and texts that were evaluated.
        comparison: The paired test against a baseline, set by `compare`.
        notes: Remarks on how the files were read and joined.
    """

    name: str
    rows: str
    count: int
    unlabelled: int
    macro_f1: float
    accuracy: float
    macro_f1_ci: list[float]
    report: dict[str, ClassMetrics]
    confusion: list[list[int]]
    majority: MajorityBaseline
    slices: dict[str, list[SliceMetrics]]
    auc: float | None
    average_precision: float | None
    score_bands: list[ScoreBand]
    thresholds: list[ThresholdMetrics]
    signature: str
    scored: ScoredRows = field(repr=False, compare=False)
    comparison: Comparison | None = None
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> EvaluationRecord:
        """Serialize the metrics.

        Returns:
            A JSON-compatible copy without `scored`, so it contains no comment and can be published.
        """
        record: EvaluationRecord = {
            "name": self.name,
            "rows": self.rows,
            "count": self.count,
            "unlabelled": self.unlabelled,
            "macro_f1": self.macro_f1,
            "accuracy": self.accuracy,
            "macro_f1_ci": self.macro_f1_ci,
            "report": self.report,
            "confusion": self.confusion,
            "majority": self.majority,
            "slices": self.slices,
            "auc": self.auc,
            "average_precision": self.average_precision,
            "score_bands": self.score_bands,
            "thresholds": self.thresholds,
            "signature": self.signature,
            "comparison": self.comparison,
            "notes": self.notes,
        }
        return deepcopy(record)


def evaluate_labels(
    gold: ArrayLike,
    predicted: ArrayLike,
    *,
    name: str = "system",
    rows: str = "the given rows",
    scores: ArrayLike | None = None,
    texts: Iterable[str | None] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Evaluation:
    """Evaluate predicted labels against gold labels.

    Args:
        gold: Label ids of shape [row]: 1 for Sarcastic, 0 for Non-sarcastic, -1 to exclude the row.
        predicted: Label ids of shape [row]: 1 or 0.
        name: The system's name in reports.
        rows: A phrase that describes the rows in reports.
        scores: The sarcastic class's score for each row, for the ranking metrics. NaN ranks last.
        texts: Each row's comment, for the slices and the misclassified examples.
        resamples: The number of bootstrap resamples, from 100 to 1,000,000.
        seed: The non-negative seed of the bootstrap.

    Returns:
        The evaluation.

    Raises:
        InputError: The lengths differ, a label id is unknown, no row is labelled, or a value is out of range.
    """
    is_labeled = compute_labeled_mask(gold, predicted)
    scored = ScoredRows(
        np.asarray(gold)[is_labeled].astype(np.int64),
        np.asarray(predicted)[is_labeled].astype(np.int64),
        None if scores is None else _select_scores(scores, is_labeled),
        None if texts is None else _select_texts(texts, is_labeled),
    )
    counts = compute_confusion_counts(scored.gold, scored.predicted)
    summary = compute_summary_metrics(counts)
    auc = average_precision = None
    thresholds = []
    if scored.scores is not None and np.ptp(scored.gold):
        auc = ranking.compute_auc(scored.gold, scored.scores)
        average_precision = ranking.compute_average_precision(scored.gold, scored.scores)
        thresholds = ranking.compute_threshold_metrics(scored.gold, scored.scores)
    slices = {}
    if scored.texts is not None:
        slices["script"] = _evaluate_slices(scored, slice_by_script(scored.texts), resamples, seed)
        slices["length"] = _evaluate_slices(scored, slice_by_length(scored.texts), resamples, seed)
    row_count = len(scored.gold)
    gold_hash = hashlib.sha256(scored.gold.astype(np.uint8).tobytes()).hexdigest()[:8]
    return Evaluation(
        name=name,
        rows=rows,
        count=row_count,
        unlabelled=len(is_labeled) - row_count,
        macro_f1=summary["macro_f1"],
        accuracy=summary["accuracy"],
        macro_f1_ci=compute_macro_f1_interval(counts, resamples, seed),
        report=compute_classification_report(counts),
        confusion=counts.reshape(2, 2).tolist(),
        majority=_evaluate_majority_baseline(scored.gold),
        slices=slices,
        auc=auc,
        average_precision=average_precision,
        score_bands=[] if scored.scores is None else ranking.compute_score_bands(scored.gold, scored.scores),
        thresholds=thresholds,
        signature=f"macro-f1|n:{row_count}|gold:{gold_hash}|bs:{resamples}|seed:{seed}|version:{__version__}",
        scored=scored,
    )


def _select_labeled[T](values: Sequence[T], is_labeled: NDArray[np.bool_], parameter: str) -> list[T]:
    if len(values) != len(is_labeled):
        raise InputError(
            f"{len(is_labeled)} gold labels but {len(values)} {parameter}: give one for each row"
        )
    return list(compress(values, is_labeled))


def _select_texts(texts: Iterable[str | None], is_labeled: NDArray[np.bool_]) -> list[str]:
    return _select_labeled([text if isinstance(text, str) else "" for text in texts], is_labeled, "texts")


def _select_scores(scores: ArrayLike, is_labeled: NDArray[np.bool_]) -> NDArray[np.float64] | None:
    selected = np.array(_select_labeled(np.asarray(scores, float).tolist(), is_labeled, "scores"))
    if selected.ndim != 1:
        raise InputError("there are several scores for each row: give only the score of the sarcastic class")
    if np.isnan(selected).all():
        return None
    # A row without a score counts as Non-sarcastic, so it ranks last.
    return np.nan_to_num(selected, nan=min(0, np.nanmin(selected)))


def _evaluate_majority_baseline(gold: NDArray[np.int64]) -> MajorityBaseline:
    label_id = int(gold.mean() > 0.5)
    summary = compute_summary_metrics(compute_confusion_counts(gold, np.full_like(gold, label_id)))
    return {"label": LABELS[label_id], "macro_f1": summary["macro_f1"], "accuracy": summary["accuracy"]}


def _evaluate_slices(
    scored: ScoredRows, masks: dict[str, NDArray[np.bool_]], resamples: int, seed: int
) -> list[SliceMetrics]:
    slices: list[SliceMetrics] = []
    for name, mask in masks.items():
        if not mask.any():
            continue
        gold = scored.gold[mask]
        counts = compute_confusion_counts(gold, scored.predicted[mask])
        summary = compute_summary_metrics(counts)
        # With one gold class, a single error would take macro-F1 from 1 to 0.5.
        has_both_classes = bool(np.ptp(gold))
        interval = compute_macro_f1_interval(counts, resamples, seed) if has_both_classes else None
        slices.append(
            {
                "name": name,
                "count": len(gold),
                "sarcastic_share": float(gold.mean()),
                "macro_f1": summary["macro_f1"] if has_both_classes else None,
                "accuracy": summary["accuracy"],
                "macro_f1_ci": interval,
            }
        )
    return slices
