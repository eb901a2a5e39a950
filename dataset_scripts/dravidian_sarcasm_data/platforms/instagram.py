"""Instagram's "Download your information", in JSON."""

from collections.abc import Iterator

from dravidian_sarcasm_data.platforms.types import (
    ExportContext,
    PlatformAdapter,
    add_missing_fields,
    get_object,
    get_objects,
)
from dravidian_sarcasm_data.tables.types import Record

_LIST_KEYS = ("comments_media_comments", "comments_reels_comments", "comments_story_comments")


def _matches_export(value: Record) -> bool:
    return not value.keys().isdisjoint(("string_map_data", "label_values", *_LIST_KEYS))


def _convert_entry(entry: Record) -> Record:
    """Flatten an entry. Its layout depends on the date of the download."""
    record = {
        name: field.get("value") or field.get("timestamp") or None
        for name, field in get_object(entry, "string_map_data").items()
        if isinstance(field, dict)
    }
    for field in get_objects(entry, "label_values"):
        if isinstance(field.get("label"), str):
            record[field["label"]] = field.get("value", field.get("timestamp_value"))
    for field in get_objects(entry, "string_list_data")[:1]:
        record |= {"Comment": field.get("value"), "Time": field.get("timestamp")}
    flattened_keys = ("string_map_data", "label_values", "string_list_data")
    return add_missing_fields(
        record, {key: value for key, value in entry.items() if key not in flattened_keys}
    )


def _extract_records(value: Record, context: ExportContext) -> Iterator[Record]:
    context.is_plain_text = True
    if value.keys().isdisjoint(_LIST_KEYS):
        yield _convert_entry(value)
    for key in _LIST_KEYS:
        yield from map(_convert_entry, get_objects(value, key))


INSTAGRAM = PlatformAdapter(
    _matches_export,
    _extract_records,
    member_pattern=r"/comments/(post_comments(_\d+)?|reels_comments|hype)\.json$",
)
