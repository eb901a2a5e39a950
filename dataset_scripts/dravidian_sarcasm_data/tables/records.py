"""Converts rows of Python values, from JSON or a worksheet, to a table with one type for each column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, chain
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.tables.cells import MIXED, encode_json
from dravidian_sarcasm_data.tables.names import deduplicate_names
from dravidian_sarcasm_data.tables.types import Record, RowBatch, Table, check_column_count

RECORDS_PER_CHUNK = 1_024

type Chunk[Item] = tuple[Sequence[int], Sequence[Item]]


def split_into_chunks[Item](numbered_items: Iterable[tuple[int, Item]]) -> Iterator[Chunk[Item]]:
    """Group (position, item) pairs into (positions, items) chunks."""
    for chunk in batched(numbered_items, RECORDS_PER_CHUNK, strict=False):
        positions, items = zip(*chunk, strict=True)
        yield positions, items


def _select_column_type(value_types: set[type], max_integer: int) -> pa.DataType:
    value_types = value_types - {NoneType}
    if value_types <= {str}:
        return pa.string()
    if value_types == {bool}:
        return pa.bool_()
    if value_types == {int} and max_integer < 2**63:
        return pa.int64()
    return pa.float64() if value_types <= {int, float} and max_integer <= 2**53 else MIXED


def _infer_types(
    name: str, chunks: Iterator[Chunk[Record]], columns: Sequence[str]
) -> tuple[dict[str, pa.DataType], int]:
    """Return each column's type and the row count. A field may appear, or change type, in the last row."""
    value_types: dict[str, set[type]] = {column: set() for column in columns}
    max_integers: dict[str, int] = {}
    row_count = 0
    for _, records in chunks:
        row_count += len(records)
        chunk_columns = dict.fromkeys(chain.from_iterable(records))
        check_column_count(name, len(value_types.keys() | chunk_columns.keys()))
        for column in chunk_columns:
            values = [record.get(column) for record in records]
            value_types.setdefault(column, set()).update(map(type, values))
            if int in value_types[column]:
                integers = [abs(value) for value in values if type(value) is int]
                max_integers[column] = max([max_integers.get(column, 0), *integers])
    types = {key: _select_column_type(value_types[key], max_integers.get(key, 0)) for key in value_types}
    return types or {"text": pa.string()}, row_count


def _remove_lone_surrogates(text: str) -> str:
    """Remove lone UTF-16 surrogates, as the models do. JSON allows them; UTF-8 cannot encode them."""
    return re.sub("[\ud800-\udfff]", "", text)


def create_array(values: Sequence[Any], column_type: pa.DataType) -> pa.Array:
    if column_type == MIXED:
        cells = [None if value is None else encode_json(value) for value in values]
        return MIXED.wrap_array(create_array(cells, pa.string()))
    try:
        return pa.array(values, column_type)
    except UnicodeEncodeError:
        return pa.array([value and _remove_lone_surrogates(value) for value in values], column_type)


def create_record_table(
    name: str,
    iterate_chunks: Callable[[], Iterator[Chunk[Record]]],
    position_unit: str,
    columns: Sequence[str] = (),
) -> Table:
    """Call `iterate_chunks` once now to infer the schema, and again when the rows are read."""
    types, row_count = _infer_types(name, iterate_chunks(), columns)
    names = deduplicate_names(map(_remove_lone_surrogates, types))
    schema = pa.schema(zip(names, types.values(), strict=True))

    def iterate_batches() -> Iterator[RowBatch]:
        read_count = 0
        for positions, records in iterate_chunks():
            read_count += len(records)
            arrays = [create_array([record.get(key) for record in records], types[key]) for key in types]
            yield RowBatch(pa.table(arrays, schema=schema), np.array(positions), read_count / row_count)

    return Table(name, schema, iterate_batches(), position_unit, row_count)
