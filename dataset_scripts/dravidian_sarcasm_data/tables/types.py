"""The input and the result of every format's reader."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables import limits

type Record = dict[str, Any]

CHARACTERS_PER_BLOCK = 1 << 16
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def _wrap_record(value: Any, _location: str) -> Iterable[Record]:
    return [value if isinstance(value, dict) else {"text": value}]


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read a file. The first five fields are those of `ReadOptions`; the rest describe its content.

    Attributes:
        is_known_name: Whether a cell is a column name, which marks its row as the header.
        is_text_name: Whether a column name is that of the free-text column.
        is_category: Whether a cell is a value of a categorical column, which marks its row as data.
        escape_markers: The columns that each mark a CSV file whose formulas this package escaped.
        extract_records: Maps a JSON value and its location, such as "line 3", to the rows in it. The
            location is empty in a trial call, whose result is discarded.
    """

    encoding: str = "utf-8"
    format: str | None = None
    sheet: str | None = None
    quoting: str | None = None
    header: str | None = None
    is_known_name: Callable[[str], bool] = lambda _: False
    is_text_name: Callable[[str], bool] = lambda _: False
    is_category: Callable[[str], bool] = lambda _: False
    escape_markers: frozenset[str] = frozenset()
    extract_records: Callable[[Any, str], Iterable[Record]] = _wrap_record


@dataclass
class InputFile:
    """An uncompressed regular file. `name` is for messages, and `extension` is that of the original name."""

    name: str
    path: Path
    extension: str
    options: TableOptions
    progress: float = 0  # the fraction of the file that the latest pass has decoded

    def read_prefix(self, byte_count: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(byte_count)

    def iterate_blocks(self, newline: str | None = "") -> Iterator[str]:
        """Yield the file's text in blocks of whole lines, without a byte-order mark."""
        prefix, size = self.read_prefix(4), self.path.stat().st_size
        marked = (encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if prefix.startswith(mark))
        encoding, limit = next(marked, self.options.encoding), limits.MAX_IN_MEMORY_BYTES
        try:
            with self.path.open("rb") as raw, io.TextIOWrapper(raw, encoding, newline=newline) as file:
                while block := file.read(CHARACTERS_PER_BLOCK):
                    if len(line_end := file.readline(limit)) == limit:
                        raise InputError(f"{self.name} has a line of over {limit:,} characters; split it")
                    self.progress = raw.tell() / size
                    yield block + line_end
        except LookupError:
            message = f"{encoding!r} is not a text encoding; check {PARAMETER}"
            raise InputError(message, parameter="encoding") from None
        except UnicodeError:
            raise create_encoding_error(self.name, encoding) from None

    def iterate_lines(self, newline: str | None = "") -> Iterator[str]:
        """Yield the file's lines with their line ends. `newline` is that of `open`."""
        return chain.from_iterable(io.StringIO(block, "") for block in self.iterate_blocks(newline))


class RowBatch(NamedTuple):
    rows: pa.Table
    positions: np.ndarray  # each row's line or row number in the file
    progress: float  # the fraction of the file read so far


@dataclass
class Table:
    """A file's schema, and its rows in batches, which can be iterated once.

    Attributes:
        position_unit: "line" or "row": what `RowBatch.positions` counts.
        row_count: The number of rows, in the formats where it is known before they are read.
        notes: What the reader decided or skipped. It is complete after the last batch.
        has_header: False if the column names were generated.
    """

    name: str
    schema: pa.Schema
    batches: Iterator[RowBatch]
    position_unit: str
    row_count: int | None = None
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None
    has_header: bool = True

    @property
    def columns(self) -> list[str]:
        return self.schema.names


class WriteOptions(NamedTuple):
    """The arguments of `write_table` that every format's writer receives."""

    verbatim: bool = False
    on_write_progress: Callable[[float], object] | None = None
    choices: Mapping[str, Sequence[str]] | None = None
    widths: Mapping[str, int] | None = None


def check_column_count(name: str, column_count: int) -> None:
    if column_count > limits.MAX_COLUMNS:
        raise InputError(f"{name} has over {limits.MAX_COLUMNS:,} columns; keep only those you need")


def create_cell_length_error(location: str) -> InputError:
    return InputError(
        f"{location}: a cell is longer than {limits.MAX_CELL_CHARACTERS:,} characters; "
        "shorten it, or close its quotation mark"
    )


def create_encoding_error(name: str, encoding: str) -> InputError:
    return InputError(
        f"{name} is not {encoding} text; save it as UTF-8, or name its encoding with {PARAMETER}, "
        "such as cp1252 or utf-16-le",
        parameter="encoding",
    )


def create_empty_file_error(name: str) -> InputError:
    return InputError(f"{name} is empty; it needs at least one row")
