"""Pushing a user's checkpoint, and loading pushed models by id."""

import json
import shutil

import pytest
from tests.hub.helpers import (
    CUSTOM_MODEL,
    RELEASED_CHECKPOINT,
    WITHOUT_OUR_PACKAGE,
    get_card_snippets,
    get_model_key,
    read_files,
    run_push,
    run_python,
    write_files,
)
from tests.loopback_hub import TOKEN

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.hub.cards import EXAMPLES
from dravidian_sarcasm.persistence.registry import BUNDLED
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.filesystem import compute_sha256

TAMIL = get_model_key("tamil")
TEXTS = [EXAMPLES["tamil"], "படம் சூப்பர் 🔥", "mass", "adipoli " * 2000]


def push_checkpoint(hub, checkpoint_directory, download_directory):
    """Push and download a checkpoint, and check that its checksums are those of its files."""
    source_files = read_files(checkpoint_directory)
    assert run_push("--checkpoint", checkpoint_directory, "--name", "mine") == 0
    assert read_files(checkpoint_directory) == source_files
    write_files(download_directory, hub.repos[CUSTOM_MODEL].files)
    checksums = json.loads((download_directory / "checksums.json").read_bytes())
    names = {path.name for path in download_directory.iterdir() if path.suffix not in (".py", ".md", "")}
    for name in names - {"checksums.json", "metrics.json"}:
        assert checksums[name] == compute_sha256(download_directory / name)
    expected_scores = Detector.from_pretrained(checkpoint_directory).scores(TEXTS)
    assert Detector.from_pretrained(download_directory).scores(TEXTS) == pytest.approx(
        expected_scores, abs=1e-3
    )
    return names


