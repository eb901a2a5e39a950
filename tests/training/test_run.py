import csv
import json
import os
import shutil
import stat

import numpy as np
import pytest
import torch
from safetensors import SafetensorError
from tests.training.helpers import (
    create_random_words,
    read_metrics,
    read_weights,
    write_kannada_file,
    write_rows,
)

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.training import fitting, trainer
from dravidian_sarcasm.training.bilstm_module import BiLstmModule
from dravidian_sarcasm_data.corpora.fire2024 import read_task

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("recipe", ["subword", "paper", "transformer"])
def test_train_writes_checkpoint_reports_and_predictions(trained, recipe, sample_data):
    directory, test = trained(recipe), read_task("tamil", sample_data)["test"]
    expected = [prediction.label for prediction in Detector.from_pretrained(directory).predict(test.texts)]
    rows = list(csv.reader((directory / "test_predictions.csv").read_text().splitlines()))
    assert rows == [["ID", "Predicted_Label"], *map(list, zip(test.ids, expected, strict=True))]
    assert [epoch["epoch"] for epoch in read_metrics(directory)["history"]] == [1, 2]
    assert "Learning curves" in (directory / "report.html").read_text()
    assert str(directory.parents[1]) not in (directory / "metrics.json").read_text()
    assert not list(directory.parent.glob(".*"))
    umask = os.umask(0)
    os.umask(umask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in directory.iterdir()} == {0o666 & ~umask}


@pytest.mark.parametrize("recipe", ["subword", "paper", "transformer"])
def test_checkpoint_directory_quotes_no_comment(trained, recipe, sample_data):
    directory = trained(recipe)
    texts = [text for split in read_task("tamil", sample_data).values() for text in split.texts]
    content = b"".join(path.read_bytes() for path in directory.iterdir())
    mistakes = directory.with_name(f"{recipe}.mistakes.html").read_text("utf-8")
    assert not [text for text in texts if text.encode() in content]
    assert any(text in mistakes for text in texts) == (read_metrics(directory)["evaluation"]["accuracy"] < 1)


def test_metrics_keep_released_keys(trained, repo):
    released = read_metrics(repo / "tests" / "fixtures" / "format-2" / "kannada")
    current = read_metrics(trained("subword"))
    retired_settings = {"pretrain_vectors", "score_by_pairs", "word_dropout", "pass_word_dropout"}
    assert set(released) <= set(current)
    assert set(released["settings"]) - set(current["settings"]) == retired_settings
    for key in ("data", "evaluation"):
        assert set(released[key]) <= set(current[key])
    assert set(released["history"][0]) == set(current["history"][0])


def test_report_never_scores_fitted_rows(trained, sample_data):
    task = read_task("tamil", sample_data)
    paper, subword = read_metrics(trained("paper")), read_metrics(trained("subword"))
    assert paper["evaluation"]["rows"] == "10% held out of the Tamil train+dev split"
    assert paper["data"]["rows"]["fitted"] + paper["evaluation"]["count"] == len(task["train"]) + len(
        task["validation"]
    )
    assert paper["decision_point"] == 0
    assert subword["evaluation"]["rows"] == "the Tamil dev split"
    assert subword["data"]["rows"]["fitted"] + subword["data"]["rows"]["tuning"] == len(task["train"])


def test_seed_reproduces_weights_and_report_goes_to_stdout(trained, train_command, tmp_path, capsys):
    first = trained("subword")
    for seed in (0, 1):
        capsys.readouterr()
        train_command(tmp_path / str(seed), "--epochs", 2, "--seed", seed)
    assert read_weights(tmp_path / "0") == read_weights(first) != read_weights(tmp_path / "1")
    output = capsys.readouterr()
    assert "majority" in output.out.lower() and "epoch" not in output.out
    assert "epoch 2/2" in output.err


@pytest.mark.parametrize(
    ("options", "save_count"), [(("--recipe", "paper"), 1), ((), 1), (("--preset", "long"), 9)]
)
def test_interrupted_run_resumes_to_same_weights(
    train_command, tmp_path, monkeypatch, capsys, options, save_count
):
    options = (*options, "--epochs", 2)
    train_command(tmp_path / "complete", *options)
    remaining = iter(range(save_count - 1))

    def interrupt_training(*_, **__):
        if next(remaining, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer._ProgressCallback, "on_save", interrupt_training)
        assert train_command(tmp_path / "resumed", *options) == 130
    assert not (tmp_path / "resumed").exists()
    assert train_command(tmp_path / "resumed", *options) == 0
    assert "resuming after epoch" in capsys.readouterr().err
    assert read_weights(tmp_path / "resumed") == read_weights(tmp_path / "complete")


def test_finished_checkpoint_is_never_overwritten(trained, train_command, capsys):
    before = read_weights(trained("paper"))
    assert train_command(trained("paper")) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert read_weights(trained("paper")) == before


def test_threshold_shifts_output_bias(trained, train_command, tmp_path, monkeypatch):
    default = trained("subword")
    monkeypatch.setattr(fitting, "tune_threshold", lambda *_: -1.0)
    train_command(tmp_path / "shifted", "--epochs", 2)
    before, after = (
        torch.tensor(Detector.from_pretrained(directory).scores("semma")).logit()
        for directory in (default, tmp_path / "shifted")
    )
    assert (after - before).item() == pytest.approx(1 + read_metrics(default)["decision_point"], abs=1e-3)


