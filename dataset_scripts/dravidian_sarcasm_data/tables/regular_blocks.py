"""The fast path for delimited text: Arrow parses the blocks that a regular expression proves well formed.

Arrow's reader alone would accept a stray quotation mark, and merge rows.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

MAX_COLUMN_COUNT = 100  # the expression grows with the row
CHARACTERS_PER_BLOCK = 1_000_000


def merge_blocks(blocks: Iterator[str]) -> Iterator[str]:
    """Join blocks of lines into larger ones that end outside quotation marks. The first stays small."""
    parts: list[str] = []
    size, quote_count = CHARACTERS_PER_BLOCK, 0
    for block in blocks:
        parts.append(block)
        size, quote_count = size + len(block), quote_count + block.count('"')
        if size >= CHARACTERS_PER_BLOCK * (1 if quote_count % 2 == 0 else 3):
            yield "".join(parts)
            parts, size, quote_count = [], 0, 0
    if parts:
        yield "".join(parts)


def parse_regular_block(block: str, separator: str, schema: pa.Schema) -> tuple[pa.Table, np.ndarray] | None:
    """Return the rows and each one's line count, or None unless every row is whole and strictly quoted."""
    if not (1 < len(schema) <= MAX_COLUMN_COUNT and separator.isascii() and block):
        return None
    code = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\r]|""|\r\n)*"|[^"{code}\r\n][^{code}\r\n]*|)'
    # Arrow skips the leading blank line. Without it, Arrow would remove a first cell's U+FEFF.
    content = b"\n" + block.encode() + (b"" if block.endswith("\n") else b"\n")
    pattern = rf"\A\n(?:{cell}(?:{code}{cell}){{{len(schema) - 1}}}\r?\n)*\z"
    if not pc.match_substring_regex(pa.scalar(content), pattern).as_py():
        return None
    rows = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=schema.names),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        csv.ConvertOptions(column_types=schema, check_utf8=False),
    )
    line_counts = np.ones(len(rows), np.int64)
    if np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")) - 1 > len(rows):
        line_counts += sum(pc.count_substring(column, "\n").to_numpy() for column in rows.columns)
    return rows, line_counts
