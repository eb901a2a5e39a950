"""The plots of the evaluation report, as SVG data URIs by title."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dravidian_sarcasm.evaluation.ranking import compute_precision_recall_curve
from dravidian_sarcasm.evaluation.results import Evaluation
from dravidian_sarcasm.reporting.plots import create_axes, encode_svg_data_uri
from dravidian_sarcasm_data.labels import LABELS

# For each metric, the legend label of each key of a history entry.
LEARNING_CURVES = {
    "Loss": {"train_loss": "training rows", "tuning_loss": "tuning rows"},
    "Macro-F1": {"tuning_macro_f1": "tuning rows"},
}
MAX_CURVE_POINTS = 1_000


def plot_evaluation(evaluation: Evaluation) -> dict[str, str]:
    plots = [_plot_confusion_matrix(evaluation)]
    if evaluation.scored.scores is not None and evaluation.auc is not None:
        plots.append(_plot_precision_recall(evaluation, evaluation.scored.scores))
    if evaluation.score_bands:
        plots.append(_plot_score_bands(evaluation))
    return {axes.get_title(): encode_svg_data_uri(axes) for axes in plots}


def plot_learning_curves(history: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    plots = {}
    for metric, legend_labels in LEARNING_CURVES.items():
        axes = create_axes(f"{metric} by epoch", "epoch", metric)
        for key, label in legend_labels.items():
            if points := [(entry["epoch"], entry[key]) for entry in history if entry.get(key) is not None]:
                color = "C0" if key == "train_loss" else "C1"
                axes.plot(*np.transpose(points), marker="o", label=label, color=color)
        if axes.lines:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.legend(frameon=False)
            plots[axes.get_title()] = encode_svg_data_uri(axes)
    return plots


def _plot_confusion_matrix(evaluation: Evaluation) -> Axes:
    axes = create_axes("Confusion matrix", "predicted", "gold")
    counts = np.array(evaluation.confusion)
    fractions = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh([0, 1], [0, 1], fractions, cmap="Blues", vmin=0, vmax=1)
    for (row, column), fraction in np.ndenumerate(fractions):
        color = "white" if fraction > 0.55 else "black"
        text = f"{counts[row, column]:,}\n{fraction:.0%}"
        axes.text(column, row, text, ha="center", va="center", color=color)
    axes.set_xticks([0, 1], LABELS)
    axes.set_yticks([0, 1], LABELS, rotation=90, va="center")
    axes.invert_yaxis()
    return axes


def _plot_precision_recall(evaluation: Evaluation, scores: np.ndarray) -> Axes:
    axes = create_axes("Precision and recall", "recall", "precision")
    precision, recall = compute_precision_recall_curve(evaluation.scored.gold, scores)
    indices = np.unique(np.linspace(0, len(recall) - 1, MAX_CURVE_POINTS).astype(int))
    axes.step(np.r_[0, recall[indices]], np.r_[precision[0], precision[indices]], where="pre")
    axes.axhline(float(evaluation.scored.gold.mean()), color="grey", linestyle=":", label="chance")
    point = evaluation.report[LABELS[1]]
    axes.plot(point["recall"], point["precision"], "o", color="C1", label="predicted labels", clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(frameon=False, loc="lower left", ncols=2)
    return axes


def _plot_score_bands(evaluation: Evaluation) -> Axes:
    axes = create_axes("Score bands", "score (comments above each bar)", "share really sarcastic")
    bands = [band for band in evaluation.score_bands if band["count"]]
    midpoints = [(band["low"] + band["high"]) / 2 for band in bands]
    bars = axes.bar(midpoints, [band["sarcastic_share"] or 0 for band in bands], width=0.09)
    axes.bar_label(bars, [f"{band['count']:,}" for band in bands], fontsize=7)
    axes.set(xlim=(0, 1), ylim=(0, 1.08))
    return axes
