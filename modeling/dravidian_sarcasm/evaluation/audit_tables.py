"""Audit tables for the terminal and the dataset card."""

from dravidian_sarcasm.evaluation.records import AuditReport, ScriptStatistics
from dravidian_sarcasm.evaluation.slices import SCRIPT_SLICES
from dravidian_sarcasm.evaluation.tables import format_slice_name
from dravidian_sarcasm.reporting.tables import ReportTable, format_number
from dravidian_sarcasm_data.labels import LABELS


def build_audit_tables(audit: AuditReport) -> list[ReportTable]:
    builders = (
        _build_balance_table,
        _build_script_table,
        _build_word_table,
        _build_duplicate_table,
        _build_overlap_table,
    )
    return [table for build_table in builders if (table := build_table(audit)).rows]


def _build_balance_table(audit: AuditReport) -> ReportTable:
    label_names = [*LABELS, "unlabelled"]
    rows = [
        [
            name,
            *_format_counts(split["rows"], *map(split["labels"].get, label_names), split["without_text"]),
            format_number(split["sarcastic_share"], ".1%"),
        ]
        for name, split in audit["splits"].items()
    ]
    return ReportTable("Class balance", ["split", "rows", *label_names, "no text", "share sarcastic"], rows)


def _build_script_table(audit: AuditReport) -> ReportTable:
    rows = [
        [name, *(_format_script_statistics(split["scripts"][script]) for script in SCRIPT_SLICES)]
        for name, split in audit["splits"].items()
    ]
    title = "Scripts: share of rows (share of those that is sarcastic)"
    return ReportTable(title, ["split", *map(format_slice_name, SCRIPT_SLICES)], rows)


def _build_word_table(audit: AuditReport) -> ReportTable:
    rows = []
    for name, split in audit["splits"].items():
        length = split["length"]
        counts = length["median"], length["percentile_99"], length["longest"], split["distinct_words"]
        rows.append([name, *_format_counts(*counts), format_number(split["unseen_words"], ".1%")])
    first_split = next(iter(audit["splits"]))
    header = ["split", "median length", "99th percentile", "longest", "distinct", f"unseen in {first_split}"]
    return ReportTable("Words", header, rows)


def _build_duplicate_table(audit: AuditReport) -> ReportTable:
    duplicates = [(name, split["duplicates"]) for name, split in audit["splits"].items()]
    if len(duplicates) > 1:
        duplicates.append(("all together", audit["duplicates"]))
    rows = [
        [name, *_format_counts(counts["repeated"], counts["surplus_rows"], counts["conflicting"])]
        for name, counts in duplicates
    ]
    header = ["split", "repeated comments", "surplus rows", "comments with both labels"]
    return ReportTable("Duplicates, ignoring case, spacing, punctuation and emoji", header, rows)


def _build_overlap_table(audit: AuditReport) -> ReportTable:
    rows = [
        [
            f"{overlap['split']} in {overlap['found_in']}",
            *_format_counts(overlap["verbatim"], overlap["matching"], overlap["conflicting"]),
        ]
        for overlap in audit["overlap"]
    ]
    header = ["rows of", "verbatim", "as duplicates", "with the other label"]
    return ReportTable("Overlap between splits", header, rows)


def _format_counts(*counts: int | None) -> list[str]:
    return [format_number(count, ",") for count in counts]


def _format_script_statistics(statistics: ScriptStatistics) -> str:
    sarcastic = "" if statistics["sarcastic_share"] is None else f" ({statistics['sarcastic_share']:.0%})"
    return f"{statistics['share']:.1%}{sarcastic}"
