"""Reads a file of any registered format as a table, in batches."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.cells import MIXED
from dravidian_sarcasm_data.tables.detection import detect_format
from dravidian_sarcasm_data.tables.formats import FORMATS, load_function
from dravidian_sarcasm_data.tables.types import InputFile, RowBatch, Table, create_cell_length_error

# Enough rows for vectorized consumers, while bounding memory; the byte limit keeps wide tables small.
BATCH_ROWS = 8_000
BATCH_BYTES = 24_000_000


def read_table(source: InputFile) -> Table:
    """Detect the format of `source`, unless its options name one, and read its schema."""
    file_format = source.options.format or detect_format(source)
    return load_function(FORMATS[file_format].reader)(source)


def _check_cell_lengths(table: Table, batch: RowBatch) -> None:
    for column in batch.rows.columns:
        if column.get_total_buffer_size() <= limits.MAX_CELL_CHARACTERS:
            continue
        if column.type in (pa.string(), pa.large_string(), MIXED):
            cells = column.cast(pa.string())
            if (pc.max(pc.binary_length(cells)).as_py() or 0) <= limits.MAX_CELL_CHARACTERS:
                continue
            index = pc.index(pc.greater(pc.utf8_length(cells), limits.MAX_CELL_CHARACTERS), True).as_py()
            if index >= 0:
                raise create_cell_length_error(
                    f"{table.name}, {table.position_unit} {batch.positions[index]}"
                )


def _concatenate_batches(batches: list[RowBatch], progress: float) -> RowBatch:
    rows = pa.concat_tables(batch.rows for batch in batches)
    return RowBatch(rows, np.concatenate([batch.positions for batch in batches]), progress)


def iterate_merged_batches(table: Table) -> Iterator[tuple[RowBatch, bool]]:
    """Yield non-empty batches of about BATCH_ROWS rows, each with whether it is the last."""
    pending: list[RowBatch] = []
    row_count = byte_count = 0
    for batch in table.batches:
        if not len(batch.rows):
            continue
        _check_cell_lengths(table, batch)
        if row_count >= BATCH_ROWS or byte_count >= BATCH_BYTES:
            yield _concatenate_batches(pending, pending[-1].progress), False
            pending, row_count, byte_count = [], 0, 0
        pending.append(batch)
        row_count, byte_count = row_count + len(batch.rows), byte_count + batch.rows.get_total_buffer_size()
    if pending:
        yield _concatenate_batches(pending, 1), True
