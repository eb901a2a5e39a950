"""Decides whether a delimited file's quotation marks enclose cells or are text."""

import csv
from dataclasses import dataclass
from itertools import islice

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.formats import EXTENSIONS
from dravidian_sarcasm_data.tables.layout import Layout
from dravidian_sarcasm_data.tables.types import InputFile


@dataclass
class _QuoteUsage:
    """What the file holds when each line is read as one row."""

    row_count: int = 0
    first_unbalanced_line: int | None = None  # a cell starts with a mark, but is not a whole quoted cell
    has_enclosed_cell: bool = False
    has_doubled_mark: bool = False
    needs_line_numbers: bool = False  # only consecutive ids can show that the lines are rows
    has_bare_mark: bool = False  # inside an unquoted cell, where a CSV writer never leaves one

    def add_cell(self, cell: str, line_number: int) -> None:
        if not cell.lstrip(" ").startswith('"'):
            self.has_bare_mark |= '"' in cell and not cell.endswith('"')
        elif len(cell := cell.strip(" ")) > 1 and cell[-1] == '"' and '"' not in cell[1:-1].replace('""', ""):
            self.has_enclosed_cell = True
            self.has_doubled_mark |= '"' in cell[1:-1]
        else:
            self.first_unbalanced_line = self.first_unbalanced_line or line_number


def _scan_unquoted(source: InputFile, layout: Layout) -> _QuoteUsage | None:
    """Return None if some line is not a row, so that the file cannot be read without quoting."""
    usage, separator, expected_count = _QuoteUsage(), layout.separator, len(layout.header.names) - 1
    is_inside_marks = False
    for number, line in islice(enumerate(source.iterate_lines(), 1), layout.data_start_line, None):
        if (count := line.count(separator)) != expected_count:
            if not (content := line.rstrip(separator + " \r\n")):
                continue
            if content.count(separator) > expected_count:
                return None
            # A short line is a row that omits its last cells, or a part of a quoted cell.
            if count < expected_count and (is_inside_marks or '"' in line):
                if not line.partition(separator)[0].isdecimal():
                    return None
                usage.needs_line_numbers = True
        usage.row_count += 1
        if '"' in line:
            is_inside_marks ^= line.count('"') % 2 == 1
            for cell in line.rstrip("\r\n").split(separator):
                usage.add_cell(cell, number)
    return None if usage.needs_line_numbers and not _has_line_numbers(source, layout) else usage


def _count_quoted_rows(source: InputFile, layout: Layout) -> int | None:
    """Return None if the file is not valid with standard quoting."""
    lines = islice(source.iterate_lines(), layout.data_start_line, None)
    try:
        return sum(map(any, csv.reader(lines, delimiter=layout.separator, strict=True)))
    except csv.Error:
        return None


def _has_line_numbers(source: InputFile, layout: Layout) -> bool:
    """Whether the first cells of all lines are consecutive integers."""
    lines = (line for line in islice(source.iterate_lines(), layout.data_start_line, None) if line.strip())
    cells = (line.partition(layout.separator)[0] for line in lines)
    first = next(cells)
    is_integer = first.isdecimal() and len(first) < 20
    return is_integer and all(cell == str(number) for number, cell in enumerate(cells, int(first) + 1))


def detect_quoting(source: InputFile, layout: Layout) -> str:
    """Return "standard" or "none".

    Raises:
        InputError: If both readings are valid and give different rows.
    """
    has_marks = any('"' in block for block in source.iterate_blocks())
    usage = _scan_unquoted(source, layout) if has_marks else None
    if usage is None or usage.has_doubled_mark:
        return "standard"
    # Tab-separated files are often written without quoting; other separators seldom are.
    is_single_column = len(layout.header.names) == 1
    is_tab_separated = (
        EXTENSIONS.get(source.extension) == "tsv" if is_single_column else layout.separator == "\t"
    )
    if usage.first_unbalanced_line is None:
        return "none" if is_tab_separated and usage.has_bare_mark and usage.has_enclosed_cell else "standard"
    if usage.has_enclosed_cell and not is_tab_separated:
        return "standard"
    quoted_row_count = _count_quoted_rows(source, layout)
    if quoted_row_count is None or _has_line_numbers(source, layout):
        return "standard" if quoted_row_count == usage.row_count else "none"
    if quoted_row_count == usage.row_count or (is_single_column and not is_tab_separated):
        return "standard"
    raise InputError(
        f"{source.name}, line {usage.first_unbalanced_line}: the file has {quoted_row_count:,} rows if this "
        f"quotation mark encloses a cell, and {usage.row_count:,} if it is text; "
        f"set {PARAMETER} to standard for the first reading, or to none for the second",
        parameter="quoting",
    )
