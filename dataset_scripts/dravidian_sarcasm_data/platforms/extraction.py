"""Flattens any JSON value into rows: platform exports, envelopes, posts with comments, and nested replies."""

import re
from collections.abc import Iterator
from typing import Any

from dravidian_sarcasm_data.platforms.registry import detect_platform
from dravidian_sarcasm_data.platforms.types import ExportContext, add_missing_fields, get_object
from dravidian_sarcasm_data.tables.types import Record

PARENT_ID_FIELD = "parent_id"
# The field that holds an object's key, where comments are grouped or indexed by key.
KEY_FIELD = "key"
_REPLY_KEY = re.compile(r"repl(y|ies)|child|answers|responses|sub_?comments|thread", re.IGNORECASE)
_COMMENTS_KEY = re.compile(r"comments|comment_?list", re.IGNORECASE)
_REPLY_TEXT_KEY = re.compile(r"(reply|answer|response)[_ ]?(text|body|content)?", re.IGNORECASE)
_ENVELOPE_KEYS = ("data", "items", "results", "records", "rows", "edges", "statuses")
# Objects that describe the post beside its comments.
_POST_KEYS = ("post", "video")
# Lists whose objects have a text field but are parts of one comment.
_PART_KEY = re.compile(
    r"tags|entities|mentions|attachments|media|runs|segments|translations|edits|history|annotations|spans|tokens",
    re.IGNORECASE,
)


def _find_field(value: Record, role: str, context: ExportContext) -> str | None:
    """Return the first scalar field with `role`. A number under a text name is a count."""
    types = (str, int, float) if role != "text" else (str, type(None))
    fields = (name for name, field in value.items() if isinstance(field, types))
    return next((name for name in fields if context.get_field_role(name) == role), None)


def _find_text_field(value: Record, context: ExportContext, is_reply: bool = False) -> str | None:
    names = (name for name in value if isinstance(value[name], str) and _REPLY_TEXT_KEY.fullmatch(name))
    return _find_field(value, "text", context) or (next(names, None) if is_reply else None)


def _find_comment(value: Any, context: ExportContext, is_reply: bool, in_list: bool = False) -> Record | None:
    """Return the first object with a text field that is inside a list, at any depth of `value`."""
    if isinstance(value, list):
        comments = (_find_comment(item, context, is_reply, in_list=True) for item in value)
    elif not isinstance(value, dict):
        return None
    elif (in_list and _find_text_field(value, context, is_reply)) or detect_platform(value):
        return value
    else:
        fields = (field for name, field in value.items() if not _PART_KEY.search(name))
        comments = (_find_comment(field, context, is_reply, in_list) for field in fields)
    return next((comment for comment in comments if comment is not None), None)


def _find_children(value: Record, text_field: str | None, context: ExportContext) -> dict[str, Record]:
    """Map each field that holds comments to its first comment, which is {} if there is no such object."""
    children = {}
    for name, field in value.items():
        if not isinstance(field, dict | list) or _PART_KEY.search(name):
            continue
        is_named = bool(_REPLY_KEY.search(name) or _COMMENTS_KEY.search(name))
        # Replies may be an object keyed by id.
        comment = _find_comment(field, context, is_named, in_list=name.lower() in ("replies", "children"))
        if comment is not None:
            if is_named or text_field is None or text_field in comment or name in _ENVELOPE_KEYS:
                children[name] = comment
        elif isinstance(field, list):
            is_list_of_texts = name.lower() in ("comments", "replies") and all(type(x) is str for x in field)
            is_row_list = text_field is None and name in ("comments", *_ENVELOPE_KEYS)
            if (
                is_list_of_texts
                or (is_named and not field)
                or (is_row_list and all(type(x) is dict for x in field))
            ):
                children[name] = {}
    return children


def _is_comment(value: Record, text_field: str, children: dict[str, Record], context: ExportContext) -> bool:
    """Whether an object with text and children is a comment, as opposed to a post or an envelope."""
    if all(name in _ENVELOPE_KEYS for name in children):
        return _find_field(value, "id", context) is not None and "status" not in value
    if "comment" in text_field.lower() or any(map(_REPLY_KEY.search, children)):
        return True
    if "title" in value:
        return False
    return all(text_field in child or (not child and text_field == "text") for child in children.values())


def _find_missing_text_field(
    value: Record, children: dict[str, Record], context: ExportContext
) -> str | None:
    """For a comment with replies but no text, such as a deleted one, return its replies' text field."""
    is_comment = "title" not in value and _find_field(value, "id", context) and "replies" in children
    return _find_text_field(children["replies"], context) if is_comment else None