def test_push_adds_checksums_to_a_released_checkpoint(hub, tmp_path):
    assert "metrics.json" in push_checkpoint(hub, RELEASED_CHECKPOINT, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("is_in_place", [False, True], ids=["new directory", "over a trained checkpoint"])
def test_push_accepts_save_pretrained_and_publishes_no_stale_results(hub, tmp_path, is_in_place):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    import dravidian_sarcasm.auto  # noqa: F401

    saved = tmp_path / "saved"
    if is_in_place:
        shutil.copytree(RELEASED_CHECKPOINT, saved)
    model = AutoModelForSequenceClassification.from_pretrained(RELEASED_CHECKPOINT)
    model.output.bias.data += 1
    model.save_pretrained(saved)
    AutoTokenizer.from_pretrained(RELEASED_CHECKPOINT).save_pretrained(saved)
    (saved / "checksums.json").unlink()
    names = push_checkpoint(hub, saved, tmp_path / "download")
    assert "comments.onnx" in names and "metrics.json" not in names
    card = (tmp_path / "download/README.md").read_text("utf-8")
    assert "no training record" in card and "macro-F1" not in card


@pytest.mark.parametrize("name", ["model.safetensors", "comments.onnx", "tokenizer.json", "metrics.json"])
def test_push_refuses_a_damaged_checkpoint(hub, tmp_path, capsys, name):
    path = shutil.copytree(BUNDLED / "english", tmp_path / "run") / name
    content = bytearray(path.read_bytes())
    content[-200:-100] = bytes(100)
    path.write_bytes(content)
    assert run_push("--checkpoint", path.parent, "--name", "mine") == 2
    assert str(path) in capsys.readouterr().err.splitlines()[-1]
    assert hub.requests == []


@pytest.mark.slow
def test_push_refuses_an_unusable_transformer(hub, trained, tiny_encoder, tmp_path, capsys):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(trained("transformer") / name, tmp_path)
    for directory, cause in ((tiny_encoder, "does not label"), (tmp_path, "tokenizer_config.json")):
        assert run_push("--checkpoint", directory, "--name", "mine") == 2
        assert cause in capsys.readouterr().err.splitlines()[-1]
    assert hub.requests == []


@pytest.mark.slow
def test_push_uploads_no_comment_training_state_path_or_token(hub, sample_data, tmp_path, repo):
    run, initial = tmp_path / "run", shutil.copytree(RELEASED_CHECKPOINT, tmp_path / "initial")
    train, dev = (sample_data / f"fire2024/tamil_{split}.csv" for split in ("train", "dev"))
    options = ["--train-file", train, "--validation-file", dev, "--init-from", initial, "--output", run]
    assert main(["train", "--language", "tulu", "--epochs", "1", *map(str, options)]) == 0
    for name in ("optimizer.pt", "predictions.json", "notes.py", ".env"):
        (run / name).write_text(TOKEN)
    assert run_push("--checkpoint", run, "--name", "mine") == 0
    assert list(hub.repos) == [CUSTOM_MODEL]
    assert run_push("--only", "tamil", "space") == 0
    comments = [text for split in read_task("tamil", sample_data).values() for text in split.texts]
    for key, repository in hub.repos.items():
        secrets = [TOKEN, str(tmp_path), str(repo), *(comments if key[0] == "model" else ())]
        for name, content in repository.files.items():
            assert not name.endswith((".csv", ".pt", ".bin", ".pyc"))
            assert [secret for secret in secrets if secret.encode() in content] == [], name
    assert "organisers" not in hub.repos[CUSTOM_MODEL].files["README.md"].decode()


@pytest.mark.slow
def test_transformer_replaces_a_bilstm_and_loads_by_id(hub, trained, tiny_encoder, tmp_path):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    run = trained("transformer")
    saved = shutil.copytree(run, tmp_path / "saved")
    for auto_class in (AutoModelForSequenceClassification, AutoTokenizer):
        auto_class.from_pretrained(run).save_pretrained(saved)
    assert not {"metrics.json", "calibration.json"} & push_checkpoint(hub, saved, tmp_path / "download")

    assert (
        run_push("--only", "tamil") == run_push("--checkpoint", run, "--name", "dravidian-sarcasm-tamil") == 0
    )
    assert "metrics.json" in hub.repos[TAMIL].files
    for name, content in hub.repos[TAMIL].files.items():
        assert not name.endswith((".onnx", ".py")) and str(tiny_encoder).encode() not in content
    score = run_python(
        tmp_path, *get_card_snippets(hub.repos[TAMIL]), f"print(detector.predict({TEXTS[0]!r}).score)"
    )
    assert score == pytest.approx(Detector.from_pretrained(run).predict(TEXTS[0]).score, abs=1e-3)


@pytest.mark.slow
def test_card_snippets_give_one_score_everywhere(hub, tmp_path):
    assert run_push("--only", "tamil") == 0
    pipeline_snippet, detector_snippet, auto_snippet = get_card_snippets(hub.repos[TAMIL])
    remote_scores = run_python(
        tmp_path,
        WITHOUT_OUR_PACKAGE,
        pipeline_snippet,
        f"rows = classify({TEXTS}, top_k=None, batch_size=4)",
        "print(json.dumps([item['score'] for row in rows for item in row if item['label'] == 'Sarcastic']))",
    )
    first_revision = hub.repos[TAMIL].head
    assert run_push("--checkpoint", BUNDLED / "malayalam", "--name", "dravidian-sarcasm-tamil") == 0
    pinned_scores, latest_scores, auto_scores = run_python(
        tmp_path,
        detector_snippet,
        auto_snippet,
        f"pinned = Detector.from_pretrained({TAMIL[1]!r}, revision={first_revision!r})",
        f"logits = model(**tokenizer({TEXTS}, padding=True, truncation=True, return_tensors='pt')).logits",
        f"scores = pinned.scores({TEXTS}), detector.scores({TEXTS}), logits.softmax(-1)[:, 1]",
        "print(json.dumps([values.tolist() for values in scores]))",
    )
    results = {"tamil": (remote_scores, pinned_scores), "malayalam": (latest_scores, auto_scores)}
    for name, score_lists in results.items():
        expected_scores = Detector.from_pretrained(name).scores(TEXTS).tolist()
        for scores in score_lists:
            assert scores == pytest.approx(expected_scores, abs=1e-3)
