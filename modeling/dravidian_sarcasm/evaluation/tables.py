"""Evaluation tables for the terminal, the HTML report and the model cards.

They are built from an `EvaluationRecord`, which is also what a checkpoint's metrics.json stores.
"""

from collections.abc import Sequence

from dravidian_sarcasm.evaluation.records import Comparison, EvaluationRecord
from dravidian_sarcasm.reporting.tables import ReportTable, format_count, format_interval, format_number
from dravidian_sarcasm_data.labels import LABELS

SIGNIFICANCE_LEVEL = 0.05


def format_slice_name(name: str) -> str:
    """Return the display name. The stored name `romanised` also covers English."""
    return "Latin script" if name == "romanised" else name


def describe_scored_rows(record: EvaluationRecord) -> str:
    excluded = f", leaving out {record['unlabelled']:,} without a gold label" if record["unlabelled"] else ""
    return f"Scored on {record['rows']} ({format_count(record['count'], 'comment')}{excluded})"


def build_summary_table(records: Sequence[EvaluationRecord]) -> ReportTable:
    """Tabulate systems that were evaluated on the same rows, followed by the majority baseline."""
    majority = records[0]["majority"]
    header = ["system", "macro-F1", "95% interval", "accuracy", "AUC", "average precision"]
    rows = [
        [
            record["name"],
            format_number(record["macro_f1"]),
            format_interval(record["macro_f1_ci"]),
            *map(format_number, (record["accuracy"], record["auc"], record["average_precision"])),
        ]
        for record in records
    ]
    baseline_values = majority["macro_f1"], None, majority["accuracy"], None, None
    rows.append([f"majority baseline ({majority['label']})", *map(format_number, baseline_values)])
    column_count = len(header) - 2 * all(record["auc"] is None for record in records)
    return ReportTable("Summary", header[:column_count], [row[:column_count] for row in rows])


def build_report_table(record: EvaluationRecord) -> ReportTable:
    rows = [
        [name, *map(format_number, (row["precision"], row["recall"], row["f1"])), f"{row['support']:,}"]
        for name, row in record["report"].items()
    ]
    rows.insert(len(LABELS), ["accuracy", "", "", format_number(record["accuracy"]), f"{record['count']:,}"])
    return ReportTable("Classification report", ["class", "precision", "recall", "F1", "support"], rows)


def build_confusion_table(record: EvaluationRecord) -> ReportTable:
    rows = [
        [label, *(f"{count:,}" for count in counts)]
        for label, counts in zip(LABELS, record["confusion"], strict=True)
    ]
    return ReportTable("Confusion matrix", ["gold", *(f"predicted {label}" for label in LABELS)], rows)


def build_slice_tables(record: EvaluationRecord) -> list[ReportTable]:
    return [
        ReportTable(
            f"By {dimension}",
            [dimension, "comments", "sarcastic", "macro-F1", "95% interval", "accuracy"],
            [
                [
                    format_slice_name(metrics["name"]),
                    f"{metrics['count']:,}",
                    format_number(metrics["sarcastic_share"], ".0%"),
                    format_number(metrics["macro_f1"]),
                    format_interval(metrics["macro_f1_ci"]),
                    format_number(metrics["accuracy"]),
                ]
                for metrics in slices
            ],
        )
        for dimension, slices in record["slices"].items()
    ]


def build_band_tables(record: EvaluationRecord) -> list[ReportTable]:
    rows = [
        [
            format_interval([band["low"], band["high"]], ".1f"),
            f"{band['count']:,}",
            format_number(band["sarcastic_share"], ".0%"),
        ]
        for band in record["score_bands"]
    ]
    return [ReportTable("Score bands", ["score", "comments", "really sarcastic"], rows)] if rows else []


def build_threshold_tables(record: EvaluationRecord) -> list[ReportTable]:
    rows = [
        [
            format_number(row["threshold"], ".4g"),
            f"{row['count']:,}",
            *map(format_number, (row["precision"], row["recall"], row["f1"], row["macro_f1"])),
        ]
        for row in record.get("thresholds", ())
    ]
    header = ["threshold", "at or above", "precision", "recall", "F1", "macro-F1"]
    return [ReportTable("Precision and recall by threshold", header, rows)] if rows else []


def build_comparison_tables(records: Sequence[EvaluationRecord]) -> list[ReportTable]:
    rows = [
        [
            record["name"],
            format_number(comparison["difference"], "+.3f"),
            format_interval(comparison["difference_ci"], "+.3f"),
            format_number(comparison["p_value"], ".4f"),
            format_number(comparison["p_value_holm"], ".4f"),
            _describe_comparison(comparison),
        ]
        for record in records
        if (comparison := record["comparison"])
    ]
    header = ["system", "macro-F1 difference", "95% interval", "p", "p (Holm)", "verdict"]
    return [ReportTable(f"Paired tests against {records[0]['name']}", header, rows)] if rows else []


def _describe_comparison(comparison: Comparison) -> str:
    if comparison["p_value_holm"] >= SIGNIFICANCE_LEVEL:
        return "not significant"
    return "better" if comparison["difference"] > 0 else "worse"
