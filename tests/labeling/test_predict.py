"""The `predict` command, in this process and with the bundled models."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from tests.labeling.helpers import ADDED_COLUMNS, MIXED_CSV, parse_csv, write_csv

from dravidian_sarcasm import Detector
from dravidian_sarcasm.inference.predictions import round_scores
from dravidian_sarcasm.persistence.registry import BUNDLED_MODELS, FAMILY_NAMES
from dravidian_sarcasm_data.comments.predictions import read_predictions
from dravidian_sarcasm_data.tables.formats import OUTPUT_FORMATS


def get_scores(rows):
    return [float(row["sarcasm_score"] or "nan") for row in rows]


def test_predict_keeps_every_row_and_column_and_gives_the_detector_score(predict, example_file):
    rows, input_rows = parse_csv(predict(example_file).out), parse_csv(example_file.read_text("utf-8"))
    predictions = Detector.from_pretrained().predict([row["text"] for row in input_rows])
    assert list(rows[0]) == [*input_rows[0], *ADDED_COLUMNS]
    for row, input_row, prediction in zip(rows, input_rows, predictions, strict=True):
        assert (input_row | {"author": f"'{input_row['author']}"}).items() <= row.items()
        assert (row["sarcasm_label"], row["sarcasm_language"]) == (prediction.label, prediction.language)
        assert float(row["sarcasm_score"]) == pytest.approx(prediction.score, abs=1e-3)


def test_predict_gives_equal_scores_for_the_youtube_exports(predict, repo):
    names = ["comment_downloader.json", "data_api_threads.json", "data_tools.tab", "yt_dlp.info.json"]
    scores = [get_scores(parse_csv(predict(repo / "tests/fixtures/exports" / name).out)) for name in names]
    assert np.shape(scores) == (4, 4) and np.ptp(scores, axis=0).max() < 1e-3


def test_predict_keeps_unscored_rows(predict):
    output = predict("in.csv").out
    rows = parse_csv(output)
    assert output.startswith("id,text,") and [row["id"] for row in rows[:2]] == ["007", "'-a"]
    added_cells = [[row[name] for name in ADDED_COLUMNS] for row in rows[1:5]]
    assert added_cells == [["", "", ""], ["", "", ""], ["", "", "other"], ["", "", ""]]
    assert [row["text"] for row in rows[4:]] == ["'=2+3", "NA", "nalla\npadam"]
    assert rows[0]["sarcasm_score"] == rows[6]["sarcasm_score"] != ""


def test_predict_counts_unscored_rows_by_cause(predict):
    texts = [
        "nalla padam",
        "",
        "[removed]",
        "https://example.com",
        "12345",
        "????? ?????? ????",
        "padam mass",
    ]
    write_csv("a.csv", "id,text", [*enumerate(texts), ("id", "text"), (0, "nalla padam"), ("Total", 7)])
    write_csv("b.csv", "id,text", [(8, "बहुत अच्छा")])
    output = predict("a.csv", "b.csv")
    assert [bool(row["sarcasm_label"]) for row in parse_csv(output.out)] == [1, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0]
    *notes, summary = output.err.splitlines()
    assert summary.startswith(
        "11 rows, 1 without text, 3 without words, 1 in other languages, 1 unreadable, 1 repeated, "
        "2 with a header or total, "
    )
    assert " of 2 labelled sarcastic" in summary and "text column 'text'" in notes[0]


def test_predict_unites_the_files_of_a_directory(predict):
    write_csv("exports/a.csv", "id,text,likes", [("c1", "nalla padam", 3), ("c2", "padam mass", 4)])
    Path("exports/b.jsonl").write_text('{"id": "c2", "Text": "padam mass", "author": "anbu"}\n')
    output = predict("exports")
    rows = parse_csv(output.out)
    assert list(rows[0]) == ["id", "text", "likes", "author", "source_file", *ADDED_COLUMNS]
    assert [Path(row["source_file"]).name for row in rows] == ["a.csv", "a.csv", "b.jsonl"]
    assert rows[1]["sarcasm_score"] == rows[2]["sarcasm_score"] != ""
    assert "1 repeated comment id, in 1 extra row" in output.err and " of 2 labelled" in output.err


def test_predict_reports_the_sheet(predict):
    predict("in.csv", "-o", "out.xlsx")
    assert "out.xlsx: text column 'text', sheet '" in predict("out.xlsx").err


@pytest.mark.parametrize("extension", OUTPUT_FORMATS)
def test_predict_on_its_own_output_escapes_once_and_keeps_the_old_columns(predict, extension):
    predict("in.csv", "-o", f"out.{extension}")
    second_output, first_rows = predict(f"out.{extension}"), parse_csv(predict("in.csv").out)
    assert "sarcasm_label is kept as sarcasm_label_input" in second_output.err
    for row, first_row in zip(parse_csv(second_output.out), first_rows, strict=True):
        assert row == first_row | {f"{name}_input": first_row[name] for name in ADDED_COLUMNS}


def test_verbatim_omits_the_byte_order_mark_and_formula_escapes(predict):
    predict("in.csv", "-o", "sheet.csv")
    predict("in.csv", "-o", "plain.csv", "--verbatim")
    assert Path("sheet.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert Path("plain.csv").read_bytes().startswith(b"id,") and b"5,=2+3," in Path("plain.csv").read_bytes()


def test_predict_keeps_json_types(predict):
    row = {"text": "mass", "likes": 3, "pinned": False, "author": {"names": ["a"]}, "time": "2026-03-01"}
    Path("in.jsonl").write_text(json.dumps(row))
    predict("in.jsonl", "-o", "out.jsonl")
    assert row.items() <= json.loads(Path("out.jsonl").read_bytes()).items()


def test_predict_writes_a_mixed_text_column_to_parquet_as_text(predict):
    Path("in.json").write_text('["mass", 100]')
    predict("in.json", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["text"].to_pylist() == ["mass", "100"]


@pytest.mark.parametrize("model", ["tamil", "fire2024-tamil"])
@pytest.mark.parametrize("text", ["semma \ud83d", "semma\ude44padam"])
def test_predict_gives_the_detector_score_for_a_lone_surrogate(predict, model, text):
    Path("in.jsonl").write_text(json.dumps({"text": text}))
    scores = get_scores(parse_csv(predict("in.jsonl", "--model", model).out))
    assert scores == pytest.approx(Detector.from_pretrained(model).scores([text]), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "model"),
    [
        *((["--model", name], name) for name in (*FAMILY_NAMES, *BUNDLED_MODELS)),
        (["--language", "kannada"], "kannada"),
        (["--language", "english", "--device", "cpu"], "english"),
        (["--model", "fire2024", "--language", "malayalam"], "fire2024-malayalam"),
    ],
)
def test_predict_selects_the_model(predict, example_file, arguments, model):
    rows = parse_csv(predict(example_file, *arguments).out)
    scores, languages = Detector.from_pretrained(model).score_batch([row["text"] for row in rows])
    assert get_scores(rows) == pytest.approx(scores, abs=1e-3, nan_ok=True)
    assert [row["sarcasm_language"] for row in rows] == languages.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "model"),
    [("auto", "fire2024"), ("tamil", "fire2024-tamil"), ("malayalam", "fire2024-malayalam")],
)
def test_submission_uses_the_shared_task_models(predict, sample_data, language, model):
    path = sample_data / "fire2024/tamil_train.csv"
    labels = [
        row["Predicted_Label"] for row in parse_csv(predict(path, "--submission", "--language", language).out)
    ]
    expected, general = (
        [row["sarcasm_label"] or "Non-sarcastic" for row in parse_csv(predict(path, "--model", name).out)]
        for name in (model, language)
    )
    assert labels == expected != general


def test_submission_labels_every_comment(predict):
    Path("in.csv").write_text(MIXED_CSV + "id,text\n", encoding="utf-8")
    predict("in.csv", "--submission", "--language", "tamil", "-o", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"ID,Predicted_Label\n007,")
    submission = read_predictions("out.csv", require=["id", "label"])
    assert len(submission) == 7 == Path("out.csv").read_text().count("\n") - 1
    assert set(submission.labels) <= {0, 1}
    assert "\n-a,Non-sarcastic\n" in Path("out.csv").read_text()


def test_submission_numbers_rows_without_ids(predict):
    output = predict("--text", "mass", "--text", "", "--submission")
    assert [row["ID"] for row in parse_csv(output.out)] == ["1", "2"] and "numbered from 1" in output.err


def test_text_option_matches_a_file(predict):
    texts = [row["text"] for row in parse_csv(MIXED_CSV)] + ["a\rb"]
    Path("texts.json").write_text(json.dumps(texts))
    from_text, from_file = predict(*(f"--text={text}" for text in texts)), predict("texts.json")
    assert parse_csv(from_text.out) == parse_csv(from_file.out)
    assert from_text.err.splitlines() == from_file.err.splitlines()[-1:]


def test_predict_prints_a_table_for_each_group_column_and_the_period(predict):
    rows = [("v1", "anbu", "2026-03-01", "nalla padam"), ("v1", "\x1b[2Jmalar", "2026-04-02", "padam mass")]
    write_csv("in.csv", "video,author,date,text", [*rows, ("v2", "anbu", "", "")])
    arguments = "--group-by", "Video", "--group-by", "author", "--period", "month", "--top", 1
    output = predict("in.csv", *arguments, "-o", "out.csv").out
    videos, authors, months, top = (
        [line.split()[:4] for line in table.splitlines()] for table in output.strip().split("\n\n")
    )
    assert videos[1:] == [["v1", "2", "0", "2"], ["v2", "1", "1", "0"]]
    assert sorted(authors[1:]) == [["\\x1b[2Jmalar", "1", "0", "1"], ["anbu", "2", "1", "1"]]
    assert [row[0] for row in months] == ["month", "2026-03", "2026-04", "(no"]
    assert float(top[1][0]) == np.nanmax(get_scores(parse_csv(Path("out.csv").read_text("utf-8"))))
    assert output in predict("in.csv", *arguments).err


def test_predict_on_a_header_alone_writes_a_header(predict):
    Path("in.csv").write_text("text,date\n")
    output = predict("in.csv", "--top", 1, "--group-by", "text", "--period", "day", "--report", "out.html")
    assert output.out == ",".join(["text", "date", *ADDED_COLUMNS]) + "\n"
    assert "0 rows" in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["in.csv", "-o", "./in.csv"], "replace the input"),
        (["in.csv", "-o", "link.csv"], "replace the input"),
        ([".", "-o", "in.csv"], "replace the input"),
        (["in.csv", "-o", "out.pdf"], ".csv, .tsv"),
        (["in.csv", "--report", "dates.csv"], "--report must be a file name ending in .html"),
        (["in.csv", "--text", "a"], "not both"),
        (["--text", "semma \udcff"], "not valid UTF-8"),
        (["in.csv", "--top", "-1"], "--top must be 0 or more"),
        (["in.csv", "--submission", "--language", "kannada"], "only tamil and malayalam, not kannada"),
        (["in.csv", "--model", "tamil", "--language", "english"], "give one of them"),
        (["in.csv", "--group-by", "video"], "set --group-by to one of 'id', 'text'"),
        (["in.csv", "--period", "day"], "no date column among 'id', 'text'; select one with --date-column"),
        (["in.csv", "--context-column", "id"], "context"),
        (["dates.csv", "--date-order", "dmy"], "add --period or --report"),
        (["dates.csv", "--period", "day"], "set --date-order to dmy for 2026-02-01 or mdy for 2026-01-02"),
        (["dates.csv", "--period", "day", "-o", "in.csv"], "'01/02/2026' (line 2)"),
        (["broken.csv", "-o", "in.csv"], "line 9"),
    ],
)
def test_predict_error_is_one_line_and_changes_no_file(predict, arguments, message):
    Path("link.csv").symlink_to("in.csv")
    Path("broken.csv").write_text("id,text\n" + "1,a\n" * 7 + "2,b,c\n")
    Path("dates.csv").write_text("date,text\n01/02/2026,nalla padam\n")
    output = predict(*arguments, status=2)
    assert message in output.err and output.err.count("\n") == 1 and not output.out
    assert Path("in.csv").read_text(encoding="utf-8") == MIXED_CSV and len(list(Path().iterdir())) == 4


def test_round_scores_never_crosses_the_threshold():
    assert round_scores([0.49999, 0.5, 0.12346]).tolist() == [0.4999, 0.5, 0.1235]
