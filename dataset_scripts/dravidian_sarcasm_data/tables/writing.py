"""Writes tables batch by batch, in any registered format. The CSV and TSV writers are here."""

import codecs
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.filesystem import write_file_atomically
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.cells import cast_to_text, get_utf8_buffer
from dravidian_sarcasm_data.tables.escaping import escape_formulas
from dravidian_sarcasm_data.tables.formats import FORMATS, get_output_format, load_function
from dravidian_sarcasm_data.tables.types import WriteOptions


def _quote_cells(cells: pa.Array, separator: str) -> pa.Array:
    """Quote only the cells that need it. Arrow's own writer quotes every string, and is no faster."""
    # Some locales' spreadsheets split on semicolons, which would let a formula start inside a cell.
    special_characters = f'"\r\n\t;{separator}'
    content = bytes(get_utf8_buffer(cells))
    if not any(character.encode() in content for character in special_characters):
        return cells
    needs_quotes = pc.match_substring_regex(cells, f"[{special_characters}]")
    doubled = pc.replace_substring(cells.filter(needs_quotes), '"', '""')
    return pc.replace_with_mask(cells, needs_quotes, pc.binary_join_element_wise('"', doubled, '"', ""))


def write_delimited(
    file: BinaryIO,
    schema: pa.Schema,
    tables: Iterable[pa.Table],
    separator: str = ",",
    verbatim: bool = False,
) -> None:
    """Write UTF-8 to a stream, without a byte-order mark. Formulas are escaped unless `verbatim`."""

    def format_cells(column: pa.Array) -> pa.Array:
        cells = cast_to_text(column).fill_null("")
        return _quote_cells(cells if verbatim else escape_formulas(cells), separator)

    file.write((separator.join(format_cells(pa.array(schema.names)).to_pylist()) + "\n").encode())
    for table in filter(len, tables):
        *columns, last_column = map(format_cells, table.columns)
        if not columns:
            last_column = pc.if_else(pc.equal(last_column, ""), '""', last_column)  # a blank line is no row
        last_column = pc.binary_join_element_wise(last_column, "\n", "")
        file.write(get_utf8_buffer(pc.binary_join_element_wise(*columns, last_column, separator)))


def write_csv(
    file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], options: WriteOptions, separator: str = ","
) -> None:
    file.write(b"" if options.verbatim else codecs.BOM_UTF8)
    write_delimited(file, schema, tables, separator, options.verbatim)


def write_tsv(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], options: WriteOptions) -> None:
    write_csv(file, schema, tables, options, "\t")


def check_xlsx_size(row_count: int, column_count: int) -> None:
    if row_count > limits.MAX_XLSX_ROWS or column_count > limits.MAX_COLUMNS:
        raise InputError(
            f"an XLSX sheet holds {limits.MAX_XLSX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns at most; "
            "write .csv or .parquet instead"
        )


def write_table(
    path: str | Path,
    schema: pa.Schema,
    tables: Iterable[pa.Table],
    *,
    verbatim: bool = False,
    on_write_progress: Callable[[float], object] | None = None,
    choices: Mapping[str, Sequence[str]] | None = None,
    widths: Mapping[str, int] | None = None,
) -> None:
    """Write a file atomically, in the format of its extension.

    Args:
        path: The file to create or replace.
        schema: The schema of every table in `tables`.
        tables: The rows, in batches.
        verbatim: Omit the byte-order mark and the formula escapes that CSV and TSV have for spreadsheets.
        on_write_progress: Receives the fraction of rows written, from a format such as XLSX that writes only
            after the last table. An exception that it raises cancels the write.
        choices: For XLSX, the values of a drop-down list, by column.
        widths: For XLSX, a width in characters, by column. These columns wrap their text.

    Raises:
        InputError: If the format is unknown, the rows exceed its limits, or `path` cannot be written.
    """
    writer = FORMATS[get_output_format(path)].writer
    assert writer is not None
    with write_file_atomically(path) as temp_path, temp_path.open("wb") as file:
        load_function(writer)(
            file, schema, tables, WriteOptions(verbatim, on_write_progress, choices, widths)
        )
