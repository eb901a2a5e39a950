"""Evaluation and audit reports as text that is escaped for a terminal."""

from collections.abc import Sequence

from dravidian_sarcasm.evaluation import tables
from dravidian_sarcasm.evaluation.audit_tables import build_audit_tables
from dravidian_sarcasm.evaluation.records import AuditReport
from dravidian_sarcasm.evaluation.results import Evaluation
from dravidian_sarcasm.reporting.terminal import escape_for_terminal, format_report_tables


def format_report(evaluation: Evaluation) -> str:
    """Format one system's metrics.

    Args:
        evaluation: A result of `evaluate_labels` or `evaluate_files`.

    Returns:
        The notes, the tables and the signature. No comment is quoted.
    """
    record = evaluation.to_dict()
    heading_lines = [tables.describe_scored_rows(record), *(f"Note: {note}" for note in evaluation.notes)]
    heading = "\n".join(map(escape_for_terminal, heading_lines))
    body = format_report_tables(
        [
            tables.build_summary_table([record]),
            tables.build_report_table(record),
            tables.build_confusion_table(record),
            *tables.build_slice_tables(record),
            *tables.build_band_tables(record),
            *tables.build_threshold_tables(record),
        ]
    )
    return f"{heading}\n\n{body}\n\nSignature: {evaluation.signature}"


def format_comparison(evaluations: Sequence[Evaluation]) -> str:
    records = [evaluation.to_dict() for evaluation in evaluations]
    summary = tables.build_summary_table(records)._replace(title="All systems")
    return format_report_tables([summary, *tables.build_comparison_tables(records)])


def format_audit(audit: AuditReport) -> str:
    """Format a dataset audit.

    Args:
        audit: A result of `audit_task` or `audit_files`.

    Returns:
        The tables. No comment is quoted.
    """
    return format_report_tables(build_audit_tables(audit))
