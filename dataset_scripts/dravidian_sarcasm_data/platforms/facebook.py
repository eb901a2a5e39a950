"""Facebook's "Download your information", in JSON."""

from collections.abc import Iterator

from dravidian_sarcasm_data.platforms.types import (
    ExportContext,
    PlatformAdapter,
    add_missing_fields,
    get_object,
    get_objects,
)
from dravidian_sarcasm_data.tables.types import Record

_LIST_KEYS = ("comments_v2", "group_comments_v2")


def _get_comments(entry: Record) -> list[Record]:
    return [comment for item in get_objects(entry, "data") if (comment := get_object(item, "comment"))]


def _matches_export(value: Record) -> bool:
    return not value.keys().isdisjoint(_LIST_KEYS) or ("timestamp" in value and bool(_get_comments(value)))


def _extract_records(value: Record, context: ExportContext) -> Iterator[Record]:
    context.is_plain_text = True
    is_entry = value.keys().isdisjoint(_LIST_KEYS)
    for entry in [value] if is_entry else (entry for key in _LIST_KEYS for entry in get_objects(value, key)):
        entry_fields = {name: field for name, field in entry.items() if name != "data"}
        # A comment that is only a sticker or a photo has no "data".
        for comment in _get_comments(entry) or [{"comment": None}]:
            yield add_missing_fields(comment, entry_fields)


FACEBOOK = PlatformAdapter(
    _matches_export,
    _extract_records,
    member_pattern=r"/(comments_and_reactions/comments|groups/your_comments_in_groups)(_\d+)?\.json$",
)
