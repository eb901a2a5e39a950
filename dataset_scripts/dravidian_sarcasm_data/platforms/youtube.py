"""The YouTube Data API: `commentThreads` and `comments` pages, their items, and error pages."""

from collections.abc import Iterator

from dravidian_sarcasm_data.platforms.markup import convert_html_to_text
from dravidian_sarcasm_data.platforms.types import (
    ExportContext,
    PlatformAdapter,
    add_missing_fields,
    get_object,
    get_objects,
)
from dravidian_sarcasm_data.tables.types import Record

__all__ = ["YOUTUBE", "convert_html_to_text"]

_MISSING_REPLIES = "{:,} replies are missing from its threads; request them with comments.list and parentId"


def _is_resource(value: Record) -> bool:
    return (
        not get_object(value, "snippet").keys().isdisjoint(("topLevelComment", "textDisplay", "textOriginal"))
    )


def _is_page(value: Record) -> bool:
    kind = str(value.get("kind"))
    is_named_page = kind.startswith("youtube#comment") and kind.endswith("ListResponse")
    return is_named_page or any(map(_is_resource, get_objects(value, "items")))


def _is_error_page(value: Record) -> bool:
    # Meta's API and many scrapers share Google's shape.
    return bool(value.get("error")) and value.keys() <= {"error", "code", "status", "message"}


def _matches_export(value: Record) -> bool:
    if value.keys().isdisjoint(("snippet", "items", "kind", "error")):
        return False
    return _is_resource(value) or _is_page(value) or _is_error_page(value)


def _convert_comment(resource: Record) -> Record:
    snippet = get_object(resource, "snippet")
    text = snippet.get("textOriginal")
    # `textDisplay` is HTML unless the request had textFormat=plainText, which the page does not record.
    if text is None and isinstance(snippet.get("textDisplay"), str):
        text = convert_html_to_text(snippet["textDisplay"])
    return {"id": resource.get("id"), "text": text, **snippet}


def _extract_thread(resource: Record, context: ExportContext) -> Iterator[Record]:
    snippet = get_object(resource, "snippet")
    thread = {name: value for name, value in snippet.items() if name != "topLevelComment"}
    top_level = _convert_comment({"id": resource.get("id"), **get_object(snippet, "topLevelComment")})
    yield add_missing_fields(top_level, thread)
    replies = get_objects(get_object(resource, "replies"), "comments")
    inherited = {"parentId": top_level["id"]} | (
        {"videoId": thread["videoId"]} if "videoId" in thread else {}
    )
    for reply in replies:
        yield add_missing_fields(_convert_comment(reply), inherited)
    if isinstance(reply_count := thread.get("totalReplyCount"), int):
        context.counts[_MISSING_REPLIES] += max(reply_count - len(replies), 0)


def _extract_records(value: Record, context: ExportContext) -> Iterator[Record]:
    if _is_error_page(value):
        context.add_error_page(get_object(value, "error").get("message") or value["error"])
        return
    context.is_plain_text = True
    resources = [value]
    if not _is_resource(value):
        resources = get_objects(value, "items")
        context.set_next_page("nextPageToken", value.get("nextPageToken"))
    for resource in resources:
        snippet = get_object(resource, "snippet")
        if "topLevelComment" in snippet:
            yield from _extract_thread(resource, context)
        else:
            if "parentId" in snippet and context.counts[_MISSING_REPLIES]:
                context.counts[_MISSING_REPLIES] -= 1
            yield _convert_comment(resource)


YOUTUBE = PlatformAdapter(_matches_export, _extract_records)
