import csv

import numpy as np
import pytest
from tests.training.helpers import create_random_words, read_metrics

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main

pytestmark = pytest.mark.slow
CONTEXTS = ("the train was on time", "the train was late again")


@pytest.fixture
def thread_file(tmp_path):
    """Only the context determines the label."""
    words = create_random_words(np.random.default_rng(0), 200)
    rows = [
        (f"great {word} kavya.ravi@mail.example", f"{word} {CONTEXTS[index % 2]}", index % 2)
        for index, word in enumerate(words)
    ]
    with (path := tmp_path / "threads.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "parent", "label"), *rows])
    return path


def test_context_model_learns_from_context_column(train_command, thread_file, tmp_path, capsys):
    run, option = tmp_path / "run", ["--context-column", "parent"]
    assert train_command(run, "--train-file", thread_file, *option) == 0
    assert read_metrics(run)["evaluation"]["macro_f1"] > 0.9
    assert "kavya" not in (run / "tokenizer.json").read_text()
    labels = Detector.from_pretrained(run).predict_batch(["great"] * 2, contexts=CONTEXTS).labels
    assert labels.tolist() == ["Non-sarcastic", "Sarcastic"]
    assert (
        main(["predict", str(thread_file), "--model", str(run), *option, "-o", str(tmp_path / "out.csv")])
        == 0
    )
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert np.mean([(row["sarcasm_label"] == "Sarcastic") == (row["label"] == "1") for row in rows]) > 0.9


def test_context_column_is_refused_for_other_recipes(train_command, thread_file, tmp_path, capsys):
    options = "--train-file", thread_file, "--context-column", "parent", "--recipe", "paper"
    assert train_command(tmp_path / "run", *options) == 2
    assert "--context-column needs" in capsys.readouterr().err
