import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.data.helpers import FILES, StreamedInput, write_file

from dravidian_sarcasm_data.errors import InputError


def test_nested_replies_are_rows_with_their_parents_id():
    result = StreamedInput(FILES / "nested_replies.json")
    assert result.get_column("id") == ["a", "a.1", "a.2", "b"]
    assert result.get_column("parent_id") == [None, "a", "a", None]


@pytest.mark.parametrize("key", ["replies", "children", "comments", "பதில்கள்", "items"])
@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
def test_replies_are_found_under_any_key_at_any_depth(stream_content, key, name):
    thread = {"id": 1, "text": "a", key: [{"id": 2, "text": "b", key: [{"id": 3, "text": "c", key: []}]}]}
    content = [thread, thread] if name == "in.json" else f"{json.dumps(thread)}\n" * 2
    result = stream_content(content, name)
    assert (result.texts, result.get_column("parent_id")) == (list("abcabc"), [None, 1, 2] * 2)


@pytest.mark.parametrize(
    "thread",
    [
        {"id": "a", "comment": "first", "replies": [{"reply": "second"}]},
        {"id": "a", "commentText": "first", "replies": [{"text": "second"}]},
        {"id": "a", "comment": "first", "replies": ["second"]},
        {"id": "a", "message": "first", "comments": {"data": [{"message": "second"}], "paging": {}}},
        {"id": "a", "text": "first", "replies": {"edges": [{"node": {"text": "second"}}]}},
        {
            "kind": "t1",
            "data": {"id": "a", "body": "first", "replies": {"children": [{"data": {"body": "second"}}]}},
        },
    ],
)
def test_reply_text_joins_its_parents_column(stream_content, thread):
    result = stream_content([thread], "in.json")
    assert (result.texts, result.get_column("parent_id")) == (["first", "second"], [None, "a"])


def test_comment_without_text_keeps_its_row_and_its_replies(stream_content):
    result = stream_content([{"id": "a", "replies": [{"id": "b", "text": "x"}]}], "in.json")
    assert (result.texts, result.get_column("parent_id")) == ([None, "x"], [None, "a"])


def test_replies_are_found_inside_an_envelope_like_that_of_the_x_api(stream_content):
    document = {"data": [{"id": "a", "text": "x", "children": [{"id": "b", "text": "y"}]}], "meta": {}}
    assert stream_content(document, "in.json").texts == ["x", "y"]


def test_parts_of_a_comment_are_not_rows(stream_content):
    comment = {"text": "a", "hashtags": [{"text": "x"}], "quoted": {"text": "y"}, "likes": [{"name": "z"}]}
    assert stream_content([comment], "in.json").rows == [comment]


def test_post_fields_are_carried_to_its_comments(stream_content):
    result = StreamedInput(FILES / "posts_with_comments.json")
    assert result.get_column("title") == ["Trailer one", "Trailer one", "Trailer two"]
    posts = [
        {
            "id": "p",
            "author": "studio",
            "content": "New trailer",
            "comments": [{"author": "anbu", "text": "a"}],
        },
        {"id": "q", "author": "studio", "content": "Teaser", "comments": []},
    ]
    assert stream_content(posts, "in.json").rows == [
        {
            "author": "anbu",
            "text": "a",
            "post_id": "p",
            "post_author": "studio",
            "post_content": "New trailer",
        }
    ]


@pytest.mark.parametrize(
    "wrap", [lambda comment: comment, lambda comment: [comment]], ids=["index", "groups"]
)
def test_comments_under_keys_keep_their_key(stream_content, wrap):
    rows = stream_content({"v1": wrap({"text": "a"}), "v2": wrap({"text": "b"})}, "in.json").rows
    assert rows == [{"text": "a", "key": "v1"}, {"text": "b", "key": "v2"}]


def test_named_text_column_is_found_in_nested_replies(stream_content):
    document = {"export": [{"id": "a", "say": "x", "more": [{"id": "b", "say": "y"}]}]}
    assert stream_content(document, "in.json", text_column="say").texts == ["x", "y"]


KEY_NAMES = (
    "id text comments replies items data snippet topLevelComment textDisplay error errors message meta title "
    "entries _type tweet full_text string_map_data comments_v2 comment timestamp columns values"
)
KEYS = st.sampled_from(KEY_NAMES.split())
VALUES = st.recursive(
    st.sampled_from([None, 1, "a b", True]),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(KEYS, children, max_size=4),
    max_leaves=12,
)


@given(VALUES)
def test_any_json_value_is_read_or_refused_in_one_line(tmp_path_factory, value):
    path = write_file(tmp_path_factory.getbasetemp() / "any.json", json.dumps(value))
    try:
        result = StreamedInput(path)
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        assert len(result.texts) == result.table.row_count


def test_post_without_comments_is_no_row(stream_content):
    result = stream_content([{"title": "T", "comments": ["a"]}, {"title": "U", "text": "a post"}], "in.json")
    assert (
        result.rows == [{"text": "a", "title": "T"}] and "1 post(s) have no list of comments" in result.notes
    )


def test_video_object_beside_the_comments_is_carried_to_them(stream_content):
    document = {"video": {"id": "v", "title": "T"}, "comments": [{"text": "a"}]}
    assert stream_content(document, "in.json").rows == [{"text": "a", "video_id": "v", "video_title": "T"}]


def test_replies_may_be_keyed_by_id(stream_content):
    thread = {"id": "a", "text": "x", "replies": {"r1": {"text": "y"}, "r2": {"text": "z"}}}
    assert stream_content([thread], "in.json").texts == ["x", "y", "z"]


def test_error_line_among_flat_rows_is_reported_once(stream_content):
    result = stream_content('{"text": "a"}\n{"error": "quota", "message": "try later"}\n', "in.jsonl")
    assert result.texts == ["a"] and result.notes.count("error page") == 1 and "line 2" in result.notes
