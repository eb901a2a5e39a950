import html

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.data.helpers import EXAMPLE_TEXTS, FILES, StreamedInput, write_file

from dravidian_sarcasm import Detector
from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.comments.texts import TextProblem, repair_texts


def test_html_is_decoded_under_any_column_name_and_the_cell_is_unchanged():
    result = StreamedInput(FILES / "youtube_html.csv")
    assert result.texts == ["1:12 kathai enga da", "kathai\nenga da\n\n", f'"{EXAMPLE_TEXTS[3]}"']
    assert result.rows[1] == {"Comment": "kathai<br>enga da<br><br>"}


@pytest.mark.parametrize(
    "text",
    [
        *(
            "<3",
            "a < b",
            "a<b and c>d",
            "<Ajith fans>",
            "R&D",
            "x?a=1&copy=2",
            "&nope;",
            "<script>x</script>",
        ),
        *(
            "<img src=x onerror=alert(1)>",
            '{"text": broken',
            "café “mass”…",
            "enna da ???",
            "????",
            "super ?? ??",
        ),
    ],
)
def test_typed_text_is_unchanged(text):
    repaired = repair_texts(pa.array([text, f"{text}<br>"]))
    assert repaired.texts.to_pylist() == [text, f"{text}\n"] and not repaired.is_lost.any()


@given(st.text("ab<>&;#\"' 3/பட்🙄\n", max_size=20))
def test_repair_inverts_html_escaping(text):
    assert repair_texts(pa.array([html.escape(text).replace("\n", "<br>")])).texts.to_pylist() == [text]


def test_emphasis_tags_are_not_scored_but_are_displayed(stream_content):
    result = stream_content("text\n<b>x</b>\n<b>y</b><br>z\n")
    assert (result.texts, result.display_texts) == (["x", "y\nz"], ["<b>x</b>", "y\nz"])


def test_markup_option_overrides_detection(stream_content):
    content = "text\n<h1>a</h1><br>\n"
    assert stream_content(content, markup="none").texts == ["<h1>a</h1><br>"]
    assert stream_content(content, markup="html").texts == ["a\n"]


def test_mojibake_is_repaired_and_the_cell_is_unchanged():
    result = StreamedInput(FILES / "mojibake.json")
    assert result.texts == [EXAMPLE_TEXTS[9], EXAMPLE_TEXTS[2]]
    assert result.rows[0]["comment"] == EXAMPLE_TEXTS[9].encode().decode("latin-1")
    assert repair_texts(pa.array(["semma 😂".encode().decode("cp1252")])).texts.to_pylist() == ["semma 😂"]


def test_letters_saved_as_question_marks_are_not_scored():
    result = StreamedInput(FILES / "excel_ansi_lost.csv")
    lost_indexes = [index for index, text in enumerate(result.texts) if text is None]
    assert lost_indexes == [2, 5, 6, 9] and "4 row(s)" in result.notes and "CSV UTF-8" in result.notes
    assert result.problems[2] == TextProblem.LOST_CHARACTERS and result.problems.count(None) == 8


def test_single_run_of_question_marks_is_lost_only_in_a_damaged_column():
    assert repair_texts(pa.array(["???? ??????", "mass ?????"])).is_lost.tolist() == [True, True]
    assert repair_texts(pa.array(["???? ??????", "mass ?????", "படம்"])).is_lost.tolist() == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("name", "problem"),
    [("total_footer.csv", TextProblem.TOTAL_ROW), ("concatenated.csv", TextProblem.REPEATED_HEADER)],
)
def test_header_and_total_rows_are_kept_but_are_not_comments(name, problem):
    result = StreamedInput(FILES / name)
    assert len(result.rows) == 13 and list(filter(None, result.texts)) == EXAMPLE_TEXTS
    assert list(filter(None, result.problems)) == [problem]
    assert read_comments(FILES / name).labels.tolist() == [0, 1] * 6


@pytest.mark.parametrize(
    ("content", "expected_texts"),
    [
        ("text,likes\nTotal,3\nmass,5\nTotal,8\n", ["Total", "mass", None]),
        ("text,label\nmass,0\naverage,1\n", ["mass", "average"]),
        ("text,likes\nmass,5\naverage,3\n", ["mass", "average"]),
        ("author,text\nTotal,mass\nGrand Total,\n", ["mass", None]),
        ("id,text,likes\n1,mass,5\n,Total,5\n", ["mass", None]),
        ('id,text\n1,text\n\ufeff"id","text"\n2,b\n', ["text", None, "b"]),
        ("text\na\ntext\nb\n", ["a", None, "b"]),
    ],
)
def test_special_rows_are_told_from_comments_with_the_same_word(stream_content, content, expected_texts):
    assert stream_content(content).texts == expected_texts


def test_repair_can_be_disabled_for_a_released_corpus(tmp_path):
    texts = ["a<br>b &amp; c", "???? ??????", "à®ªà®Ÿà®®", "text"]
    path = write_file(tmp_path / "in.csv", "\n".join(["text", *texts]))
    assert read_comments(path, repair_text=False).texts == texts


def test_lone_surrogate_in_json_scores_as_in_the_detector(stream_content):
    detector = Detector.from_pretrained("fire2024-tamil")
    texts = stream_content('{"text": "semma \\ud83d"}\n{"text": "se\\udc00mma"}', "in.jsonl").texts
    assert detector.scores(texts).tolist() == detector.scores(["semma \ud83d", "se\udc00mma"]).tolist()
