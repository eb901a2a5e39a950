"""Column names: comparison, de-duplication and display. This module imports no Arrow."""

import re
from collections.abc import Iterable, Sequence


def normalize_column_name(name: str) -> str:
    """Remove case, spacing and the numeric suffix of a repeated name."""
    return re.sub(r" \(\d+\)$|[\s_\-\ufeff]", "", name.casefold())


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Add a numeric suffix to each repeated name: text, text (2)."""
    unique_names: dict[str, None] = {}
    counts: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in unique_names:
            counts[name] = counts.get(name, 1) + 1
            candidate = f"{name} ({counts[name]})".strip()
        unique_names[candidate] = None
    return list(unique_names)


def generate_column_name(index: int) -> str:
    return f"column {index + 1}"


def format_names(names: Sequence[str], limit: int = 20) -> str:
    """List the first `limit` names for a one-line message."""
    suffix = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(repr(name[:80]) for name in names[:limit]) + suffix
