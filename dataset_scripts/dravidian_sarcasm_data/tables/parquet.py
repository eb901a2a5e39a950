"""Reads and writes Parquet. Columns keep their types."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.cells import MIXED, cast_to_text
from dravidian_sarcasm_data.tables.names import deduplicate_names
from dravidian_sarcasm_data.tables.types import InputFile, RowBatch, Table, WriteOptions, check_column_count

ROWS_PER_BATCH = 2_048


@contextmanager
def _open_parquet(source: InputFile) -> Iterator[pq.ParquetFile]:
    try:
        with source.path.open("rb") as file:
            # Unbuffered, Arrow would hold a whole row group, which is often the whole file.
            yield pq.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{source.name} cannot be read as Parquet ({cause}); export it again") from None


def read_parquet(source: InputFile) -> Table:
    with _open_parquet(source) as file:
        stored_schema, row_count = file.schema_arrow, file.metadata.num_rows
    check_column_count(source.name, len(stored_schema))
    schema = pa.schema(zip(deduplicate_names(stored_schema.names), stored_schema.types, strict=True))

    def iterate_batches() -> Iterator[RowBatch]:
        read_count = 0
        with _open_parquet(source) as file:
            for rows in file.iter_batches(ROWS_PER_BATCH, use_threads=False):
                positions = np.arange(read_count, read_count := read_count + len(rows)) + 1
                yield RowBatch(pa.table(rows.columns, schema=schema), positions, read_count / row_count)

    return Table(source.name, schema, iterate_batches(), "row", row_count)


def write_parquet(
    file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], _options: WriteOptions
) -> None:
    # As JSON, a text column with one number in it would show every text in quotation marks.
    schema = pa.schema(field.with_type(pa.string()) if field.type == MIXED else field for field in schema)
    with pq.ParquetWriter(file, schema) as writer:
        for table in tables:
            columns = [cast_to_text(column) if column.type == MIXED else column for column in table.columns]
            writer.write_table(pa.table(columns, schema=schema))
