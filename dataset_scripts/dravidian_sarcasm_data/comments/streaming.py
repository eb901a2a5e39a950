"""Streams comments from several files, directories and archives as one table, in bounded memory."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.comments import columns
from dravidian_sarcasm_data.comments.batches import CommentBatch, iterate_comment_batches
from dravidian_sarcasm_data.comments.inputs import Paths, expand_paths, open_comment_files
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.sources import ColumnRequest, CommentSource, open_file
from dravidian_sarcasm_data.tables.detection import detect_binary_format
from dravidian_sarcasm_data.tables.formats import FORMATS, STANDARD_INPUT
from dravidian_sarcasm_data.tables.names import deduplicate_names
from dravidian_sarcasm_data.tables.records import create_array
from dravidian_sarcasm_data.tables.types import InputFile, RowBatch, Table, TableOptions, check_column_count
from dravidian_sarcasm_data.tables.union import conform_rows, unite_schemas


@dataclass
class CommentTable:
    """The union of the input files.

    Attributes:
        name: The input's name, for messages.
        schema: The columns of every batch's `rows`.
        batches: The rows, in order. They can be iterated once.
        sources: The files, each with the columns and the sheet that are used.
        notes: What was selected, skipped or missing. The list is complete after the last batch.
        row_count: The number of rows, if it is known before they are read.
        source_column: The added column of file names, or None for a single file.
    """

    name: str
    schema: pa.Schema
    batches: Iterator[CommentBatch]
    sources: list[CommentSource]
    notes: list[str]
    row_count: int | None = None
    source_column: str | None = None

    @property
    def columns(self) -> list[str]:
        return self.schema.names


@contextmanager
def open_comment_tables(
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    extra_columns: Collection[str | None] = (),
    output_paths: Collection[str | Path | None] = (),
    names: Sequence[str | None] | None = None,
    max_unpacked_bytes: int | None = None,
) -> Iterator[CommentTable]:
    """Open files of comments as one table.

    Args:
        paths: Files, directories, ZIP archives or compressed files. "-" is standard input.
        options: How to read every file.
        extra_columns: Other columns that the caller needs. Their names help to find the header row.
        output_paths: Files that the caller will write, which must not be among the inputs.
        names: A name for each of `paths`, to use in messages and in the source column.
        max_unpacked_bytes: A lower limit than the default for each archive or compressed file.

    Yields:
        The table. Its batches must be read before the context exits.

    Raises:
        InputError: If a file is unreadable, malformed, ambiguous or over a limit, also during iteration.
    """
    paths = [paths] if isinstance(paths, str | Path) else paths
    with open_comment_files(
        paths,
        options or ReadOptions(),
        ColumnRequest(extra_columns=extra_columns),
        names=names,
        output_paths=output_paths,
        max_unpacked_bytes=max_unpacked_bytes,
    ) as (files, indexed_batches, notes):
        sources = [file.source for file in files]
        name = sources[0].name if len(files) == 1 else "the input"
        schema, name_mappings = unite_schemas([file.schema for file in files])
        check_column_count(name, len(schema))
        united_schema, source_column = schema, None
        if len(files) > 1 or len(paths) > 1 or (paths[0] != STANDARD_INPUT and Path(paths[0]).is_dir()):
            source_column = deduplicate_names([*schema.names, columns.SOURCE_COLUMN])[-1]
            schema = schema.append(pa.field(source_column, pa.string()))

        def iterate_batches() -> Iterator[CommentBatch]:
            for index, batch in indexed_batches:
                rows = conform_rows(batch.rows, united_schema, name_mappings[index])
                if source_column is not None:
                    rows = rows.append_column(source_column, pa.repeat(batch.source.name, len(rows)))
                yield replace(batch, rows=rows)

        row_counts = [file.row_count for file in files if file.row_count is not None]
        row_count = sum(row_counts) if len(row_counts) == len(files) else None
        yield CommentTable(name, schema, iterate_batches(), sources, notes, row_count, source_column)


def create_comment_table(name: str, texts: Sequence[str | None]) -> CommentTable:
    """Wrap strings in a table with the column `text`. They are used as they are, without repair."""
    rows = pa.table({"text": create_array(texts, pa.string())})
    table = Table(name, rows.schema, iter([RowBatch(rows, np.arange(len(rows)) + 1, 1)]), "row")
    source = CommentSource(name, text_column="text")
    batches = iterate_comment_batches(table, source, repair_text=False)
    return CommentTable(name, rows.schema, batches, [source], [], len(rows))


def list_sheets(
    path: str | Path, name: str | None = None, max_unpacked_bytes: int | None = None
) -> list[str]:
    """Return the names of the sheets in the workbooks under `path`, or [] if there is no workbook."""
    from dravidian_sarcasm_data.tables.workbooks import read_sheet_names

    with expand_paths(path, [name], max_unpacked_bytes) as (files, _):
        workbooks = [
            InputFile(file.name, file.path, file.extension, TableOptions())
            for file in files
            if (file_format := detect_binary_format(file.path))
            and FORMATS[file_format].reader == FORMATS["xlsx"].reader
        ]
        return list(dict.fromkeys(sheet for workbook in workbooks for sheet in read_sheet_names(workbook)))


def list_columns(
    path: str | Path,
    options: ReadOptions | None = None,
    name: str | None = None,
    max_unpacked_bytes: int | None = None,
) -> tuple[list[str], str | None]:
    """Return the columns of the files under `path`, and their text column if it is unambiguous."""
    schemas, text_columns = [], set()
    with expand_paths(path, [name], max_unpacked_bytes) as (files, _):
        for file in files:
            table, sample, _ = open_file(file, options or ReadOptions())
            schemas.append(table.schema)
            text_column = None
            with suppress(columns.ColumnError):
                text_column = sample.find_text_column()
            text_columns.add(text_column)
    return unite_schemas(schemas)[0].names, text_columns.pop() if len(text_columns) == 1 else None
