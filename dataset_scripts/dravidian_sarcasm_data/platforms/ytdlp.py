"""yt-dlp's info JSON, for a video or a playlist."""

from collections.abc import Iterator

from dravidian_sarcasm_data.platforms.types import (
    ExportContext,
    PlatformAdapter,
    add_missing_fields,
    get_objects,
)
from dravidian_sarcasm_data.tables.types import Record

_INFO_FIELDS = ("formats", "extractor", "extractor_key", "webpage_url")
_INFO_TYPES = ("playlist", "multi_video", "video", "url")
_NO_COMMENTS = (
    "{:,} video(s) have no comments; run yt-dlp with --write-comments, and check that comments are turned on"
)


def _matches_export(value: Record) -> bool:
    if "id" not in value or "text" in value:
        return False
    if "title" in value and (value.get("_type") in _INFO_TYPES or not value.keys().isdisjoint(_INFO_FIELDS)):
        return True
    return any(comment.get("parent") == "root" for comment in get_objects(value, "comments"))


def _extract_records(info: Record, context: ExportContext) -> Iterator[Record]:
    context.is_plain_text = True
    if "entries" in info or info.get("_type") == "playlist":
        entries = get_objects(info, "entries")
        if not entries:
            context.notes["playlist"] = "it describes a playlist, whose comments are in each video's own file"
        for entry in entries:
            yield from _extract_records(entry, context)
        return
    comments = get_objects(info, "comments")
    context.counts[_NO_COMMENTS] += not comments
    video = {"video_id": info.get("id")} | ({"title": info["title"]} if "title" in info else {})
    for comment in comments:
        yield add_missing_fields(comment, video)


YTDLP = PlatformAdapter(_matches_export, _extract_records)
