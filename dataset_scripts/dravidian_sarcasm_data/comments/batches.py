"""Converts a table's row batches to comment batches."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.comments.sources import CommentSource
from dravidian_sarcasm_data.comments.texts import (
    RepairedTexts,
    TextProblem,
    find_repeated_headers,
    find_total_rows,
    repair_texts,
)
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.cells import cast_to_text, is_nested
from dravidian_sarcasm_data.tables.escaping import unescape_formulas
from dravidian_sarcasm_data.tables.reading import iterate_merged_batches
from dravidian_sarcasm_data.tables.types import Table

_PROBLEM_NOTES = {
    TextProblem.LOST_CHARACTERS: (
        "have no usable text: their letters were saved as question marks, as Excel's plain CSV format does; "
        "export the comments again, and save them as CSV UTF-8 or XLSX"
    ),
    TextProblem.REPEATED_HEADER: "repeat the header, and are not comments",
    TextProblem.TOTAL_ROW: "hold totals, and are not comments",
}
_PROBLEMS = pa.array([str(problem) for problem in TextProblem])


@dataclass(frozen=True)
class CommentBatch:
    """Consecutive rows of one file. Each array has one element for each row.

    Attributes:
        rows: The input cells, unchanged.
        texts: The comments to score. An element is null if the cell is null or the row has a problem.
        display_texts: The comments to show: `texts`, with any tags such as <b> that may have been typed.
        problems: Null, or the `TextProblem` value that makes the text unusable.
        ids: The normalized ids, or None if the file has no id column.
        contexts: The texts that the comments reply to, or None if no context column was named.
        positions: The line or row numbers in the file.
        progress: The fraction of the input that has been read.
    """

    rows: pa.Table
    texts: pa.Array
    display_texts: pa.Array
    problems: pa.Array
    ids: pa.Array | None
    contexts: pa.Array | None
    source: CommentSource
    positions: np.ndarray
    progress: float


def normalize_ids(column: pa.ChunkedArray) -> pa.Array:
    """Trim and unescape ids, and remove the ".0" that a round trip through floats adds."""
    if pa.types.is_floating(column.type):
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    ids = pc.utf8_trim_whitespace(unescape_formulas(cast_to_text(column).fill_null("")))
    if pc.any(pc.ends_with(ids, ".0")).as_py():
        return pc.replace_substring_regex(ids, r"^(-?[0-9]+)\.0$", r"\1")
    return ids


def _extract_texts(rows: pa.Table, source: CommentSource, parameter: str, repair_text: bool) -> RepairedTexts:
    column = getattr(source, parameter)
    if column is not None and is_nested(rows[column]):
        raise InputError(
            f"{source.name}: the column {column!r} holds lists or objects, not text; "
            f"flatten it, or select another with {PARAMETER}",
            parameter=parameter,
        )
    cells = pa.nulls(len(rows), pa.string()) if column is None else cast_to_text(rows[column])
    if repair_text:
        return repair_texts(cells, source.markup)
    return RepairedTexts(cells, cells, np.zeros(len(rows), bool))


def iterate_comment_batches(table: Table, source: CommentSource, repair_text: bool) -> Iterator[CommentBatch]:
    """Yield the table's batches, then add a note to `table` for each kind of unusable row."""
    # A file of predictions may have no text.
    key_column = source.text_column or source.label_column
    has_special_rows = repair_text and table.has_header
    counts = dict.fromkeys(TextProblem, 0)
    first_positions: dict[TextProblem, int] = {}
    for (rows, positions, progress), is_last in iterate_merged_batches(table):
        texts, display_texts, is_lost = _extract_texts(rows, source, "text_column", repair_text)
        masks = {TextProblem.LOST_CHARACTERS: is_lost}
        if key_column is not None and has_special_rows:
            # Only text files, whose length is unknown beforehand, are concatenated with their headers.
            if rows.num_columns > 1 or table.row_count is None:
                masks[TextProblem.REPEATED_HEADER], is_reordered = find_repeated_headers(rows, key_column)
                if is_reordered.any():
                    raise InputError(
                        f"{source.name}, {source.position_unit} {positions[is_reordered][0]}: the header is "
                        "repeated with its columns in another order; give the joined files separately"
                    )
            masks[TextProblem.TOTAL_ROW] = find_total_rows(rows, key_column, is_last)
        problem_indexes = np.full(len(rows), -1, np.int8)
        for index, problem in enumerate(TextProblem):
            if problem in masks and masks[problem].any():
                problem_indexes[masks[problem]] = index
                counts[problem] += int(masks[problem].sum())
                first_positions.setdefault(problem, positions[masks[problem]][0])
        is_usable = problem_indexes < 0
        yield CommentBatch(
            rows,
            texts if is_usable.all() else pc.if_else(is_usable, texts, None),
            display_texts,
            _PROBLEMS.take(pa.array(problem_indexes, mask=is_usable)),
            None if source.id_column is None else normalize_ids(rows[source.id_column]),
            None
            if source.context_column is None
            else _extract_texts(rows, source, "context_column", repair_text).texts,
            source,
            positions,
            progress,
        )
    for problem, position in first_positions.items():
        location = f"the first is {source.position_unit} {position}"
        table.notes.append(f"{counts[problem]:,} row(s) ({location}) {_PROBLEM_NOTES[problem]}")
