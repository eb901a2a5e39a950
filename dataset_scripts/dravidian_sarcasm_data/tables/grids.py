"""Converts a grid of Python values, from a worksheet or a JSON list of lists, to a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from dravidian_sarcasm_data.tables.header import HEAD_ROW_COUNT, Header, check_header
from dravidian_sarcasm_data.tables.names import generate_column_name
from dravidian_sarcasm_data.tables.records import create_record_table, split_into_chunks
from dravidian_sarcasm_data.tables.types import Record, Table


def format_head(rows: Iterable[Sequence[Any]]) -> list[list[str]]:
    """Return the first rows as text, for header detection."""
    return [["" if cell is None else str(cell) for cell in row] for row in islice(rows, HEAD_ROW_COUNT)]


def create_grid_table(
    name: str, iterate_rows: Callable[[], Iterable[Sequence[Any]]], header: Header
) -> Table:
    """Build a table of the rows below `header`. An empty cell is None, and a row of them is skipped."""
    check_header(name, header)

    def iterate_records() -> Iterator[tuple[int, Record]]:
        for number, row in islice(enumerate(iterate_rows(), 1), header.data_start, None):
            if any(value is not None for value in row):
                record = dict(zip(header.names, row, strict=False))
                # An unnamed column whose first cell is below the head is kept too.
                for index in range(len(header.names), len(row)):
                    if row[index] is not None:
                        record[generate_column_name(index)] = row[index]
                yield number, record

    table = create_record_table(name, lambda: split_into_chunks(iterate_records()), "row", header.names)
    table.notes += header.notes
    table.has_header = not header.is_generated
    return table
