import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from tests.training.helpers import create_random_words, read_metrics, write_kannada_file

from dravidian_sarcasm import Detector
from dravidian_sarcasm.bilstm.version import FORMAT_VERSION
from dravidian_sarcasm.persistence.registry import BUNDLED
from dravidian_sarcasm.training import adaptation_replay
from dravidian_sarcasm.training.adaptation import ADAPTATION_SETTINGS
from dravidian_sarcasm.training.fitting import fit_model
from dravidian_sarcasm.training.recipes import SUBWORD
from dravidian_sarcasm.training.supervised import FitOptions
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.corpora.types import Examples
from dravidian_sarcasm_data.corpora.written_comments import WRITTEN_PAIRS

pytestmark = pytest.mark.slow
PROBES = ["ಸಿನಿಮಾ ಅಬ್ಬಬ್ಬಾ", "ಸಿನಿಮಾ ಚೆನ್ನಾಗಿದೆ"]


@pytest.fixture
def kannada_file(tmp_path):
    return write_kannada_file(tmp_path / "own.csv")


def test_fine_tuning_learns_new_words_and_keeps_old_scores(
    train_command, kannada_file, sample_data, tmp_path, capsys
):
    assert train_command(tmp_path / "run", "--train-file", kannada_file, "--init-from", "tamil") == 0
    texts = read_task("tamil", sample_data)["train"].texts
    initial, adapted = map(Detector.from_pretrained, ("tamil", tmp_path / "run"))
    assert adapted.predict_batch(PROBES).labels.tolist() == ["Sarcastic", "Non-sarcastic"]
    assert np.corrcoef(initial.scores(texts), adapted.scores(texts))[0, 1] > 0.8
    assert "Comparison on 20% held out of the train file" in capsys.readouterr().out
    metrics = read_metrics(tmp_path / "run")
    assert metrics["settings"]["epochs"] == len(metrics["history"]) > 1


def adapt_in_memory(texts, labels, **options):
    fit_options = FitOptions("tamil", initial_checkpoint=BUNDLED / "fire2024-tamil", **options)
    return fit_model(Examples.create(texts, labels), SUBWORD, fit_options)


def test_replay_limits_drift_on_other_comments(monkeypatch):
    splits = WRITTEN_PAIRS.load_splits("tamil", None)
    train, others = splits["validation"], splits["test"].texts
    train = train.select(np.random.default_rng(0).permutation(len(train))[:150])
    settings = replace(
        ADAPTATION_SETTINGS["subword"], learning_rates=((0, 0.12),), max_cross_validation_rows=0
    )
    monkeypatch.setitem(ADAPTATION_SETTINGS, "subword", settings)
    initial_logits = logit(Detector.from_pretrained("fire2024-tamil").scores(others))

    def measure_drift():
        fitted = adapt_in_memory(train.texts, train.labels, adaptation_epochs=6)
        return np.nanstd(fitted.module.predict_logits(fitted.module.encode_texts(others)) - initial_logits)

    guarded_drift = measure_drift()
    monkeypatch.setattr(adaptation_replay, "REPLAY_WEIGHT", 0)
    assert guarded_drift < 0.9 * measure_drift()


def test_cross_validation_rejects_harmful_learning_rate_on_repeated_random_labels(monkeypatch):
    """If the folds separated the repeats, the rate that memorizes them would win."""
    generator = np.random.default_rng(0)
    texts = [" ".join(create_random_words(generator, 5)) for _ in range(60)]
    settings = replace(ADAPTATION_SETTINGS["subword"], max_epochs=2, learning_rates=((0, 2.0), (0, 0.001)))
    monkeypatch.setitem(ADAPTATION_SETTINGS, "subword", settings)
    fitted = adapt_in_memory(texts * 3, np.tile(generator.integers(2, size=60), 3))
    assert fitted.optimizer.embedding_learning_rate == 0.001


def test_fine_tuned_format_1_model_is_saved_in_current_format(train_command, kannada_file, repo, tmp_path):
    """It gains n-grams that older code cannot find, so older code has to refuse it."""
    initial = repo / "tests" / "fixtures" / "format-1" / "subword"
    assert train_command(tmp_path / "run", "--train-file", kannada_file, "--init-from", initial) == 0
    assert json.loads((tmp_path / "run" / "config.json").read_text())["format_version"] == FORMAT_VERSION
    sarcastic, sincere = Detector.from_pretrained(tmp_path / "run").scores(PROBES)
    assert sarcastic > sincere


@pytest.mark.parametrize("recipe", ["paper", "transformer"])
def test_fine_tuning_refuses_to_report_on_fitted_rows(
    trained, train_command, kannada_file, tmp_path, recipe, capsys
):
    options = ("--train-file", kannada_file, "--epochs", 1, "--balance", "oversample", "--init-from")
    assert train_command(tmp_path / "once", *options, trained(recipe)) == 0
    assert read_metrics(tmp_path / "once")["recipe"] == recipe
    assert train_command(tmp_path / "twice", *options, tmp_path / "once") == 2
    assert "was trained on" in capsys.readouterr().err
