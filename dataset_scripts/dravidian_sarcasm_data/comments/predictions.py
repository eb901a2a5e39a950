"""Reads files of predictions, and writes the shared task's submission format."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.comments import columns
from dravidian_sarcasm_data.comments.label_schemes import parse_labels
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.reading import Comments, collect_comments
from dravidian_sarcasm_data.comments.sources import ColumnRequest, CommentSource
from dravidian_sarcasm_data.comments.streaming import list_sheets
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, apply_threshold
from dravidian_sarcasm_data.tables.writing import write_table

SUBMISSION_SCHEMA = pa.schema([("ID", pa.string()), ("Predicted_Label", pa.string())])


def _parse_scores(cells: pa.Array, comments: Comments) -> np.ndarray:
    scores = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells.to_pylist()):
        if cell and not cell.isspace():
            with suppress(ValueError):
                scores[index] = float(cell.replace(",", "."))
            if not 0 <= scores[index] <= 1:
                raise InputError(
                    f"{comments.describe_row(index)}: the score {cell[:60]!r} must be from 0 to 1"
                )
    return scores


def _parse_third_party_scores(cells: pa.Array, comments: Comments) -> np.ndarray | None:
    """Another tool's "score" may be votes, or confidence in either label: accept one that fits its labels."""
    with suppress(InputError):
        scores = _parse_scores(cells, comments)
        negative_scores, positive_scores = (scores[comments.labels == label] for label in (0, 1))
        if len(negative_scores) and len(positive_scores) and negative_scores.max() <= positive_scores.min():
            return scores
    return None


def read_predictions(
    path: str | Path,
    options: ReadOptions | None = None,
    *,
    require: Collection[str] = ("label",),
    **option_overrides: Any,
) -> Comments:
    """Read predicted labels and scores. A predicted label has priority over a gold one beside it.

    Args:
        path: A file, a directory or an archive.
        options: How to read it. `sheet` is ignored if the workbook has only one, and `positive_label` if the
            labels are the standard ones, so that the gold file's options can be used.
        require: The columns that must exist, out of "text", "id" and "label".
        **option_overrides: Fields of `ReadOptions`, which replace those of `options`.

    Returns:
        The predictions. `scores` is None unless the file has scores of sarcasm.

    Raises:
        InputError: If the input is unreadable, malformed, ambiguous or empty, or a label is unknown.
    """
    read_options = replace(options or ReadOptions(), **option_overrides)
    if read_options.sheet is not None and Path(path).is_file() and len(list_sheets(path)) == 1:
        read_options = replace(read_options, sheet=None)

    def read_labels(comments: Comments, source: CommentSource, cells: dict[str, pa.Array]) -> None:
        label_column, score_column = source.label_column, source.score_column
        has_own_labels = columns.normalize_column_name(label_column or "") == "sarcasmlabel"
        if score_column is not None and columns.normalize_column_name(score_column) == "sarcasmscore":
            comments.scores = _parse_scores(cells[score_column], comments)
            if not (read_options.label_column or has_own_labels):
                # Any other label column beside these scores came from the input, and is probably gold.
                comments.labels = apply_threshold(comments.scores).astype(np.int64)
                comments.notes.append(f"the labels follow from {score_column!r}")
                return
        if label_column is not None:
            positive_label = None if has_own_labels else read_options.positive_label
            comments.labels = parse_labels(
                cells[label_column], comments.describe_row, comments.notes, positive_label, is_prediction=True
            )
            if score_column is not None and comments.scores is None:
                comments.scores = _parse_third_party_scores(cells[score_column], comments)
                if comments.scores is None:
                    comments.notes.append(f"{score_column!r} is not a score of sarcasm, and is ignored")

    return collect_comments(path, read_options, ColumnRequest(require, columns.PREDICTED_LABEL), read_labels)


def write_submission(path: str | Path, ids: Sequence[str], labels: Iterable[int | str]) -> None:
    """Write the shared task's `ID,Predicted_Label` file. Each label is 0, 1 or its name."""
    names = [label if isinstance(label, str) else dict(enumerate(LABELS))[int(label)] for label in labels]
    write_table(path, SUBMISSION_SCHEMA, [pa.table([ids, names], schema=SUBMISSION_SCHEMA)], verbatim=True)