def _extract_replies(
    value: Record, text_field: str, names: list[str], context: ExportContext
) -> Iterator[Record]:
    yield {name: field for name, field in value.items() if name not in names}
    inherited = {name: value[name] for name in value if re.match(r"(?i)video|post_?id", name)}
    if id_field := _find_field(value, "id", context):
        inherited[PARENT_ID_FIELD] = value[id_field]
    for name in names:
        for reply in _extract(value[name], context, is_reply=True):
            # One column holds the text of comments and of replies.
            if (reply_field := _find_text_field(reply, context, is_reply=True)) and text_field not in reply:
                reply = {text_field if key == reply_field else key: field for key, field in reply.items()}
            yield add_missing_fields(reply, inherited)


def _extract_post(
    value: Record, names: list[str], context: ExportContext, is_reply: bool
) -> Iterator[Record]:
    """Yield the comments under `names`, with the post's scalar fields."""
    if paging := get_object(value, "paging"):  # Meta's Graph API
        context.set_next_page("paging.next link", paging.get("next"))
    fields = {name: field for name, field in value.items() if not isinstance(field, dict | list)}
    for name in _POST_KEYS:
        details = {} if name in names else get_object(value, name)
        fields |= {
            f"{name}_{key}": field for key, field in details.items() if not isinstance(field, dict | list)
        }
    is_envelope = all(name in _ENVELOPE_KEYS for name in names) and not fields.keys() & {"title", "id"}
    if not (is_envelope or is_reply) and _find_field(fields, "text", context):
        context.counts["the text of {:,} post(s) is carried to their comments, and is not itself scored"] += 1
    for name in names:
        records = list(_extract(value[name], context, is_reply))
        comment_fields = {key for record in records for key in record}
        inherited = {
            f"post_{key}" if key in comment_fields or context.get_field_role(key) else key: field
            for key, field in ({} if is_envelope or is_reply else fields).items()
        }
        if len(names) > 1 or not (fields or is_envelope or _COMMENTS_KEY.search(name) or len(value) == 1):
            inherited[KEY_FIELD] = name
        yield from (add_missing_fields(record, inherited) for record in records)


def _extract_wrapped(value: Record, context: ExportContext, is_reply: bool) -> Iterator[Record]:
    """Yield the rows of an object that has neither text nor a list of comments."""
    objects = {name: field for name, field in value.items() if isinstance(field, dict)}
    comments = [name for name, field in objects.items() if _find_text_field(field, context, is_reply)]
    if len(comments) > 1 and len(objects) == len(value):  # pandas' "index", or comments by id
        for name, field in objects.items():
            yield from (
                add_missing_fields(row, {KEY_FIELD: name}) for row in _extract(field, context, is_reply)
            )
    elif len(comments) == 1:  # {"kind": "t1", "data": {...}}
        outer_fields = {name: field for name, field in value.items() if name != comments[0]}
        yield from _extract(add_missing_fields(value[comments[0]], outer_fields), context, is_reply)
    else:
        yield value


def _is_titled(value: Any) -> bool:
    return isinstance(value, dict) and "title" in value


def _extract(value: Any, context: ExportContext, is_reply: bool = False) -> Iterator[Record]:
    if isinstance(value, list):
        has_posts = any(_is_titled(item) and isinstance(item.get("comments"), list) for item in value)
        for item in value:
            if has_posts and _is_titled(item) and item.get("comments") is None and not detect_platform(item):
                context.counts["{:,} post(s) have no list of comments"] += 1
            else:
                yield from _extract(item, context, is_reply)
    elif not isinstance(value, dict):
        yield {"text": value}
    elif platform := detect_platform(value):
        yield from platform.extract_records(value, context)
    elif {dict, list}.isdisjoint(map(type, value.values())):
        yield value
    else:
        text_field = _find_text_field(value, context, is_reply)
        children = _find_children(value, text_field, context)
        if not children:
            yield from [value] if text_field else _extract_wrapped(value, context, is_reply)
        elif deleted_field := not text_field and _find_missing_text_field(value, children, context):
            yield from _extract_replies(value | {deleted_field: None}, deleted_field, list(children), context)
        elif text_field and _is_comment(value, text_field, children, context):
            yield from _extract_replies(value, text_field, list(children), context)
        else:
            yield from _extract_post(value, list(children), context, is_reply)


def extract_records(value: Any, context: ExportContext) -> Iterator[Record]:
    """Yield the rows in a top-level JSON value."""
    if isinstance(value, dict) and not any(
        context.get_field_role(name) in ("text", "label") for name in value
    ):
        # An envelope under any key, around rows whose fields have no known name.
        lists = [
            field for field in value.values() if field and type(field) is list and type(field[0]) is dict
        ]
        if len(lists) == 1 and not detect_platform(value) and _find_comment(value, context, False) is None:
            value = lists[0]
    return _extract(value, context)
