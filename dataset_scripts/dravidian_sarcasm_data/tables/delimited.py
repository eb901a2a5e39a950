"""Reads CSV and TSV. Every cell stays text."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.escaping import unescape_formulas
from dravidian_sarcasm_data.tables.header import check_header
from dravidian_sarcasm_data.tables.layout import Layout, find_layout
from dravidian_sarcasm_data.tables.names import deduplicate_names
from dravidian_sarcasm_data.tables.quoting import detect_quoting
from dravidian_sarcasm_data.tables.ragged_rows import RowNormalizer
from dravidian_sarcasm_data.tables.regular_blocks import merge_blocks, parse_regular_block
from dravidian_sarcasm_data.tables.types import (
    InputFile,
    RowBatch,
    Table,
    create_cell_length_error,
    create_empty_file_error,
    create_encoding_error,
)

CELLS_PER_CHUNK = 2_048
BYTES_PER_BATCH = 4_000_000

type Chunk = tuple[pa.Array, np.ndarray]


def _compute_start_lines(rows: list[list[str]], first_line: int) -> np.ndarray:
    """Return the line number of each row, followed by that of the next row."""
    texts = map(" ".join, rows)
    line_counts = [1 + text.count("\n") + text.count("\r") - text.count("\r\n") for text in texts]
    return np.cumsum([first_line, *line_counts])


class _Dialect(NamedTuple):
    separator: str
    is_quoted: bool
    has_padding: bool  # a space follows each separator


def _iterate_chunks(
    source: InputFile, lines: Iterator[str], start_line: int, dialect: _Dialect, normalizer: RowNormalizer
) -> Iterator[Chunk]:
    """Yield the cells of a few rows in row-major order, with each row's line number."""
    reader = csv.reader(
        lines,
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.has_padding,
        strict=True,
    )
    while True:
        first_line = start_line + reader.line_num
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, CELLS_PER_CHUNK // normalizer.width + 16))
        except csv.Error as error:
            line_numbers = _compute_start_lines(rows, first_line)
            normalizer.normalize(rows, line_numbers)
            location = f"{source.name}, line {line_numbers[-1]}"
            if "field limit" in str(error):
                raise create_cell_length_error(location) from None
            raise InputError(
                f"{location}: a quotation mark is not closed, or text follows it; enclose the whole cell and "
                f'write each mark inside it twice (""), or set {PARAMETER} to none if all marks are text',
                parameter="quoting",
            ) from None
        if not rows:
            return
        line_numbers = np.arange(first_line, start_line + reader.line_num)
        if len(line_numbers) != len(rows):
            line_numbers = _compute_start_lines(rows, first_line)
        line_numbers = normalizer.normalize(rows, line_numbers)
        yield pa.array(list(chain.from_iterable(rows)), pa.string()), line_numbers


def _convert_chunks(chunks: list[Chunk], schema: pa.Schema) -> tuple[pa.Table, np.ndarray]:
    cells = pa.concat_arrays([cells for cells, _ in chunks])
    indexes = np.ascontiguousarray(np.arange(len(cells)).reshape(-1, len(schema)).T)
    rows = pa.table([cells.take(column) for column in indexes], schema=schema)
    return rows, np.concatenate([line_numbers for _, line_numbers in chunks])


def _skip_lines(blocks: Iterator[str], line_count: int) -> Iterator[str]:
    for block in blocks:
        if line_count:
            lines = io.StringIO(block, "")
            line_count -= len(list(islice(lines, line_count)))
            block = lines.read()
        if block:
            yield block


def _iterate_rows(
    source: InputFile, layout: Layout, dialect: _Dialect, schema: pa.Schema, notes: list[str]
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Yield rows with their line numbers. The first table is small, so that sampling the file is cheap."""
    blocks = merge_blocks(_skip_lines(source.iterate_blocks(), layout.data_start_line))
    line = layout.data_start_line + 1
    for block in blocks:
        is_standard = dialect.is_quoted and not dialect.has_padding
        if not (is_standard and (parsed := parse_regular_block(block, dialect.separator, schema))):
            break
        rows, line_counts = parsed
        yield rows, line + np.cumsum(line_counts) - line_counts
        line += int(line_counts.sum())
    else:
        return
    # From the first irregular block on, the standard library parses, and locates any error.
    lines = chain.from_iterable(io.StringIO(text, "") for text in chain([block], blocks))
    chunks, remaining_bytes = [], 0
    for chunk in _iterate_chunks(source, lines, line, dialect, RowNormalizer(source, schema.names, notes)):
        chunks.append(chunk)
        if (remaining_bytes := remaining_bytes - chunk[0].nbytes) < 0:
            yield _convert_chunks(chunks, schema)
            chunks, remaining_bytes = [], BYTES_PER_BATCH
    if chunks:
        yield _convert_chunks(chunks, schema)


def _drop_blank_rows(rows: pa.Table, line_numbers: np.ndarray) -> tuple[pa.Table, np.ndarray]:
    """A row of separators alone is a spreadsheet's blank row. In a single column, "" is an empty cell."""
    is_blank = np.full(len(rows), rows.num_columns > 1)
    for column in rows.columns:
        if not is_blank.any():
            return rows, line_numbers
        is_blank &= pc.binary_length(pc.ascii_ltrim_whitespace(column)).to_numpy() == 0
    return rows.filter(~is_blank), line_numbers[~is_blank]


def _read_delimited(source: InputFile, preferred_separator: str) -> Table:
    layout = find_layout(source, preferred_separator)
    if layout is None:
        raise create_empty_file_error(source.name)
    if "\0" in "".join(next(filter(any, layout.head))):
        raise create_encoding_error(source.name, source.options.encoding)
    check_header(source.name, layout.header)
    names, notes = layout.header.names, layout.header.notes
    # Only this package's output is unescaped: in any other file an apostrophe is part of the text.
    is_escaped = not source.options.escape_markers.isdisjoint(names)
    quoting = source.options.quoting or ("standard" if is_escaped else detect_quoting(source, layout))
    if quoting == "none" and not source.options.quoting:
        notes.append("its quotation marks do not enclose cells, so they are kept as text")
    names = deduplicate_names(unescape_formulas(pa.array(names)).to_pylist()) if is_escaped else names
    schema = pa.schema([(name, pa.string()) for name in names])

    first_row = layout.head[layout.header.data_start - (not layout.header.is_generated)]
    has_padding = len(first_row) > 1 and all(cell.startswith(" ") for cell in first_row[1:])
    dialect = _Dialect(layout.separator, quoting == "standard", has_padding)

    def iterate_batches() -> Iterator[RowBatch]:
        for rows, line_numbers in _iterate_rows(source, layout, dialect, schema, notes):
            if is_escaped:
                rows = pa.table([unescape_formulas(column) for column in rows.columns], schema=schema)
            yield RowBatch(*_drop_blank_rows(rows, line_numbers), source.progress)

    has_header = not layout.header.is_generated
    return Table(source.name, schema, iterate_batches(), "line", notes=notes, has_header=has_header)


def read_csv(source: InputFile) -> Table:
    return _read_delimited(source, ",")


def read_tsv(source: InputFile) -> Table:
    return _read_delimited(source, "\t")
