"""The interface of a platform adapter, and the state of one file's extraction."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dravidian_sarcasm_data.tables.types import Record

MAX_ERROR_NOTES = 5


@dataclass
class ExportContext:
    """What adapters learn about one file, beyond its rows.

    Attributes:
        get_field_role: Maps a field name to "text", "text-like", "id", "label" or None.
        location: The current JSON value's location, such as "line 3".
        notes: Messages by key. A later page may replace or remove an earlier page's message.
        counts: Sums by message template, in which `{}` stands for the sum.
        is_plain_text: The platform stores comments as typed, so tags and entities in them are text.
    """

    get_field_role: Callable[[str], str | None]
    location: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    is_plain_text: bool = False
    error_count: int = 0

    def add_error_page(self, reason: object) -> None:
        self.error_count += 1
        if self.error_count > MAX_ERROR_NOTES:
            self.counts["{:,} more error page(s) follow"] += 1
            return
        summary = " ".join(str(reason).split())[:200]
        self.notes[f"error {self.error_count}"] = (
            f"{self.location} is an API error page ({summary!r}), so its comments are missing"
        )

    def set_next_page(self, token_name: str, token: object) -> None:
        """Record whether the latest page refers to another."""
        self.notes.pop("next page", None)
        if token:
            self.notes["next page"] = f"its last page has a {token_name}, so later pages are missing from it"

    def format_notes(self) -> list[str]:
        counted = (template.format(count) for template, count in self.counts.items() if count)
        return [*self.notes.values(), *counted]


class PlatformAdapter(NamedTuple):
    """One platform's export. Every field is optional.

    Attributes:
        matches_export: Whether a JSON object is one of the platform's pages or comments.
        extract_records: The rows in such an object.
        member_pattern: A regular expression for the paths of the comment files in the platform's archive.
        cell_pattern: A regular expression, valid in both `re` and Arrow, for an encoded text cell.
        decode_cell: The comment in such a cell, or None if the cell is ordinary text after all.
    """

    matches_export: Callable[[Record], bool] = lambda _: False
    extract_records: Callable[[Record, ExportContext], Iterable[Record]] = lambda value, _: [value]
    member_pattern: str | None = None
    cell_pattern: str | None = None
    decode_cell: Callable[[str], str | None] = lambda _: None


def get_object(parent: Record, key: str) -> Record:
    """Return `parent[key]` if it is an object, else an empty one."""
    return value if isinstance(value := parent.get(key), dict) else {}


def get_objects(parent: Record, key: str) -> list[Record]:
    """Return the objects in the list `parent[key]`, if there is one."""
    values: Any = parent.get(key)
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def add_missing_fields(record: Record, defaults: Record) -> Record:
    return record | {name: value for name, value in defaults.items() if name not in record}
