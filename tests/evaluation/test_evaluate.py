import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter
from tests.evaluation.html_page import HtmlPage

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.evaluation import evaluate_labels, write_html

GOLD = """ID,Text,labels
007,<b>x</b> semma,Sarcastic
-a,nalla padam,Non-sarcastic
c,படம் சூப்பர்,Non-sarcastic
d,=2+3 oscar,Sarcastic
"""
# Each of these gets the first three rows right and the last wrong.
SUBMISSIONS = {
    "shuffled.csv": "ID,Label\nd,Non-Sarcastic\nc,non sarcastic\n-a,Non-sarcastic\n007,sarcastic\n",
    "tabs.tsv": "id\tlabels\n007\t1\n-a\t0\nc\t0\nd\t0\n",
    "index.csv": ",ID,Predicted_Label\n0,d,0\n1,007,1\n2,-a,0\n3,c,0\n",
    "unnamed.csv": "Unnamed: 0,label\n0,1\n1,0\n2,0\n3,0\n",
    "cleaned.csv": "text,label\nsemma,1\nNalla Padam!,0\nபடம் சூப்பர்,0\n2 3 oscar,0\n",
    "predict.csv": "\ufeffID,labels,sarcasm_label,sarcasm_score\n007,Sarcastic,Sarcastic,0.9\n"
    "'-a,Non-sarcastic,Non-sarcastic,0.1\nc,Non-sarcastic,,\nd,Sarcastic,Non-sarcastic,0.3\n",
}


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_evaluate(files, *options, gold=GOLD):
        for name, content in {"gold.csv": gold, **files}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        return main(["evaluate", "gold.csv", *files, *options]), *capsys.readouterr()

    return run_evaluate


def test_evaluate_reads_third_party_submissions(evaluate):
    results = json.loads(evaluate(SUBMISSIONS, "--json")[1])
    assert [result["name"] for result in results] == list(SUBMISSIONS)
    for result in results:
        assert result["confusion"] == [[2, 0], [1, 1]]
        assert (result["macro_f1"], result["accuracy"]) == pytest.approx((11 / 15, 0.75))
        assert result["macro_f1_ci"][0] < result["macro_f1"] < result["macro_f1_ci"][1]
    assert [result["auc"] for result in results] == [None] * 5 + [1]
    assert "joined by order" in results[3]["notes"][0]
    assert "count as Non-sarcastic: 1" in results[5]["notes"][0]


@pytest.mark.parametrize(
    ("submission", "message"),
    [
        ("ID,Label\n007,1\nc,0\n", "2 missing ids ('-a', 'd')"),
        ("ID,Label\n7,1\n-a,0\nc,0\nd,0\n", "1 missing id ('007') and 1 extra id ('7')"),
        ("ID,Label\n007,1\n-a,0\nc,0\nd,0\nc,1\n", "1 duplicate id ('c')"),
        ("ID,Label\n007,1\n,0\nc,0\nd,0\n", "line 3: the id is empty"),
        ("ID,Label\n007,1\n-a,maybe\nc,0\nd,0\n", "line 3: unknown label 'maybe'"),
        ("ID,Label\n007,1\n-a,\nc,0\nd,0\n", "line 3: the predicted label is missing"),
        ("Label\n1\n0\n0\n", "has 3 rows but gold.csv has 4"),
        (
            "Text,Label\n<b>x</b> semma,1\nnalla padam,0\n=2+3 oscar,1\nபடம் சூப்பர்,0\n",
            "line 4 is not the comment",
        ),
        ("Text,Label\nonnu,1\nrendu,0\nmoonu,1\nnaalu,0\n", "4 rows differ"),
        ("ID,mine\n007,1\n", "--label-column"),
    ],
)
def test_evaluate_rejects_an_invalid_submission_in_one_line(evaluate, submission, message):
    code, output, error = evaluate({"run.csv": submission})
    assert (code, output, error.count("\n")) == (2, "", 1)
    assert "run.csv" in error and message in error


