"""Reads JSON and JSON Lines, told apart by content since exporters use one extension for both."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.cells import convert_to_json, encode_json, get_utf8_buffer
from dravidian_sarcasm_data.tables.grids import create_grid_table, format_head
from dravidian_sarcasm_data.tables.header import Header, find_header
from dravidian_sarcasm_data.tables.json_parsing import DECODER, parse_values
from dravidian_sarcasm_data.tables.names import deduplicate_names
from dravidian_sarcasm_data.tables.records import Chunk, create_record_table, split_into_chunks
from dravidian_sarcasm_data.tables.types import InputFile, Record, Table, WriteOptions

MAX_CHUNK_CHARACTERS = 8_000_000


def _is_flat(values: Iterable[Any]) -> bool:
    return {dict, list}.isdisjoint(map(type, values))


def _is_grid(value: Any) -> bool:
    return (
        isinstance(value, list) and bool(value) and all(type(row) is list and _is_flat(row) for row in value)
    )


def _read_grid(source: InputFile, document: Any) -> Table | None:
    """Read a list of lists, which may be wrapped as pandas' "split" or the Google Sheets API wraps it."""
    if isinstance(document, dict):
        names, rows = document.get("columns"), document.get("data", document.get("values"))
        if isinstance(names, list) and isinstance(rows, list) and all(type(row) is list for row in rows):
            return create_grid_table(source.name, lambda: rows, Header(0, deduplicate_names(map(str, names))))
        document = rows
    if _is_grid(document) and (header := find_header(format_head(document), source.options)):
        if not header.known_name_count and source.options.header is None:
            header = Header(0, [], is_generated=True)
        return create_grid_table(source.name, lambda: document, header)
    return None


def _transpose_columns(source: InputFile, document: Any) -> Any:
    """Convert an object of columns to a list of rows. Return any other value unchanged."""
    if not isinstance(document, dict) or not all(isinstance(part, dict | list) for part in document.values()):
        return document
    columns = {
        name: part if isinstance(part, dict) else dict(enumerate(part)) for name, part in document.items()
    }
    if not any(source.options.is_known_name(name) and _is_flat(columns[name].values()) for name in columns):
        return document
    if len(set(map(len, columns.values()))) > 1:
        return document
    rows: dict[Any, Record] = {}
    for name, column in columns.items():
        for index, cell in column.items():
            rows.setdefault(index, {})[name] = cell
    return list(rows.values())


def _iterate_filled_lines(source: InputFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(source.iterate_lines(), 1) if not line.isspace())


def _is_json_lines(source: InputFile) -> bool:
    """Whether the first two lines each hold a whole value, or one of them is a broken object."""
    lines = [line.strip() for _, line in islice(_iterate_filled_lines(source), 2)]
    if len(lines) < 2:
        return not lines
    try:
        DECODER.decode(lines[0])
    except ValueError, RecursionError:
        return lines[0][0] == lines[1][0] == "{" and lines[1].endswith("}")
    return lines[1] not in ("{", "[")


def _are_plain_records(source: InputFile, values: Sequence[Any]) -> bool:
    """Whether `values` are flat objects that extraction leaves unchanged. One of each key set is tried."""
    if set(map(type, values)) != {dict} or not _is_flat(chain.from_iterable(map(dict.values, values))):
        return False
    samples = dict(zip(map(tuple, values), values, strict=True))
    return all(any(map(source.options.is_known_name, keys)) for keys in samples) and all(
        list(source.options.extract_records(sample, "")) == [sample] for sample in samples.values()
    )


def _parse_plain_records(source: InputFile, lines: Sequence[str]) -> list[Record] | None:
    """Parse lines that each hold one flat row in a single call, which is several times faster."""
    if sum(map(len, lines)) > MAX_CHUNK_CHARACTERS:
        return None
    try:
        values = DECODER.decode(f"[{','.join(lines)}]")
    except ValueError, RecursionError:
        return None
    return values if len(values) == len(lines) and _are_plain_records(source, values) else None


def _extract_numbered_records(
    source: InputFile, values: Iterable[tuple[int, Any]]
) -> Iterator[tuple[int, Record]]:
    for line, value in values:
        for record in source.options.extract_records(value, f"line {line}"):
            yield line, record


def _iterate_line_chunks(source: InputFile) -> Iterator[Chunk[Record]]:
    # Blocks bound the memory, since one line can hold a page of rows.
    first_line = 1
    for block in source.iterate_blocks(newline=None):
        lines = block.removesuffix("\n").split("\n")
        numbers = range(first_line, first_line := first_line + len(lines))
        if records := _parse_plain_records(source, lines):
            yield numbers, records
        else:
            values = (parse_values(source.name, line, n) for n, line in zip(numbers, lines, strict=True))
            yield from split_into_chunks(_extract_numbered_records(source, chain.from_iterable(values)))


def read_json(source: InputFile) -> Table:
    if _is_json_lines(source):

        def iterate_values() -> Iterator[Any]:
            for number, line in _iterate_filled_lines(source):
                yield from (value for _, value in parse_values(source.name, line, number))

        # Lists of equal length, one on each line, are rows.
        head = list(islice(iterate_values(), 2))
        if (
            _is_grid(head)
            and len(set(map(len, head))) == 1
            and all(type(v) is list for v in iterate_values())
        ):
            header = find_header(format_head(iterate_values()), source.options)
            return create_grid_table(source.name, iterate_values, header or Header(0, []))
        return create_record_table(source.name, lambda: _iterate_line_chunks(source), "line")
    if source.path.stat().st_size > limits.MAX_IN_MEMORY_BYTES:
        raise InputError(
            f"{source.name} is a JSON document of over {limits.MAX_IN_MEMORY_BYTES // 10**6} MB, "
            "which would be read into memory; save it as JSON Lines"
        )
    values = parse_values(source.name, "".join(source.iterate_blocks(newline=None)))
    if len(values) == 1:
        line, document = values[0]
        if table := _read_grid(source, document):
            return table
        values = [(line, _transpose_columns(source, document))]

    def iterate_chunks() -> Iterator[Chunk[Record]]:
        records = (record for _, record in _extract_numbered_records(source, values))
        return split_into_chunks(enumerate(records, 1))

    return create_record_table(source.name, iterate_chunks, "row")


def write_json_lines(
    file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], _options: WriteOptions
) -> None:
    keys = [f"{', ' if index else '{'}{encode_json(name)}: " for index, name in enumerate(schema.names)]
    for table in filter(len, tables):
        fields = zip(keys, map(convert_to_json, table.columns), strict=True)
        file.write(get_utf8_buffer(pc.binary_join_element_wise(*chain.from_iterable(fields), "}\n", "")))
