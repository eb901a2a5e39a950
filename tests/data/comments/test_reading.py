import logging

import pytest
from tests.data.helpers import FILES, write_file

from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import parse_label


@pytest.fixture
def read_content(tmp_path):
    return lambda content, **options: read_comments(write_file(tmp_path / "in.csv", content), **options)


def format_labeled_csv(labels):
    return "text,label\n" + "".join(f"nalla padam,{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        (1, ["Sarcastic", " sarcastic ", "1", "1.0", "+1", "TRUE", "Y", "LABEL_1", "__label__sarcastic"]),
        (0, ["Non-Sarcastic", "non sarcastic", "not_sarcastic", "0", "N", "LABEL_0", "NOT_SARCASM"]),
        (-1, ["", None, "-1"]),
        (None, ["2", "0.7", "ironic", "-", "-sarcastic", "0-1"]),
    ],
)
def test_parse_label_accepts_common_spellings(label, spellings):
    assert [parse_label(spelling) for spelling in spellings] == [label] * len(spellings)


@pytest.mark.parametrize(
    "name", ["label_pm.csv", "label_yn.csv", "label_hf.csv", "float_ids.csv", "pairs.json"]
)
def test_read_comments_gives_plain_labels_and_ids_for_other_schemes(name):
    comments = read_comments(FILES / name, require=["label"])
    assert comments.labels.tolist() == [0, 1] * 6
    assert comments.ids == (None if name == "pairs.json" else [str(number) for number in range(1, 13)])


@pytest.mark.parametrize(
    ("cells", "positive_label", "expected_labels"),
    [
        (["1", "-1", ""], None, [1, 0, -1]),
        (["1", "0", "-1"], None, [1, 0, -1]),
        (["-1", "-1"], None, [-1, -1]),
        (["irony", "Literal", "", "other"], "IRONY", [1, 0, -1, 0]),
        (["1.0", "2.0"], "2", [0, 1]),
        (["0", "1", "-1"], "0", [1, 0, -1]),
        (["-1", "1"], "-1", [1, 0]),
        (["Sarcastic", "Non-sarcastic"], "irony", [1, 0]),
    ],
)
def test_label_scheme_is_detected_or_mapped(read_content, cells, positive_label, expected_labels):
    assert (
        read_content(format_labeled_csv(cells), positive_label=positive_label).labels.tolist()
        == expected_labels
    )


@pytest.mark.parametrize("cells", [["irony", "literal"], ["0", "1"]])
def test_positive_label_that_never_occurs_is_refused(read_content, cells):
    with pytest.raises(InputError, match=f"no row has the label 'ironic'.*{cells[0]!r}") as error:
        read_content(format_labeled_csv(cells), positive_label="ironic")
    assert error.value.parameter == "positive_label"


def test_columns_are_found_by_known_names_in_any_case(read_content):
    comments = read_content("Comment ID,COMMENT_TEXT,Labels\n 7 ,mass,sarcastic\n8,,\n")
    assert (comments.ids, comments.texts, list(comments.labels)) == (["7", "8"], ["mass", ""], [1, -1])


def test_ambiguous_text_column_lists_the_columns_and_names_the_parameter(read_content):
    with pytest.raises(InputError, match=r"'text', 'Comment'.*text_column"):
        read_content("text,Comment\na,b\n")
    with pytest.raises(InputError, match=r"'one', 'two'.*text_column"):
        read_content("one,two\na,b\n")
    assert read_content("Title\none,two\na,b\n", text_column="TWO").texts == ["b"]


def test_unknown_label_is_reported_on_its_line(read_content):
    with pytest.raises(InputError, match=r"in\.csv, line 5: unknown label 'maybe'.*positive_label"):
        read_content('text,label\n"a\nb",0\n\nc,maybe\n')


def test_category_of_another_kind_is_not_a_label(read_content):
    assert read_content("text,category\na,Music\n").labels is None


def test_predicted_labels_are_never_taken_for_gold(read_content):
    with pytest.raises(InputError, match="no label column"):
        read_content("text,sarcasm_label\na,Sarcastic\n", require=["label"])


def test_read_comments_logs_the_columns_and_sheet(caplog):
    with caplog.at_level(logging.INFO, "dravidian_sarcasm_data"):
        read_comments(FILES / "data_and_summary.xlsx")
    assert "text column 'text', label column 'label', sheet 'data'" in caplog.text


def test_read_comments_reads_a_directory_with_one_label_scheme_for_each_file(tmp_path):
    write_file(tmp_path / "a.csv", format_labeled_csv([-1, 1]))
    write_file(tmp_path / "b.tsv", "id\tcomment\tlabel\nx\tmass\t0\n")
    comments = read_comments(tmp_path)
    assert (comments.labels.tolist(), comments.ids) == ([0, 1, 0], ["", "", "x"])
    assert comments.describe_row(2) == f"{tmp_path}/b.tsv, line 2"


def test_read_comments_keeps_emphasis_tags_for_display(read_content):
    comments = read_content("text\n<b>x</b>\n")
    assert (comments.texts, comments.display_texts) == (["x"], ["<b>x</b>"])
