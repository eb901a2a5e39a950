"""The output of `predict`: rows to a file, a pipe or a terminal, and the summary tables."""

import sys
from collections.abc import Iterator
from itertools import batched, chain, islice
from typing import TextIO

from dravidian_sarcasm.labeling import tables
from dravidian_sarcasm.labeling.pipeline import LabeledBatch, LabelingPipeline
from dravidian_sarcasm.labeling.summary import Summary
from dravidian_sarcasm.reporting.tables import ReportTable, truncate_text
from dravidian_sarcasm.reporting.terminal import format_table
from dravidian_sarcasm_data.comments.columns import ADDED_COLUMNS
from dravidian_sarcasm_data.tables.formats import get_output_format
from dravidian_sarcasm_data.tables.writing import check_xlsx_size, write_delimited, write_table

MAX_TERMINAL_ROWS = 1_000
GROUPS_PER_TABLE = 20_000  # a table is aligned in memory, so more groups continue under a new header


def check_output_size(output_path: str | None, pipeline: LabelingPipeline) -> None:
    if output_path and get_output_format(output_path) == "xlsx":
        check_xlsx_size(pipeline.table.row_count or 0, len(pipeline.schema))


def write_rows(
    output_path: str | None, pipeline: LabelingPipeline, batches: Iterator[LabeledBatch], verbatim: bool
) -> None:
    """Consume `batches`, and write their rows to `output_path` or else to standard output."""
    if output_path:
        write_table(output_path, pipeline.schema, (batch.rows for batch in batches), verbatim=verbatim)
    elif not sys.stdout.isatty():
        # Reading ahead lets any error in a short input precede the output.
        batches = chain(list(islice(batches, 2)), batches)
        rows = (batch.rows for batch in batches)
        write_delimited(sys.stdout.buffer, pipeline.schema, rows, verbatim=verbatim)
    elif pipeline.submission:
        cells = [list(row.values()) for batch in batches for row in batch.rows.to_pylist()]
        print(format_table(pipeline.schema.names, cells))
    else:
        _print_first_rows(pipeline, batches)
    sys.stdout.flush()


def _print_first_rows(pipeline: LabelingPipeline, batches: Iterator[LabeledBatch]) -> None:
    rows: list[list[str | None]] = []
    for batch in batches:
        columns = (*(batch.rows[name] for name in ADDED_COLUMNS), batch.comments.display_texts)
        values = [column.slice(0, MAX_TERMINAL_ROWS - len(rows)).to_pylist() for column in columns]
        for label, score, language, text in zip(*values, strict=True):
            comment = truncate_text(text or "", tables.MAX_COMMENT_CHARACTERS)
            rows.append([label, None if score is None else f"{score:.4f}", language, comment])
    print(format_table((*ADDED_COLUMNS, "text"), rows))
    if pipeline.summary.total.rows > len(rows):
        print(f"these are the first {len(rows):,} rows; use -o FILE for all of them", file=sys.stderr)


def _iterate_summary_tables(summary: Summary, include_top: bool) -> Iterator[ReportTable]:
    # The default groups and period are only for the HTML report.
    for column, counter in summary.groups.items() if summary.options.group_by else ():
        for groups in batched(counter.iterate_ranked(), GROUPS_PER_TABLE, strict=False):
            yield tables.build_share_table(column, groups)
    if summary.options.period and summary.dates:
        yield tables.build_share_table(tables.PERIOD_HEADINGS[summary.options.period], summary.dates.periods)
    if include_top:
        yield tables.build_top_comments_table(summary.top_comments)


def print_summary_tables(summary: Summary, file: TextIO, include_top: bool) -> None:
    has_tables = False
    for table in _iterate_summary_tables(summary, include_top):
        print(f"\n{format_table(table.header, table.rows)}", file=file, flush=True)
        has_tables = True
    if has_tables:
        print(file=sys.stderr)
