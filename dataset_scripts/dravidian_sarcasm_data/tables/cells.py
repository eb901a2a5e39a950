"""Classifies cells, and converts a column of any type to text, Python values or JSON."""

import json
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The type of a column whose values are nested or of mixed types: each cell holds its value's JSON.
MIXED = pa.json_()
# The first cell of a spreadsheet's total row. It is valid in both `re` and Arrow.
TOTAL_PATTERN = (
    r"(?i)^\s*((grand|sub)[ -]?)?(totals?|sum|count|average)( (rows|comments|count))?\s*(:[\s\d,.]*)?$"
)

encode_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[+-]?\d[\d,. ]*([eE][+-]?\d+|[KkMm%])?", cell.strip()) is not None


def is_prose(cell: str) -> bool:
    """Whether a cell has several words and few digits, unlike an id, a number or a date."""
    cell = cell[:200]
    return len(cell.split()) > 1 and sum(map(str.isdigit, cell)) < 0.15 * len(cell)


def get_utf8_buffer(strings: pa.Array) -> memoryview:
    """Return the concatenated bytes of a string array, without a copy."""
    _, offsets, characters = strings.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[strings.offset, strings.offset + len(strings)]]
    return memoryview(characters or b"")[start:end]


def _simplify_column(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):
        # NaN is how pandas writes an empty cell.
        column = pc.if_else(pc.is_nan(column), None, column)
    return column


def cast_to_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    column = _simplify_column(column)
    try:
        if column.type != MIXED:
            return column.cast(pa.string())
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:
        pass  # lists, structs and bytes have no text form of their own
    values = convert_to_values(column)
    return pa.array(
        [value if isinstance(value, str | None) else encode_json(value) for value in values], pa.string()
    )


def is_nested(column: pa.ChunkedArray) -> bool:
    if column.type == MIXED:
        return bool(pc.any(pc.match_substring_regex(_simplify_column(column).storage, r"^[\[{]")).as_py())
    return pa.types.is_nested(column.type)


def convert_to_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    column = _simplify_column(column)
    if column.type == MIXED:
        return [cell and json.loads(cell) for cell in column.storage.to_pylist()]
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    return column.to_pylist()


def convert_to_json(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    column = _simplify_column(column)
    if column.type == MIXED:
        cells = pc.replace_substring_regex(column.storage, "[\r\n]", " ")  # Parquet may hold it indented
    elif pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        cells = column.cast(pa.string())
    elif pa.types.is_floating(column.type):
        cells = pc.if_else(pc.is_finite(column), column.cast(pa.string()), None)
    else:
        cells = pa.array(
            [value if value is None else encode_json(value) for value in convert_to_values(column)],
            pa.string(),
        )
    return cells.fill_null("null")