@pytest.mark.parametrize(
    "submission", ["ID,Label\na,1\nc,0\n", "ID,Label\na,1\nb,1\nc,0\n", "Label\n1\n1\n0\n"]
)
def test_evaluate_excludes_unlabeled_gold_rows(evaluate, submission):
    [result] = json.loads(evaluate({"run.csv": submission}, "--json", gold="id,label\na,1\nb,\nc,0\n")[1])
    assert (result["count"], result["unlabelled"], result["macro_f1"]) == (2, 1, 1)
    assert "every label equals the gold one" in result["notes"][-1]


def test_evaluate_notes_a_label_without_a_score(evaluate):
    submission = "ID,sarcasm_label,sarcasm_score\n007,1,\n-a,0,0.1\nc,0,0.2\nd,0,0.3\n"
    [result] = json.loads(evaluate({"run.csv": submission}, "--json")[1])
    assert result["auc"] == 0.5 and result["notes"] == ["rows with a label but no score rank last: 1 of them"]


def test_evaluate_error_names_the_option_of_the_invalid_file(evaluate):
    files, gold = {"run.csv": "key,mine\nb,0\na,1\n"}, "key,truth\na,1\nb,0\n"
    options = ["--gold-label-column=truth", "--label-column=mine", "--id-column=key", "--gold-id-column=key"]
    assert "--gold-label-column" in evaluate(files, gold=gold)[2]
    assert "--gold-id-column" in evaluate(files, *options[:3], gold=gold)[2]
    assert json.loads(evaluate(files, *options, "--json", gold=gold)[1])[0]["accuracy"] == 1


def test_evaluate_prints_each_report_and_the_paired_test(evaluate):
    gold = "label\n" + "1\n0\n0\n" * 30
    output = evaluate({"a/run.csv": "label\n" + "0\n" * 90, "b/run.csv": gold}, gold=gold)[1]
    lines = [line.split() for line in output.splitlines()]
    assert ["majority", "baseline", "(Non-sarcastic)", "0.400", "-", "0.667"] in lines
    assert ["weighted", "avg", "0.444", "0.667", "0.533", "90"] in lines
    assert "Paired tests against a/run.csv" in output
    assert (lines[-1][:2], lines[-1][-1]) == (["b/run.csv", "+0.600"], "better")


def test_html_report_is_self_contained_and_escapes_comments(evaluate, tmp_path):
    submission = "sarcasm_score\n0.2\n0.6\n0.4\n0.1\n"
    _, output, notes = evaluate({"<i>\x1b[2J.csv": submission}, "--report", "out/report.html")
    page = HtmlPage((tmp_path / "out/report.html").read_text("utf-8"))
    assert "\x1b" not in output + notes
    assert not page.tags & {"b", "i", "script", "link"}
    assert list(page.images) == ["Confusion matrix", "Precision and recall", "Score bands"]
    assert all(uri.startswith("data:") for uri in page.images.values())
    assert page.texts.index("=2+3 oscar") < page.texts.index("<b>x</b> semma")
    assert "படம் சூப்பர்" not in page.texts


def test_html_report_never_replaces_an_input(evaluate, tmp_path):
    assert evaluate({"run.csv": GOLD}, "--report", "gold.csv")[0] == 2
    assert (tmp_path / "gold.csv").read_text(encoding="utf-8") == GOLD


def test_learning_curves_skip_missing_values(tmp_path):
    history = [
        {"epoch": epoch, "train_loss": loss, "tuning_loss": None, "tuning_macro_f1": None}
        for epoch, loss in enumerate([None, 0.6, 0.5])
    ]
    write_html(tmp_path / "report.html", [evaluate_labels([0, 1], [0, 0])], history=history)
    assert list(HtmlPage((tmp_path / "report.html").read_text("utf-8")).images) == [
        "Loss by epoch",
        "Confusion matrix",
    ]


