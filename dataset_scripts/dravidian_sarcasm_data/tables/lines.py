"""Plain text, with one row for each line."""

from collections.abc import Iterator
from itertools import batched

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.tables.types import InputFile, RowBatch, Table

LINES_PER_BATCH = 2_048


def _drop_trailing_blank_lines(lines: Iterator[str]) -> Iterator[str]:
    blank_lines = []
    for line in lines:
        if line.isspace():
            blank_lines.append(line)
        else:
            yield from (*blank_lines, line)
            blank_lines.clear()


def read_lines(source: InputFile) -> Table:
    """Read the lines as the column `text`. A blank line between others is a row, so row N is line N."""
    schema = pa.schema([("text", pa.string())])

    def iterate_batches() -> Iterator[RowBatch]:
        start = 1
        lines = _drop_trailing_blank_lines(source.iterate_lines(newline=None))
        for chunk in batched(lines, LINES_PER_BATCH, strict=False):
            texts = [line.removesuffix("\n") for line in chunk]
            positions = np.arange(start, start := start + len(texts))
            yield RowBatch(pa.table([texts], schema=schema), positions, source.progress)

    return Table(source.name, schema, iterate_batches(), "line")
