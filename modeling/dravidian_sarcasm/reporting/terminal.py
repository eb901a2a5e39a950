"""Escaping and column alignment for terminal output."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from dravidian_sarcasm.reporting.tables import ReportTable, truncate_text

# Control characters start escape sequences, and bidirectional overrides reorder the line.
_UNSAFE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_BREAK_OR_TAB = re.compile("\r\n|[\t\n\r\u2028\u2029]")
_NUMBER = re.compile(r"[+-]?[\d,.]+%?|-?")


def escape_for_terminal(text: str, max_length: int | None = None) -> str:
    """Return `text` as one line of at most `max_length` characters, with control characters escaped."""
    if max_length is not None:
        text = truncate_text(text, max_length)
    return _UNSAFE_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], _LINE_BREAK_OR_TAB.sub(" ", text))


def _compute_display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Escape and align cells, numbers to the right. Put comments last: terminals differ on Indic widths."""
    lines = [
        [escape_for_terminal("" if cell is None else str(cell)) for cell in row] for row in (header, *rows)
    ]
    columns = []
    for cells in zip(*lines, strict=True):
        widths = [_compute_display_width(cell) for cell in cells]
        column_width = max(widths)
        is_numeric = all(map(_NUMBER.fullmatch, cells[1:]))
        padded = zip(cells, (" " * (column_width - width) for width in widths), strict=True)
        columns.append([padding + cell if is_numeric else cell + padding for cell, padding in padded])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def format_report_tables(tables: Iterable[ReportTable]) -> str:
    """Return the tables under their titles, separated by blank lines."""
    return "\n\n".join(
        f"{escape_for_terminal(title)}\n{format_table(header, rows)}" for title, header, rows in tables
    )
