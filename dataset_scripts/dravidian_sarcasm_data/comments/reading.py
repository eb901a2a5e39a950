"""Reads comments, with their ids and labels, into memory."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.comments import columns
from dravidian_sarcasm_data.comments.batches import CommentBatch
from dravidian_sarcasm_data.comments.inputs import open_comment_files
from dravidian_sarcasm_data.comments.label_schemes import parse_labels
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.sources import ColumnRequest, CommentSource
from dravidian_sarcasm_data.comments.texts import NON_COMMENT_PROBLEMS
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, UNLABELED
from dravidian_sarcasm_data.tables.cells import cast_to_text

logger = logging.getLogger(__name__)


@dataclass
class Comments:
    """Parallel columns. A column is None if the input lacks it; an empty cell is "", UNLABELED or NaN.

    Attributes:
        file: The input's name.
        position_unit: "line" or "row": what `positions` counts.
        display_texts: The comments to show, as in `CommentBatch`. Only the file readers set it.
        row_files: Each row's file, if the input is a directory or an archive of several.
        notes: The columns and sheet that were used, and what was skipped.
    """

    ids: list[str] | None = None
    texts: list[str] | None = None
    labels: np.ndarray | None = None
    scores: np.ndarray | None = None
    file: str = "the comments"
    position_unit: str = "row"
    positions: np.ndarray | None = None
    contexts: list[str] | None = None
    display_texts: list[str] | None = None
    row_files: list[str] | None = None
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        arrays = (self.positions, self.ids, self.texts, self.labels, self.scores)
        return next((len(array) for array in arrays if array is not None), 0)

    def describe_row(self, index: int) -> str:
        """Return a row's location for a message, such as "dev.csv, line 12"."""
        file = self.file if self.row_files is None else self.row_files[index]
        return (
            f"{file}, {self.position_unit} {index + 1 if self.positions is None else self.positions[index]}"
        )


# Sets the labels and scores of one file's comments from its cells, which are keyed by column.
type LabelReader = Callable[[Comments, CommentSource, dict[str, pa.Array]], None]


def _collect_file(source: CommentSource, batches: list[CommentBatch], read_labels: LabelReader) -> Comments:
    problems = pa.concat_arrays([batch.problems for batch in batches])
    is_comment = pc.invert(pc.is_in(problems, pa.array(map(str, NON_COMMENT_PROBLEMS))))

    def collect_strings(attribute: str, column: str | None) -> list[str] | None:
        if column is None:
            return None
        cells = pa.chunked_array([getattr(batch, attribute) for batch in batches])
        return cells.filter(is_comment).fill_null("").to_pylist()

    comments = Comments(
        ids=collect_strings("ids", source.id_column),
        texts=collect_strings("texts", source.text_column),
        display_texts=collect_strings("display_texts", source.text_column),
        contexts=collect_strings("contexts", source.context_column),
        file=source.name,
        position_unit=source.position_unit,
        positions=np.concatenate([batch.positions for batch in batches])[np.asarray(is_comment)],
    )
    rows = pa.concat_tables(batch.rows for batch in batches)
    read_labels(
        comments, source, {name: cast_to_text(rows[name]).filter(is_comment) for name in rows.column_names}
    )
    comments.notes = [f"{source.name}: {note}" for note in comments.notes]
    return comments


def _concatenate_files(name: str, parts: list[Comments]) -> Comments:
    def concatenate(attribute: str, empty_value: Any) -> Any:
        arrays = [getattr(part, attribute) for part in parts]
        if all(array is None for array in arrays):
            return None
        filled = [[empty_value] * len(p) if a is None else a for p, a in zip(parts, arrays, strict=True)]
        return [cell for cells in filled for cell in cells] if empty_value == "" else np.concatenate(filled)

    return Comments(
        ids=concatenate("ids", ""),
        texts=concatenate("texts", ""),
        display_texts=concatenate("display_texts", ""),
        contexts=concatenate("contexts", ""),
        labels=concatenate("labels", UNLABELED),
        scores=concatenate("scores", np.nan),
        file=name,
        position_unit=parts[0].position_unit,
        positions=concatenate("positions", 0),
        row_files=[part.file for part in parts for _ in range(len(part))],
        notes=[note for part in parts for note in part.notes],
    )


def collect_comments(
    path: str | Path,
    options: ReadOptions,
    request: ColumnRequest,
    read_labels: LabelReader,
    repair_text: bool = True,
) -> Comments:
    """Read every file under `path`, without its header and total rows. Each has its own label scheme."""
    parts = []
    with open_comment_files(path, options, request, repair_text=repair_text) as (
        files,
        indexed_batches,
        notes,
    ):
        for index, group in groupby(indexed_batches, key=lambda indexed_batch: indexed_batch[0]):
            source = files[index].source
            kept_columns = list(dict.fromkeys(filter(None, (source.label_column, source.score_column))))
            batches = [replace(batch, rows=batch.rows.select(kept_columns)) for _, batch in group]
            parts.append(_collect_file(source, batches, read_labels))
    if not any(map(len, parts)):
        raise InputError(f"{files[0].source.name} has no rows; add comments below its header")
    comments = parts[0] if len(parts) == 1 else _concatenate_files(str(path), parts)
    comments.notes[:0] = notes
    for note in comments.notes if repair_text else ():
        logger.info("%s", note)
    return comments


def read_comments(
    path: str | Path,
    options: ReadOptions | None = None,
    *,
    require: Collection[str] = ("text",),
    repair_text: bool = True,
    **option_overrides: Any,
) -> Comments:
    """Read comments with their gold labels. `sarcasm_label` is the gold label only if it is named.

    Args:
        path: A file, a directory or an archive. "-" is standard input.
        options: How to read it.
        require: The columns that must exist, out of "text", "id" and "label".
        repair_text: Decode markup and mojibake, drop header and total rows, and log the notes. With False,
            every text is exactly its cell.
        **option_overrides: Fields of `ReadOptions`, which replace those of `options`.

    Returns:
        The comments. A row with an empty label cell is UNLABELED.

    Raises:
        InputError: If the input is unreadable, malformed, ambiguous or empty, or a label is unknown.
    """
    read_options = replace(options or ReadOptions(), **option_overrides)

    def read_labels(comments: Comments, source: CommentSource, cells: dict[str, pa.Array]) -> None:
        if (column := source.label_column) is None:
            return
        try:
            comments.labels = parse_labels(
                cells[column], comments.describe_row, comments.notes, read_options.positive_label
            )
        except InputError:
            # In a file that need not be labeled, a "category" may be about something else.
            is_requested = "label" in require or read_options.label_column or read_options.positive_label
            if is_requested or columns.normalize_column_name(column) not in columns.GENERIC_LABEL_NAMES:
                raise
            comments.notes.append(f"the column {column!r} holds no sarcasm labels, and is ignored")

    return collect_comments(
        path, read_options, ColumnRequest(require, columns.GOLD_LABEL), read_labels, repair_text
    )


def require_both_labels(comments: Comments) -> None:
    """Raise InputError unless each label occurs."""
    for label, name in enumerate(LABELS):
        if comments.labels is None or label not in comments.labels:
            raise InputError(f"{comments.file} has no {name} comment; it needs comments of both labels")


def require_every_label(comments: Comments) -> None:
    """Raise InputError if a row of a labeled file has no label."""
    if comments.labels is not None and UNLABELED in comments.labels:
        location = comments.describe_row(int(np.argmax(comments.labels == UNLABELED)))
        raise InputError(
            f"{location}: the label is missing; use {LABELS[1]} or {LABELS[0]}, or remove the row"
        )
