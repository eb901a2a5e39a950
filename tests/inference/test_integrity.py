import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import dravidian_sarcasm.auto  # noqa: F401
from dravidian_sarcasm import Detector
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.persistence.checkpoint import resolve_checkpoint
from dravidian_sarcasm.persistence.integrity import write_checksums
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS
from dravidian_sarcasm.training.finalization import finalize_bundled_checkpoint
from dravidian_sarcasm_data.errors import CheckpointError, InputError
from dravidian_sarcasm_data.labels import LABELS

TRANSFORMER_FILES = ("config.json", "model.safetensors", "tokenizer.json", "calibration.json")
BILSTM_FILES = (*TRANSFORMER_FILES, "tokenizer_config.json", "comments.onnx", "ngrams.safetensors")
TEXTS = ["nalla padam", "mokka da"]


def zero_bytes(path):
    content = path.read_bytes()
    start, count = len(content) // 2, len(content) // 8
    path.write_bytes(content[:start] + bytes(count) + content[start + count :])


def truncate_file(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def assert_refused(directory, name):
    # Without checksums, only ONNX Runtime can check the structure of a graph.
    needs_runtime = name == "comments.onnx" and not (directory / "checksums.json").exists()
    for load in (Detector.from_pretrained, *([] if needs_runtime else [resolve_checkpoint])):
        with pytest.raises(CheckpointError, match=name) as error:
            load(directory)
        assert "\n" not in str(error.value)


@pytest.fixture
def copy_fixture(repo, tmp_path):
    return lambda name: shutil.copytree(repo / "tests" / "fixtures" / name, tmp_path / name)


@pytest.fixture
def bilstm(copy_fixture):
    directory = copy_fixture("format-2/subword")
    Calibration(1.5, -1).save(directory)
    write_checksums(directory)
    return directory


@pytest.fixture
def create_transformer(tiny_encoder, tmp_path):
    def create(seed):
        torch.manual_seed(seed)
        options = {"id2label": dict(enumerate(LABELS)), "num_labels": 2, "ignore_mismatched_sizes": True}
        directory = tmp_path / f"transformer-{seed}"
        AutoModelForSequenceClassification.from_pretrained(tiny_encoder, **options).save_pretrained(directory)
        AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(directory)
        Calibration(1 + seed, -1).save(directory)
        write_checksums(directory)
        return directory

    return create


@pytest.fixture(params=["bilstm", "transformer", "format-2/subword"])
def checkpoint(request, create_transformer, copy_fixture):
    if request.param == "bilstm":
        return request.getfixturevalue("bilstm")
    return create_transformer(0) if request.param == "transformer" else copy_fixture(request.param)


@pytest.mark.parametrize("corrupt", [zero_bytes, truncate_file])
def test_corrupt_file_is_refused_by_name(checkpoint, corrupt):
    paths = [checkpoint / name for name in (*BILSTM_FILES, "checksums.json") if (checkpoint / name).exists()]
    assert len(paths) >= 6
    for path in paths:
        content = path.read_bytes()
        corrupt(path)
        assert_refused(checkpoint, path.name)
        path.write_bytes(content)
    assert Detector.from_pretrained(checkpoint).predict(TEXTS[0]).label


@pytest.mark.parametrize("name", BILSTM_FILES)
def test_bilstm_file_from_another_checkpoint_is_refused(bilstm, name):
    shutil.copyfile(BUNDLED / "kannada" / name, bilstm / name)
    assert_refused(bilstm, name)


@pytest.mark.parametrize("name", sorted(set(BILSTM_FILES) - {"calibration.json"}))
@pytest.mark.parametrize("fixture_name", ["format-1/subword", "format-2/kannada"])
def test_released_format_file_from_another_checkpoint_is_refused(copy_fixture, fixture_name, name):
    directory = copy_fixture(fixture_name)
    shutil.copyfile(BUNDLED / "kannada" / name, directory / name)
    assert_refused(directory, name)


@pytest.mark.parametrize("name", ["model.safetensors", "calibration.json"])
def test_transformer_file_from_another_checkpoint_is_refused(create_transformer, name):
    directory = create_transformer(0)
    shutil.copyfile(create_transformer(1) / name, directory / name)
    assert_refused(directory, name)


@pytest.mark.parametrize("name", ["tokenizer.json", "ngrams.safetensors", "calibration.json"])
def test_missing_file_is_refused_by_name(bilstm, name):
    (bilstm / name).unlink()
    assert_refused(bilstm, f"{name} is missing")


@pytest.mark.parametrize(
    ("auto_class", "name"),
    [(AutoModelForSequenceClassification, "model.safetensors"), (AutoTokenizer, "ngrams.safetensors")],
)
def test_from_pretrained_refuses_corrupt_file(bilstm, auto_class, name):
    zero_bytes(bilstm / name)
    with pytest.raises(ValueError, match=f"wrong checksum for .*{name}"):
        auto_class.from_pretrained(bilstm)


@pytest.mark.parametrize("overwrites", [True, False])
def test_save_pretrained_directory_loads_with_new_weights(checkpoint, tmp_path, overwrites):
    model, tokenizer = (
        AutoModelForSequenceClassification.from_pretrained(checkpoint),
        AutoTokenizer.from_pretrained(checkpoint),
    )
    old_scores = Detector.from_pretrained(checkpoint).scores(TEXTS)
    list(model.parameters())[-1].data[-1] += 1
    expected = model(**tokenizer(TEXTS, padding=True, return_tensors="pt")).logits.softmax(1)[:, 1]
    directory = checkpoint if overwrites else tmp_path / "saved"
    tokenizer.save_pretrained(directory)
    model.save_pretrained(directory)
    for _ in range(2):
        batch = Detector.from_pretrained(directory).predict_batch(TEXTS)
        assert batch.scores.tolist() == pytest.approx(expected.tolist(), abs=1e-4)
        assert (batch.scores > old_scores).all()
        assert np.isnan(batch.probabilities).all()  # the calibration was for the old weights
        write_checksums(directory)


def test_tokenizer_saved_again_keeps_checkpoint_valid(checkpoint):
    expected = Detector.from_pretrained(checkpoint).predict(TEXTS)
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    tokenizer(TEXTS, padding=True, truncation=True, max_length=50)
    tokenizer.save_pretrained(checkpoint)
    assert Detector.from_pretrained(checkpoint).predict(TEXTS) == expected


def test_transformer_scorer_validates_device(create_transformer):
    with pytest.raises(InputError, match=r"device must be one of cpu.*got 'cuda:99'"):
        Detector.from_pretrained(create_transformer(0), device="cuda:99")


def test_transformer_scorer_unpickles_without_its_device(create_transformer):
    detector = Detector.from_pretrained(create_transformer(0), device="cpu")
    detector._get_scorer("unknown")._device = "cuda:99"
    assert pickle.loads(pickle.dumps(detector)).scores(TEXTS) == pytest.approx(
        detector.scores(TEXTS), abs=1e-4
    )


@pytest.mark.slow
def test_bundled_directories_load_with_trust_remote_code(bilstm):
    """In a process that has not imported `dravidian_sarcasm.auto`."""
    finalize_bundled_checkpoint(bilstm)
    directories = [bilstm, *(BUNDLED / name for name in BUNDLED_MODELS)]
    program = """
import sys
from transformers import pipeline
for directory in sys.argv[1:]:
    assert pipeline("feature-extraction", directory, trust_remote_code=True)("mokka da")
    results = pipeline("text-classification", directory, trust_remote_code=True)("mokka da", top_k=None)
    print(*(result["score"] for result in results if result["label"] == "Sarcastic"), flush=True)
"""
    completed = subprocess.run([sys.executable, "-c", program, *directories], capture_output=True, text=True)
    expected = [Detector.from_pretrained(directory).predict("mokka da").score for directory in directories]
    assert list(map(float, completed.stdout.split())) == pytest.approx(expected, abs=1e-4), completed.stderr[
        -1000:
    ]
