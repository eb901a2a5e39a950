"""The sheet that `sample` writes for labelling, and that `train` reads back."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from dravidian_sarcasm_data.comments.columns import LANGUAGE_COLUMN
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.streaming import open_comment_tables
from dravidian_sarcasm_data.labels import LABELS
from dravidian_sarcasm_data.tables.cells import cast_to_text
from dravidian_sarcasm_data.tables.writing import write_table

SELECTION_COLUMN = "sarcasm_sample"
# There is no score, which would bias the annotator. LANGUAGE_COLUMN makes readers undo the formula escapes.
SHEET_SCHEMA = pa.schema(
    (name, pa.string()) for name in ("text", "label", SELECTION_COLUMN, LANGUAGE_COLUMN, "id", "location")
)
COLUMN_WIDTHS = {"text": 80, "label": 16, SELECTION_COLUMN: 16, LANGUAGE_COLUMN: 18, "location": 30}


class Selection(StrEnum):
    RANDOM = "random"  # held out of training, for evaluation
    UNCERTAIN = "uncertain"


class SampledComment(NamedTuple):
    text: str
    selection: Selection
    language: str
    id: str
    location: str  # such as "comments.csv, line 12"


def write_sheet(path: str | Path, comments: Sequence[SampledComment]) -> None:
    """Write `comments` with an empty label column, which has a drop-down in XLSX."""
    records = [
        dict(zip(SHEET_SCHEMA.names, (text, None, *attributes), strict=True))
        for text, *attributes in comments
    ]
    rows = pa.Table.from_pylist(records, SHEET_SCHEMA)
    write_table(path, SHEET_SCHEMA, [rows], choices={"label": LABELS[::-1]}, widths=COLUMN_WIDTHS)


def read_random_texts(path: str | Path, options: ReadOptions) -> set[str]:
    """Return the comments under `path` that are marked as the random part of a sheet."""
    random_texts: set[str] = set()
    with open_comment_tables(path, replace(options, context_column=None)) as table:
        for batch in table.batches if SELECTION_COLUMN in table.columns else ():
            selections = cast_to_text(batch.rows[SELECTION_COLUMN]).to_pylist()
            rows = zip(batch.texts.to_pylist(), selections, strict=True)
            random_texts.update(text for text, selection in rows if text and selection == Selection.RANDOM)
    return random_texts
