import json

import pytest
from tests.data.helpers import EXAMPLE_TEXTS, FILES, FIXTURES, StreamedInput, write_zip

from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.errors import InputError

FACEBOOK_EXPORT = {
    "comments_v2": [
        {
            "timestamp": 1,
            "data": [
                {"comment": {"timestamp": 1, "comment": "படம்".encode().decode("latin-1"), "author": "A"}}
            ],
            "title": "A commented on a post.",
        },
        {
            "timestamp": 2,
            "attachments": [{"data": [{"media": {"uri": "sticker.png"}}]}],
            "title": "A replied.",
        },
    ]
}
TWITTER_ARCHIVE = "window.YTD.tweets.part0 = " + json.dumps(
    [{"tweet": {"id_str": "1", "full_text": "mass &amp; class", "entities": {"hashtags": [{"text": "x"}]}}}],
    indent=2,
)


@pytest.mark.parametrize("path", sorted((FIXTURES / "exports").iterdir()), ids=lambda path: path.name)
def test_youtube_exporters_give_the_same_four_comments(path):
    comments = read_comments(path)
    assert comments.ids == ["c1", "c2", "c3", "c3.r1"]
    assert comments.texts[3] == '@viewer1 ithu kandittu urakkam vannu & "nanni"'


def test_youtube_api_html_is_decoded_exactly_once(stream_content):
    page = {"items": [{"id": "c", "snippet": {"textDisplay": '<a href="x">1:05</a><br>&lt;b&gt; &amp;amp;'}}]}
    result = stream_content(f"{json.dumps(page)}\n{json.dumps(page)}\n", "in.json")
    assert result.texts == result.get_column("text") == ["1:05\n<b> &amp;"] * 2


def test_youtube_api_plain_text_keeps_typed_brackets():
    assert StreamedInput(FILES / "api_plain.json").texts == ["Vijay <Ajith fans> mass"]


def test_youtube_api_notes_missing_pages_and_replies():
    first_page, all_pages = (
        StreamedInput(FILES / "api_first_page.json"),
        StreamedInput(FILES / "api_concat.json"),
    )
    assert "nextPageToken" in first_page.notes and "35 replies are missing" in first_page.notes
    assert "nextPageToken" not in all_pages.notes
    assert all_pages.texts == [*first_page.texts, "mass bro"]


def test_youtube_api_error_page_is_named_and_is_no_row(stream_content):
    result = StreamedInput(FILES / "api_error_page.jsonl")
    assert result.texts == ["mass bro"]
    assert "line 2 is an API error page" in result.notes and "quota" in result.notes
    with pytest.raises(InputError, match=r"API error page.*disabled"):
        stream_content({"error": {"code": 403, "message": "Comments are disabled."}}, "in.json")


def test_ytdlp_playlist_gives_each_videos_comments():
    result = StreamedInput(FILES / "ytdlp_playlist.json")
    assert (result.texts, result.get_column("video_id")) == (["padam semma"] * 2, ["v1", "v3"])


def test_ytdlp_video_without_comments_names_the_missing_flag():
    with pytest.raises(InputError, match="--write-comments"):
        StreamedInput(FILES / "ytdlp_disabled.info.json")
    result = StreamedInput([FILES / "ytdlp_disabled.info.json", FILES / "ytdlp_playlist.json"])
    assert len(result.rows) == 2 and "--write-comments" in result.notes


def test_takeout_segments_are_joined_and_the_cell_is_unchanged(stream_content):
    result = StreamedInput(FILES / "takeout.csv")
    assert result.texts == [EXAMPLE_TEXTS[9], f"1:12 {EXAMPLE_TEXTS[3]}", "बहुत अच्छा"]
    assert result.rows[2]["Comment text"] == '{"text":"बहुत अच्छा"}'
    older_export = 'ID,கருத்து\n1,"{""takeoutSegments"":[{""text"":""a <b>""},{""text"":"" c""}]}"\n'
    assert stream_content(older_export).texts == ["a <b> c"]


def test_instagram_comments_are_flattened_and_repaired(stream_content):
    result = StreamedInput(FILES / "instagram.json")
    assert result.texts == [EXAMPLE_TEXTS[9], "padam semma 🔥"] and result.rows[0]["Media Owner"] == "page1"
    older_export = {
        "comments_media_comments": [{"title": "p", "string_list_data": [{"value": "a", "timestamp": 5}]}]
    }
    assert stream_content(older_export, "in.json").rows == [{"Comment": "a", "Time": 5, "title": "p"}]


def test_facebook_comments_are_flattened_and_repaired(stream_content):
    result = stream_content(FACEBOOK_EXPORT, "in.json")
    assert (result.texts, result.get_column("timestamp")) == (["படம்", None], [1, 2])


def test_twitter_pages_give_their_posts_with_usernames():
    result = StreamedInput(FILES / "twitter_pages.jsonl")
    assert (result.get_column("id"), result.get_column("username")) == (["10", "11", "20"], ["viewer1"] * 3)


def test_twitter_includes_errors_and_empty_pages_are_not_rows(stream_content):
    pages = [
        {"meta": {"result_count": 0}},
        {"title": "Too Many Requests", "detail": "Too Many Requests", "type": "about:blank", "status": 429},
        {
            "data": [{"id": "1", "text": "cut…", "note_tweet": {"text": "whole &lt;3"}}],
            "includes": {"tweets": [{"id": "0", "text": "quoted"}]},
            "errors": [{"detail": "Could not find tweet"}],
            "meta": {"result_count": 1, "next_token": "t"},
        },
    ]
    result = stream_content("\n".join(map(json.dumps, pages)), "in.jsonl")
    assert result.texts == ["whole <3"]
    assert all(part in result.notes for part in ("line 2 is an API error page", "next_token", "1 error(s)"))


@pytest.mark.parametrize(
    ("name", "content", "expected_text"),
    [
        ("data/tweets.js", TWITTER_ARCHIVE, "mass & class"),
        ("your_facebook_activity/comments_and_reactions/comments.json", FACEBOOK_EXPORT, "படம்"),
        ("activity/comments/post_comments_1.json", (FILES / "instagram.json").read_bytes(), EXAMPLE_TEXTS[9]),
        (
            "Takeout/YouTube and YouTube Music/comments/comments(1).csv",
            (FILES / "takeout.csv").read_bytes(),
            EXAMPLE_TEXTS[9],
        ),
    ],
    ids=["twitter", "facebook", "instagram", "takeout"],
)
def test_account_archive_gives_its_comments_but_not_its_private_messages(
    tmp_path, name, content, expected_text
):
    members = {"messages/inbox/message_1.json": {"messages": [{"content": "private"}]}, name: content}
    result = StreamedInput(write_zip(tmp_path / "account.zip", members))
    assert result.texts[0] == expected_text and "private" not in result.texts
    assert "skipped 1 other file" in result.notes
