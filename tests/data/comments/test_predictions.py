import numpy as np
import pytest
from tests.data.helpers import write_file, write_workbook

from dravidian_sarcasm_data.comments.predictions import read_predictions, write_submission
from dravidian_sarcasm_data.comments.reading import read_comments


@pytest.fixture
def read_content(tmp_path):
    return lambda content, **options: read_predictions(write_file(tmp_path / "in.csv", content), **options)


@pytest.mark.parametrize(
    "header", ["ID,Label", "ID,labels", "ID,Predicted_Label", ",ID,label", "Unnamed: 0,id,pred"]
)
def test_read_predictions_accepts_common_submission_headers(read_content, header):
    comments = read_content(f"{header}\n{'0,' * (header.count(',') - 1)}Id_01,Sarcastic\n")
    assert (comments.ids, list(comments.labels)) == (["Id_01"], [1])


def test_read_predictions_accepts_a_headerless_submission(read_content):
    comments = read_content("Id_02,Sarcastic\nId_01,Non-sarcastic\n")
    assert (comments.ids, list(comments.labels)) == (["Id_02", "Id_01"], [1, 0])


def test_labeled_output_gives_its_own_labels_as_predictions_and_the_inputs_as_gold(read_content, tmp_path):
    output = "id,text,labels,sarcasm_label,sarcasm_score\n'-a,'=1,0,Sarcastic,0.9\nid,text,labels,,\nb,,1,,\n"
    predictions, gold = read_content(output), read_comments(tmp_path / "in.csv")
    assert (predictions.ids, predictions.texts) == (["-a", "b"], ["=1", ""])
    assert (list(predictions.labels), list(gold.labels)) == ([1, -1], [0, 1])
    np.testing.assert_array_equal(predictions.scores, [0.9, np.nan])
    assert list(read_content("labels,sarcasm_score\n0,0.5\n1,0.4\n").labels) == [1, 0]


def test_third_party_score_is_used_only_if_it_is_the_score_of_sarcasm(read_content):
    assert list(read_content("label,score\n1,0.8\n0,0.1\n").scores) == [0.8, 0.1]
    assert read_content("label,score\n1,0.8\n0,0.9\n").scores is None
    assert read_content("label,score\n1,80\n0,9\n").scores is None


@pytest.mark.parametrize(
    ("cells", "positive_label", "expected_labels"),
    [
        (["irony", "literal"], "irony", [1, 0]),
        (["literal", "literal"], "irony", [0, 0]),
        (["1", "0"], "irony", [1, 0]),
        (["1", "1"], "2", [0, 0]),
        (["Sarcastic", "Non-sarcastic"], "0", [1, 0]),
        (["-1", "-1"], None, [0, 0]),
    ],
)
def test_read_predictions_accepts_the_gold_scheme_or_the_standard_one(
    read_content, cells, positive_label, expected_labels
):
    assert (
        read_content("\n".join(["label", *cells]), positive_label=positive_label).labels.tolist()
        == expected_labels
    )


def test_read_predictions_ignores_the_gold_files_sheet_if_it_has_only_one(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", comments={1: ["id", "pred"], 2: ["a", 1]})
    assert read_predictions(path, sheet="data").ids == ["a"]


def test_write_submission_has_no_byte_order_mark_or_escapes(tmp_path):
    write_submission(tmp_path / "out.csv", ["-a", "007"], [1, 0])
    assert (tmp_path / "out.csv").read_bytes() == b"ID,Predicted_Label\n-a,Sarcastic\n007,Non-sarcastic\n"


def test_read_predictions_accepts_scores_alone(read_content):
    predictions = read_content("sarcasm_score\n0.2\n0.6\n")
    assert (predictions.labels.tolist(), predictions.texts) == ([0, 1], None)
