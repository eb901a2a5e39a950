"""Detection of a delimited file's separator and header."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.header import HEAD_ROW_COUNT, Header, find_header
from dravidian_sarcasm_data.tables.types import InputFile

SEPARATORS = ",\t;|"
# The separator of a single column, in which commas are text. It is a Unicode noncharacter.
NO_SEPARATOR = "\uffff"
MAX_HEAD_LINE_COUNT = 1_000

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))


class Layout(NamedTuple):
    separator: str
    header: Header
    head: list[list[str]]
    data_start_line: int  # the number of lines above the first data row

    def get_row_widths(self) -> list[int]:
        """Return the cell counts of the header and of the non-blank rows below it in `head`."""
        start = self.header.data_start - (not self.header.is_generated)
        return [len(row) for row in self.head[start:] if any(row)]


def _parse_head(lines: list[str], separator: str, is_quoted: bool) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of lines above each row and above the next."""
    reader = csv.reader(
        lines, delimiter=separator, quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    )
    rows, line_counts = [], [0]
    with suppress(csv.Error):  # the reader reports the error later, with its line
        for row in islice(reader, HEAD_ROW_COUNT):
            rows.append(row)
            line_counts.append(reader.line_num)
    return rows, line_counts


def _create_layout(source: InputFile, lines: list[str], separator: str) -> Layout | None:
    head, line_counts = _parse_head(lines, separator, source.options.quoting != "none")
    if len(head) < 2 < len(lines) and source.options.quoting is None:
        # An unclosed quotation mark in the first row has consumed the rest.
        head, line_counts = _parse_head(lines, separator, is_quoted=False)
    header = find_header(head, source.options)
    return header and Layout(separator, header, head, line_counts[header.data_start])


def _count_regular_rows(layout: Layout) -> int:
    """Count the rows with the modal width, or return 0 if the separator is probably punctuation."""
    rows = [row for row in layout.head if any(row)]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    is_punctuation = layout.separator != "\t" and all(c[:1] == " " for row in rows for c in row[1:])
    if (
        width == 1 and layout.separator == "\t" and not layout.header.known_name_count
    ):  # rows may omit their last cells
        return sum(len(row) > 1 for row in rows)
    return count if width > 1 and count > len(rows) / 2 and not is_punctuation else 0


def find_layout(source: InputFile, preferred_separator: str = ",") -> Layout | None:
    """Return the layout with the most recognizable header, or None for a blank file."""
    # Lines are truncated so that an oversized one is not parsed once for each separator.
    lines, size = [], 0
    for line in islice(source.iterate_lines(), MAX_HEAD_LINE_COUNT):
        lines.append(line[: limits.MAX_CELL_CHARACTERS])
        if (size := size + len(line)) > 2 * limits.MAX_CELL_CHARACTERS:
            break
    if lines and (directive := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t]*\s*', lines[0], re.IGNORECASE)):
        return _create_layout(source, ["\n", *lines[1:]], directive[1])
    candidates = (
        _create_layout(source, lines, each) for each in dict.fromkeys(preferred_separator + SEPARATORS)
    )
    if not (layouts := [layout for layout in candidates if layout]):
        return None
    best = max(layouts, key=lambda layout: (layout.header.known_name_count, len(layout.header.names)))
    if best.header.known_name_count and len(best.header.names) > 1:
        return best
    regular = max(layouts, key=_count_regular_rows)
    return regular if _count_regular_rows(regular) else _create_layout(source, lines, NO_SEPARATOR)