def test_closed_task_needs_no_extra_files(sample_data, train_command, tmp_path, capsys):
    directory = shutil.copytree(sample_data / "fire2024", tmp_path / "data" / "fire2024").parent
    assert train_command(tmp_path / "open", "--data-dir", directory) == 2
    assert "--no-extra-data" in capsys.readouterr().err
    assert train_command(tmp_path / "closed", "--data-dir", directory, "--no-extra-data", "--epochs", 1) == 0
    assert read_metrics(tmp_path / "closed")["data"]["extra_data"] is False


def test_user_file_in_unbundled_language_is_learned(train_command, tmp_path):
    path = write_kannada_file(tmp_path / "own.csv")
    assert train_command(tmp_path / "run", "--train-file", path, language="tulu") == 0
    sarcastic, sincere = Detector.from_pretrained(tmp_path / "run").predict(["ಸಿನಿಮಾ ಅಬ್ಬಬ್ಬಾ", "ಸಿನಿಮಾ ಚೆನ್ನಾಗಿದೆ"])
    assert (sarcastic.label, sincere.label, sincere.language) == ("Sarcastic", "Non-sarcastic", "tulu")


def test_repeated_rows_with_random_labels_score_chance(train_command, tmp_path):
    generator = np.random.default_rng(0)
    words = create_random_words(generator, 2000)
    comments = [(" ".join(generator.choice(words, 7)), generator.integers(2)) for _ in range(400)]
    rows = [
        (variant, label) for text, label in comments for variant in (text, f"{text.upper()}!", f"{text} bro")
    ]
    assert train_command(tmp_path / "run", "--train-file", write_rows(tmp_path / "own.csv", rows)) == 0
    assert read_metrics(tmp_path / "run")["evaluation"]["macro_f1"] < 0.7


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "sarcastic"), ("b", "maybe")], "line 3: unknown label 'maybe'"),
        ([("a", "sarcastic")] * 5, "no Non-sarcastic comment"),
        ([("a", "1"), ("b", "0")] * 5, "at least 3"),
        ([], "no rows"),
    ],
)
def test_invalid_train_file_gives_one_line(train_command, tmp_path, capsys, rows, message):
    assert train_command(tmp_path / "run", "--train-file", write_rows(tmp_path / "own.csv", rows)) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_validation_file_that_repeats_train_file_is_refused(train_command, tmp_path, capsys):
    path = write_kannada_file(tmp_path / "own.csv")
    assert train_command(tmp_path / "run", "--train-file", path, "--validation-file", path) == 2
    assert "would be inflated" in capsys.readouterr().err


def test_unknown_device_is_refused(train_command, tmp_path, capsys):
    assert train_command(tmp_path / "run", "--device", "cuda:99") == 2
    assert "--device must be one of cpu" in capsys.readouterr().err


def test_full_disk_gives_one_line(train_command, tmp_path, monkeypatch, capsys):
    def fail_to_save(*_):
        raise SafetensorError("I/O error: No space left on device (os error 28)")

    monkeypatch.setattr(BiLstmModule, "save", fail_to_save)
    assert train_command(tmp_path / "run", "--epochs", 1) == 2
    assert "No space left on device" in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "run").exists()


def test_encoder_with_tied_weights_trains(train_command, tiny_encoder, tmp_path):
    from transformers import BartConfig, BartModel

    encoder = shutil.copytree(tiny_encoder, tmp_path / "bart")
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in {"layers": 1, "attention_heads": 1, "ffn_dim": 8}.items()
    }
    token_ids = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "decoder_start_token_id": 3}
    BartModel(BartConfig(vocab_size=64, d_model=8, **sizes, **token_ids)).save_pretrained(encoder)
    assert train_command(tmp_path / "run", "--encoder", encoder, "--epochs", 1) == 0
    assert json.loads((tmp_path / "run" / "config.json").read_text())["model_type"] == "bart"


def test_default_recipe_learns_real_task(train_command, real_data, tmp_path):
    assert train_command(tmp_path / "run", "--data-dir", real_data, language="malayalam") == 0
    assert read_metrics(tmp_path / "run")["evaluation"]["macro_f1"] > 0.745


@pytest.mark.parametrize("preset", ["quick", "long"])
def test_smallest_file_of_one_word_comments_trains(train_command, tmp_path, preset):
    rows = [(word, index % 2) for index, word in enumerate(["aaha", "good", "oho", "fine", "wow", ""])]
    options = "--train-file", write_rows(tmp_path / "own.csv", rows), "--preset", preset
    assert train_command(tmp_path / "run", *options) == 0
    assert np.isfinite(Detector.from_pretrained(tmp_path / "run").scores(["aaha", "new"])).all()


def test_general_dataset_reports_each_label_source(train_command, general_data, tmp_path):
    assert train_command(tmp_path / "run", "--dataset", "general", "--data-dir", general_data) == 0
    metrics = read_metrics(tmp_path / "run")
    assert (metrics["data"]["label_source"], metrics["evaluation"]["count"]) == ("model_labelled", 20)
    assert set(metrics["other_evaluations"]) == {"model_written", "tamil_political"}


def test_bundle_refuses_directory_of_other_files(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert main(["bundle", "--output", str(tmp_path)]) == 2
    assert (tmp_path / "notes.txt").exists()
