"""X (Twitter): API v2 pages, v1.1 posts and account archives. Their text has HTML entities."""

from collections.abc import Iterator

from dravidian_sarcasm_data.platforms.types import (
    ExportContext,
    PlatformAdapter,
    add_missing_fields,
    get_object,
    get_objects,
)
from dravidian_sarcasm_data.tables.types import Record

_PAGE_FIELDS = {"data", "includes", "meta", "errors", "matching_rules", "__twarc"}
_PROBLEM_FIELDS = {
    "title",
    "detail",
    "type",
    "status",
    "errors",
    "reason",
    "client_id",
    "required_enrollment",
}


def _is_page(value: Record) -> bool:
    if not value.keys() <= _PAGE_FIELDS:
        return False
    if "data" not in value:
        return "result_count" in get_object(value, "meta")
    posts = get_objects(value, "data") or [get_object(value, "data")]
    # Other APIs have the same envelope around comments with nested replies.
    has_replies = any("text" in child for post in posts for key in post for child in get_objects(post, key))
    return value["data"] == [] or (
        all("text" in post and "replies" not in post for post in posts) and not has_replies
    )


def _is_error_page(value: Record) -> bool:
    return value.keys() <= _PROBLEM_FIELDS and ("detail" in value or bool(get_objects(value, "errors")))


def _is_post(value: Record) -> bool:
    return ("id_str" in value or "edit_history_tweet_ids" in value) and (
        "text" in value or "full_text" in value
    )


def _matches_export(value: Record) -> bool:
    is_archive_entry = len(value) == 1 and "full_text" in get_object(value, "tweet")
    has_envelope = len(value) > 1 or "data" not in value
    return is_archive_entry or _is_post(value) or _is_error_page(value) or (has_envelope and _is_page(value))


def _convert_post(post: Record) -> Record:
    """Put the untruncated text under `text`, whichever field holds it."""
    text = (
        get_object(post, "note_tweet").get("text")
        or get_object(post, "extended_tweet").get("full_text")
        or post.get("full_text", post.get("text"))
    )
    return {name: value for name, value in post.items() if name != "full_text"} | {"text": text}


def _describe_problem(problem: Record) -> object:
    return problem.get("detail") or problem.get("message") or problem.get("title")


def _extract_records(value: Record, context: ExportContext) -> Iterator[Record]:
    errors = get_objects(value, "errors")
    if _is_error_page(value):
        context.add_error_page(_describe_problem(value) or _describe_problem(next(iter(errors), {})))
    elif _is_page(value):
        context.set_next_page("next_token", get_object(value, "meta").get("next_token"))
        context.counts["the API listed {:,} error(s), for posts or users that it could not return"] += len(
            errors
        )
        users = get_objects(get_object(value, "includes"), "users")
        usernames = {str(user.get("id")): user.get("username") for user in users}
        # Posts under "includes" are those that the results quote or reply to, and are not rows.
        for post in [value["data"]] if get_object(value, "data") else get_objects(value, "data"):
            username = usernames.get(str(post.get("author_id")))
            yield add_missing_fields(_convert_post(post), {"username": username} if username else {})
    else:
        yield _convert_post(get_object(value, "tweet") or value)


TWITTER = PlatformAdapter(_matches_export, _extract_records, member_pattern=r"/data/tweets?(-part\d+)?\.js$")
