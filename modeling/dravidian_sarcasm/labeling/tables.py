"""The summary's tables, for the terminal and the HTML report."""

from collections.abc import Iterable

from dravidian_sarcasm.labeling.counts import OutcomeCounts
from dravidian_sarcasm.labeling.groups import Group
from dravidian_sarcasm.labeling.periods import Period
from dravidian_sarcasm.labeling.summary import RankedComment
from dravidian_sarcasm.reporting.tables import ReportTable, format_interval, format_number, truncate_text

PERIOD_HEADINGS = {"day": "day", "week": "week starting", "month": "month"}
EMPTY_GROUP_NAME = "(empty)"
MAX_NAME_CHARACTERS = 60
MAX_COMMENT_CHARACTERS = 200


def build_share_table(heading: str, groups: Iterable[Group | Period]) -> ReportTable:
    rows = [
        [
            truncate_text(group.name or EMPTY_GROUP_NAME, MAX_NAME_CHARACTERS),
            *map(str, (counts.rows, counts.unlabeled, counts.labeled, counts.sarcastic)),
            format_number(counts.share, ".1%"),
            format_interval(counts.interval, ".1%"),
        ]
        for group in groups
        for counts in [group.counts]
    ]
    header = [heading, "comments", "no label", "labelled", "sarcastic", "share", "95% interval"]
    return ReportTable(f"By {heading}", header, rows)


def build_top_comments_table(comments: Iterable[RankedComment]) -> ReportTable:
    rows = [
        [f"{comment.score:.4f}", str(comment.row), truncate_text(comment.text, MAX_COMMENT_CHARACTERS)]
        for comment in comments
    ]
    return ReportTable("Highest scores", ["score", "row", "most sarcastic comments"], rows)


def build_excluded_rows_table(total: OutcomeCounts) -> ReportTable:
    """Tabulate the rows that are in no share, by cause. Causes without rows are omitted."""
    counts_by_cause = {
        "No text": total.without_text,
        "No words: only emoji, digits, punctuation, links or a deletion marker": total.without_words,
        "In a language that the model does not score": total.other_language,
        "Unreadable: the letters were saved as question marks": total.unreadable,
        "A repeat of an earlier row's id and text: scored, but counted once": total.repeated,
        "Not a comment: a repeated header or a total": total.not_comments,
    }
    rows = [
        [cause, f"{count:,}", f"{count / total.rows:.1%}"]
        for cause, count in counts_by_cause.items()
        if count
    ]
    return ReportTable("", ["cause", "rows", "of all rows"], rows)