@pytest.mark.slow
def test_evaluate_and_audit_import_nothing_from_the_extras(sample_data, tmp_path):
    script = """
import sys
from dravidian_sarcasm.cli.main import main
assert main(["evaluate", sys.argv[1], sys.argv[1], "--report", sys.argv[2]]) == 0
assert main(["audit", sys.argv[1]]) == 0
assert not {"torch", "transformers", "sklearn", "scipy", "datasets", "evaluate"} & set(sys.modules)
"""
    arguments = sample_data / "fire2024/tamil_dev.csv", tmp_path / "report.html"
    completed = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr


def test_evaluate_shows_precision_and_recall_by_threshold(evaluate, tmp_path):
    files = {"run.csv": "sarcasm_score\n0.7\n0.6\n0.1\n0.3\n"}
    expected_row = "0.3 3 0.667 1.000 0.800 0.733"
    assert expected_row in " ".join(evaluate(files, "--report", "report.html")[1].split())
    assert expected_row in HtmlPage((tmp_path / "report.html").read_text("utf-8")).text
    thresholds = json.loads(evaluate(files, "--json")[1])[0]["thresholds"]
    precisions = [(row["threshold"], row["precision"], row["recall"]) for row in thresholds[5:8]]
    assert precisions == [(0.6, 0.5, 0.5), (0.7, 1, 0.5), (0.8, None, 0)]


@pytest.mark.parametrize(("positive", "negative"), [("1", "-1"), ("mock", "sincere")])
def test_evaluate_and_audit_accept_a_positive_label(evaluate, capsys, positive, negative):
    gold = GOLD.replace("Non-sarcastic", negative).replace("Sarcastic", positive)
    output = evaluate(
        {"run.csv": SUBMISSIONS["shuffled.csv"]}, "--json", "--positive-label", positive, gold=gold
    )[1]
    assert json.loads(output)[0]["confusion"] == [[2, 0], [1, 1]]
    assert main(["audit", "gold.csv", "--json", "--positive-label", positive]) == 0
    assert json.loads(capsys.readouterr().out)["files"]["splits"]["gold.csv"]["sarcastic_share"] == 0.5


def test_evaluate_and_audit_select_and_report_the_sheet(tmp_path, capsys):
    path = str(tmp_path / "book.xlsx")
    with xlsxwriter.Workbook(path) as workbook:
        for name, labels in {"gold": [1, 0, 1], "run": [1, 0, 0]}.items():
            sheet = workbook.add_worksheet(name)
            sheet.write_column(0, 0, ["text", "oscar kudunga", "nalla padam", "semma padam"])
            sheet.write_column(0, 1, ["label", *labels])
    assert main(["evaluate", path, path, "--gold-sheet", "gold", "--sheet", "run", "--json"]) == 0
    output, notes = capsys.readouterr()
    assert json.loads(output)[0]["confusion"] == [[1, 0], [1, 1]]
    assert "label column 'label', sheet 'gold'" in notes and "sheet 'run'" in notes
    assert main(["evaluate", path, path, "--gold-sheet", "other"]) == 2
    assert "--gold-sheet" in capsys.readouterr().err
    assert main(["audit", path, "--sheet", "run"]) == 0
    assert "text column 'text', label column 'label', sheet 'run'" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(("command", "expected"), [("evaluate", "Signature"), ("audit", "Class balance")])
def test_evaluate_and_audit_print_a_tamil_file_name_in_cp1252(tmp_path, command, expected):
    (path := tmp_path / "விடை.csv").write_text(GOLD, "utf-8")
    arguments = [path, path, "--report", tmp_path / "விடை.html"] if command == "evaluate" else [path]
    output = subprocess.check_output(
        [Path(sys.executable).with_name("dravidian-sarcasm"), command, *arguments],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        encoding="cp1252",
    )
    assert expected in output and r"\u0bb5\u0bbf\u0b9f\u0bc8.csv" in output
