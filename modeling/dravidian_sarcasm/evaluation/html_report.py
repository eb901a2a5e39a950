"""The evaluation report as one self-contained HTML file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dravidian_sarcasm.evaluation import tables
from dravidian_sarcasm.evaluation.records import EvaluationRecord
from dravidian_sarcasm.evaluation.results import Evaluation, ScoredRows
from dravidian_sarcasm.reporting.rendering import write_page
from dravidian_sarcasm.reporting.tables import ReportTable, format_number
from dravidian_sarcasm_data.labels import LABELS

MAX_MISCLASSIFIED_ROWS = 10


def write_html(
    path: str | Path, evaluations: Sequence[Evaluation], *, history: Sequence[Mapping[str, Any]] | None = None
) -> None:
    """Write a report with tables and plots. It quotes misclassified comments if the evaluations have texts.

    Args:
        path: The file to write. It is replaced atomically.
        evaluations: The systems to report.
        history: The `history` of a checkpoint's metrics.json, for learning curves.

    Raises:
        InputError: `path` cannot be written.
    """
    # Importing Matplotlib takes longer than an evaluation.
    from dravidian_sarcasm.evaluation.plots import plot_evaluation, plot_learning_curves

    records_by_description: dict[str, list[EvaluationRecord]] = {}
    sections = []
    for evaluation in evaluations:
        record = evaluation.to_dict()
        description = tables.describe_scored_rows(record)
        records_by_description.setdefault(description, []).append(record)
        sections.append(
            {
                "record": record,
                "description": description,
                "plots": plot_evaluation(evaluation),
                "tables": [
                    tables.build_report_table(record),
                    *tables.build_threshold_tables(record),
                    *tables.build_slice_tables(record),
                ],
                "misclassified": _build_misclassified_tables(evaluation.scored),
            }
        )
    values = {
        "summaries": {
            description: [tables.build_summary_table(records), *tables.build_comparison_tables(records)]
            for description, records in records_by_description.items()
        },
        "learning_curves": plot_learning_curves(history) if history else {},
        "sections": sections,
    }
    write_page(path, "dravidian_sarcasm.evaluation", "report.html", values)


def _build_misclassified_tables(scored: ScoredRows) -> list[ReportTable]:
    if scored.texts is None:
        return []
    misclassified_tables = []
    for label_id, sort_sign in ((1, -1), (0, 1)):
        indices = np.flatnonzero((scored.predicted == label_id) & (scored.gold != label_id))
        if scored.scores is not None:
            indices = indices[np.argsort(sort_sign * scored.scores[indices], kind="stable")]
        rows = [
            [scored.texts[index], format_number(None if scored.scores is None else scored.scores[index])]
            for index in indices[:MAX_MISCLASSIFIED_ROWS]
        ]
        ordering = "First" if scored.scores is None else "Most confident"
        title = f"{ordering} mistakes: predicted {LABELS[label_id]}, gold {LABELS[1 - label_id]}"
        if rows:
            misclassified_tables.append(ReportTable(title, ["comment", "score"], rows))
    return misclassified_tables
