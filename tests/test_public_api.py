"""Pins the names that 0.5.0 documented, and requires full docstrings on the public API."""

import inspect
import pkgutil
import re

import pytest

from dravidian_sarcasm import Prediction, WordEffect
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.inference.checkpoint import BUNDLED

RELEASED_CALLABLES = {
    "dravidian_sarcasm:Detector.from_pretrained": "revision token threads",
    "dravidian_sarcasm:Detector.predict": "",
    "dravidian_sarcasm:Detector.scores": "",
    "dravidian_sarcasm:Detector.score_batch": "",
    "dravidian_sarcasm:Detector.explain": "",
    "dravidian_sarcasm.evaluation:audit_task": "",
    "dravidian_sarcasm.evaluation:audit_files": "",
    "dravidian_sarcasm.evaluation:compare": "",
    "dravidian_sarcasm.evaluation:evaluate_files": "",
    "dravidian_sarcasm.evaluation:evaluate_labels": "name scores",
    "dravidian_sarcasm.evaluation:format_audit": "",
    "dravidian_sarcasm.evaluation:format_report": "",
    "dravidian_sarcasm.evaluation:write_html": "",
    "dravidian_sarcasm_data.builder:load_task": "",
    "dravidian_sarcasm_data.extra:load_extra": "",
    "dravidian_sarcasm_demo.interface:build": "",
    "dravidian_sarcasm_demo.interface:launch": "",
}
NEW_CALLABLES = [
    "dravidian_sarcasm:Detector.predict_batch",
    "dravidian_sarcasm.estimator:SarcasmClassifier.fit",
    "dravidian_sarcasm.estimator:SarcasmClassifier.predict",
    "dravidian_sarcasm.estimator:SarcasmClassifier.predict_proba",
    "dravidian_sarcasm_data.builder:load_general",
]
RELEASED_FLAGS = {
    "predict": "text text-column id-column encoding format sheet language model revision verbatim submission "
    "group-by top",
    "train": "language recipe preset encoder output train-on balance no-extra-data epochs seed data-dir "
    "train-file validation-file init-from text-column label-column",
    "evaluate": "json report resamples seed text-column id-column label-column "
    "gold-id-column gold-label-column",
    "audit": "language data-dir json",
    "dataset": "output data-dir",
    "bundle": "output",
    "push": "namespace only checkpoint name public public-dataset dry-run data-dir",
}


@pytest.mark.parametrize(("name", "keywords"), RELEASED_CALLABLES.items())
def test_released_callable_keeps_its_keywords(name, keywords):
    assert set(keywords.split()) <= set(inspect.signature(pkgutil.resolve_name(name)).parameters)


@pytest.mark.parametrize("name", [*RELEASED_CALLABLES, *NEW_CALLABLES])
def test_public_callable_documents_its_parameters(name):
    function = pkgutil.resolve_name(name)
    parameters = set(inspect.signature(function).parameters) - {"self"}
    assert parameters <= set(re.findall(r"^ +\**(\w+):", inspect.getdoc(function), re.MULTILINE))


@pytest.mark.parametrize(("command", "flags"), RELEASED_FLAGS.items())
def test_released_command_keeps_its_flags(command, flags, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(flags.split()) <= set(re.findall(r"--([\w-]+)", capsys.readouterr().out))


def test_result_tuples_keep_their_fields():
    assert (Prediction._fields, WordEffect._fields) == (("label", "score", "language"), ("word", "effect"))


def test_released_paths_exist(repo):
    paths = [
        "train.py",
        "push_to_hub.py",
        "space/app.py",
        "dataset_scripts/dravidian_sarcasm_data/sources.tsv",
    ]
    assert all((repo / path).is_file() for path in paths)
    assert all((BUNDLED / language / "config.json").is_file() for language in ("tamil", "malayalam"))
