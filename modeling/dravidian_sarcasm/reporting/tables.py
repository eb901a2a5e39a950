"""The table type and the number formats of every report: terminal, HTML and Markdown."""

from collections.abc import Sequence
from typing import NamedTuple


class ReportTable(NamedTuple):
    """A table of formatted cells. The cells are unescaped; each renderer escapes them."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def format_number(value: float | None, format_spec: str = ".3f") -> str:
    return "-" if value is None else format(value, format_spec)


def format_interval(bounds: Sequence[float] | None, format_spec: str = ".3f") -> str:
    return "-" if bounds is None else " to ".join(format(bound, format_spec) for bound in bounds)


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by the singular or regular plural of `noun`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
