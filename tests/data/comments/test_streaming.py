import pytest
from tests.data.helpers import EXAMPLE_TEXTS, FILES, StreamedInput, write_file

from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.streaming import create_comment_table, list_columns, open_comment_tables
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import reading


def test_open_comment_tables_unites_columns_and_adds_the_source_file(tmp_path):
    first = write_file(tmp_path / "a.csv", "Video ID,text,likes\nv1,a,007\n")
    second = write_file(tmp_path / "b.json", [{"comment": "b", "videoId": "v2", "likes": 5, "cid": "c"}])
    result = StreamedInput([first, second])
    assert result.rows == [
        {
            "Video ID": "v1",
            "text": "a",
            "likes": "007",
            "comment": None,
            "cid": None,
            "source_file": str(first),
        },
        {
            "Video ID": "v2",
            "text": None,
            "likes": "5",
            "comment": "b",
            "cid": "c",
            "source_file": str(second),
        },
    ]
    assert result.texts == ["a", "b"]
    assert [batch.ids and batch.ids.to_pylist() for batch in result.batches] == [None, ["c"]]
    assert "a.csv: text column 'text'" in result.notes and "b.json: text column 'comment'" in result.notes


def test_open_comment_tables_keeps_an_existing_source_file_column(tmp_path):
    write_file(tmp_path / "a.csv", "text,source_file\na,old.csv\n")
    assert StreamedInput(tmp_path).rows == [
        {"text": "a", "source_file": "old.csv", "source_file (2)": f"{tmp_path}/a.csv"}
    ]


def test_open_comment_tables_streams_in_batches_with_rising_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_ROWS", 2_000)
    paths = [write_file(tmp_path / f"{name}.txt", f"{name} padam semma mass bro\n" * 9_000) for name in "ab"]
    batches = StreamedInput(paths).batches
    progress = [batch.progress for batch in batches]
    assert progress == sorted(progress) and 0 < progress[0] < 0.5 and progress[-1] == 1
    assert max(len(batch.rows) for batch in batches) < 4_000
    assert [position for batch in batches for position in batch.positions] == [*range(1, 9_001)] * 2


def test_open_comment_tables_refuses_an_output_among_its_inputs(tmp_path):
    path = write_file(tmp_path / "a.csv", "text\na\n")
    with (
        pytest.raises(InputError, match="would replace the input"),
        open_comment_tables(tmp_path, output_paths=[path]),
    ):
        pass


def test_context_column_is_repaired_like_the_text(stream_content):
    (batch,) = stream_content("text,parent\na,b<br>c\n", context_column="Parent").batches
    assert batch.contexts.to_pylist() == ["b\nc"]


def test_create_comment_table_leaves_its_texts_unchanged():
    (batch,) = create_comment_table("--text", ["a<br>", "text", None]).batches
    assert batch.texts.to_pylist() == ["a<br>", "text", None]


def test_list_columns_names_the_text_column_only_if_it_is_unambiguous():
    assert list_columns(FILES / "comments.zip") == (["id", "text", "label"], "text")
    assert list_columns(FILES / "tweettext_and_annotator_comment.csv")[1] is None


@pytest.mark.parametrize(
    ("header", "other_cell", "expected_column"),
    [
        ("tweet_text,comment", "ok", None),
        ("headline,comment", "ok", None),
        ("Tamil comment,comments", "note {}", None),
        ("headline,content", "{}", None),
        ("review_text,review", "{}", "review_text"),
        ("text,translated_text", "the film number {} is good", "text"),
        ("comment,video_title", "New trailer", "comment"),
        ("comment,caption", "New trailer", "comment"),
    ],
)
def test_text_column_is_the_comments_or_a_refusal_that_lists_both(
    stream_content, header, other_cell, expected_column
):
    rows = (f'"{text}",{other_cell.format(index)}' for index, text in enumerate(EXAMPLE_TEXTS))
    content = "\n".join([header, *rows])
    if expected_column:
        assert f"text column {expected_column!r}" in stream_content(content).notes
    else:
        with pytest.raises(InputError) as error:
            stream_content(content)
        assert error.value.parameter == "text_column"
        assert all(repr(name) in str(error.value) for name in header.split(","))


def test_read_options_reject_an_unknown_choice():
    with pytest.raises(InputError, match="header must be one of yes, no, got 'maybe'"):
        ReadOptions(header="maybe")
