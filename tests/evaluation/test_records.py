"""The JSON keys that metrics.json and `--json` store. A change to these lists breaks users' files."""

import json
import subprocess
import sys

import pytest

from dravidian_sarcasm.evaluation import audit_files, compare, evaluate_labels, tables

EVALUATION_KEYS = {
    "": "name rows count unlabelled macro_f1 accuracy macro_f1_ci report confusion majority slices auc "
    "average_precision score_bands thresholds signature comparison notes",
    "report": "Non-sarcastic,Sarcastic,macro avg,weighted avg",
    **dict.fromkeys(
        ("report.Non-sarcastic", "report.Sarcastic", "report.macro avg", "report.weighted avg"),
        "precision recall f1 support",
    ),
    "majority": "label macro_f1 accuracy",
    "slices": "script length",
    **dict.fromkeys(
        ("slices.script", "slices.length"), "name count sarcastic_share macro_f1 accuracy macro_f1_ci"
    ),
    "score_bands": "low high count sarcastic_share",
    "thresholds": "threshold count precision recall f1 macro_f1",
    "comparison": "baseline difference difference_ci p_value p_value_holm",
}
SPLIT_KEYS = {
    "": "rows without_text labels sarcastic_share scripts length distinct_words unseen_words duplicates",
    "labels": "Non-sarcastic Sarcastic unlabelled",
    "scripts": "native script,romanised,mixed,other",
    **dict.fromkeys(
        ("scripts.native script", "scripts.romanised", "scripts.mixed", "scripts.other"),
        "share sarcastic_share",
    ),
    "length": "median percentile_99 longest",
    "duplicates": "repeated surplus_rows conflicting",
}


def collect_keys(value, path=""):
    """Map the path of each object in a JSON value to its keys. A list is represented by its first item."""
    if isinstance(value, list) and value:
        return collect_keys(value[0], path)
    if not isinstance(value, dict):
        return {}
    keys = {path: ("," if any(" " in key for key in value) else " ").join(value)}
    for key, child in value.items():
        keys |= collect_keys(child, f"{path}.{key}".lstrip("."))
    return keys


@pytest.fixture
def record():
    evaluation = evaluate_labels([0, 1], [0, 1], scores=[0.2, 0.7], texts=["mass", "படம்"], resamples=100)
    return json.loads(json.dumps(compare([evaluation, evaluation])[1].to_dict()))


def test_evaluation_record_keeps_its_keys(record):
    assert collect_keys(record) == EVALUATION_KEYS


def test_evaluation_tables_accept_a_record_without_thresholds(record):
    assert len(tables.build_threshold_tables(record)) == 1
    del record["thresholds"]
    assert tables.build_threshold_tables(record) == []


def test_audit_report_keeps_its_keys(sample_data):
    audit = audit_files(*(sample_data / f"fire2024/tamil_{split}.csv" for split in ("train", "dev")))
    assert list(audit) == ["splits", "duplicates", "overlap"]
    assert collect_keys(audit["splits"]["tamil_dev.csv"]) == SPLIT_KEYS
    assert collect_keys(audit["duplicates"]) == {"": SPLIT_KEYS["duplicates"]}
    assert collect_keys(audit["overlap"]) == {"": "split found_in verbatim matching conflicting"}


@pytest.mark.slow
def test_evaluate_labels_imports_neither_arrow_nor_jinja():
    script = (
        "import sys; from dravidian_sarcasm.evaluation import evaluate_labels, format_report; "
        "sys.exit(sorted({'pyarrow', 'jinja2', 'matplotlib'} & set(sys.modules)) or None)"
    )
    completed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr
