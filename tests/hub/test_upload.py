"""Uploads, with the real client against a Hub on loopback."""

import pytest
from tests.hub.helpers import (
    CUSTOM_MODEL,
    DATASET,
    RELEASED_CHECKPOINT,
    SPACE,
    count_commits,
    get_model_key,
    get_uploaded_files,
    read_files,
    run_push,
)
from tests.loopback_hub import Fault, StoredRepo

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.hub import spaces
from dravidian_sarcasm.persistence.registry import BUNDLED

MODEL_NAMES = "tamil", "malayalam", "kannada", "english", "fire2024-tamil", "fire2024-malayalam"
DEFAULT_DIRECTORIES = {
    DATASET: "dataset",
    **{get_model_key(name): f"model-{name}" for name in MODEL_NAMES},
    SPACE: "space",
}
CUSTOM_OPTIONS = "--checkpoint", RELEASED_CHECKPOINT, "--name", "mine"
ENGLISH = get_model_key("english")
# A push of three repositories, in upload order.
SMALL_OPTIONS, SMALL_KEYS = (*CUSTOM_OPTIONS, "--only", "space", "english"), [CUSTOM_MODEL, ENGLISH, SPACE]


@pytest.fixture
def space_without_models(monkeypatch):
    """The Space's copies of the models are most of a push's time, and irrelevant to error handling."""
    monkeypatch.setattr(spaces, "BUNDLED_MODELS", {})


@pytest.mark.slow
def test_push_uploads_what_a_dry_run_stages_privately_and_once(hub, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        assert run_push("--dry-run", tmp_path) == 0
    assert hub.requests == []
    assert run_push() == run_push() == 0
    statuses = [line.split(":")[0] for line in capsys.readouterr().out.splitlines()]
    assert statuses == [status for status in ("staged", "uploaded", "unchanged") for _ in DEFAULT_DIRECTORIES]
    assert count_commits(hub) == dict.fromkeys(DEFAULT_DIRECTORIES, 1)
    assert hub.repos[SPACE].sdk == "gradio"
    for key, repository in hub.repos.items():
        assert repository.private
        assert get_uploaded_files(repository) == read_files(tmp_path / DEFAULT_DIRECTORIES[key])


@pytest.mark.slow
def test_push_makes_the_dataset_public_only_with_its_own_flag(hub, space_without_models):
    parts = "--only", "dataset", "english", "space"
    assert run_push(*parts) == run_push(*parts, "--public") == 0
    assert [hub.repos[key].private for key in (DATASET, ENGLISH, SPACE)] == [True, False, False]
    assert run_push("--only", "dataset", "--public-d") == 2
    assert run_push("--only", "dataset", "--public-dataset") == 0
    assert not hub.repos[DATASET].private


@pytest.mark.parametrize(
    ("key", "options", "flag"),
    [
        (ENGLISH, ["--only", "english"], "--public"),
        pytest.param(DATASET, ["--only", "dataset", "--public"], "--public-dataset", marks=pytest.mark.slow),
    ],
)
def test_push_uploads_nothing_if_a_private_repository_is_public(hub, capsys, key, options, flag):
    hub.repos[key] = StoredRepo(private=False)
    assert run_push(*CUSTOM_OPTIONS, *options) == 2
    error = capsys.readouterr().err
    assert f"{key[1]} is already public, so nothing was uploaded" in error and error.endswith(f" {flag}\n")
    assert {method for method, _ in hub.requests} == {"GET"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("request_pattern", "status", "cause", "uploaded_count"),
    [
        ("repos/create", 403, "write access", 0),
        ("GET /api/spaces", 429, "rate limit", 0),
        ("english/commit", 429, "rate limit", 1),
        ("english/commit", None, "connection", 1),
        ("demo/commit", 500, "HTTP 500", 2),
        ("repos/create.*-demo", 402, "paid plan; for a free Space, use --only static-space", 2),
    ],
)
def test_push_failure_lists_the_uploads_and_a_rerun_finishes(
    hub, space_without_models, capsys, request_pattern, status, cause, uploaded_count
):
    hub.faults[request_pattern] = status
    assert run_push(*SMALL_OPTIONS) == 2
    line = capsys.readouterr().err.splitlines()[-1]
    names = [" ".join(key) for key in SMALL_KEYS]
    assert line.startswith("error: ") and cause in line
    assert f"Uploaded: {', '.join(names[:uploaded_count]) or 'nothing'}. " in line
    assert f"Not uploaded: {', '.join(names[uploaded_count:])}." in line
    assert [key for key, count in count_commits(hub).items() if count] == SMALL_KEYS[:uploaded_count]
    hub.faults.clear()
    assert run_push(*SMALL_OPTIONS) == 0
    assert count_commits(hub) == dict.fromkeys(SMALL_KEYS, 1)


@pytest.mark.parametrize(
    ("request_pattern", "fault", "expected"),
    [
        ("commit", Fault(403, "Private repository storage limit reached"), "storage limit reached"),
        ("commit", Fault(402, "Storage quota exceeded"), "quota exceeded"),
        ("commit", Fault(429, "Too many commits", {"Retry-After": "120"}), "retry after 120 seconds"),
        ("commit", Fault(429, "Too many", {"RateLimit": '"api";r=0;t=55'}), "retry after 55 seconds"),
        ("GET /api", Fault(403, "Access is restricted", {"X-Error-Code": "GatedRepo"}), "is gated"),
        ("commit", Fault(400, "first\n\x1b[2Jsecond"), "first \\x1b[2Jsecond"),
    ],
)
def test_push_error_keeps_the_server_reason_in_one_line(hub, capsys, request_pattern, fault, expected):
    hub.faults[request_pattern] = fault
    assert run_push(*CUSTOM_OPTIONS) == 2
    line = capsys.readouterr().err.splitlines()[-1]
    assert line.startswith("error: ") and f"HTTP {fault.status}: {fault.message.split()[0]}" in line
    assert expected in line and "static-space" not in line


@pytest.mark.parametrize(
    ("token", "cause"), [("", "no Hugging Face token"), ("hf_wrong", "rejected the token")]
)
def test_push_explains_a_missing_or_wrong_token(hub, monkeypatch, capsys, token, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    assert run_push(*CUSTOM_OPTIONS) == 2
    error = capsys.readouterr().err
    assert cause in error and "hf auth login" in error and "hf_wrong" not in error
    assert hub.repos == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--namespace", "a/b"], "not a repository id; --namespace"),
        (["--checkpoint", BUNDLED / "tamil", "--name", "a b"], "not a repository id; --name "),
        (["--checkpoint", BUNDLED / "tamil"], "--name"),
        (["--name", "mine"], "--checkpoint"),
        (["--checkpoint", "no-such-directory", "--name", "mine"], "no-such-directory has no config.json"),
        (
            ["--checkpoint", BUNDLED / "tamil", "--name", "Dravidian-Sarcasm-Tamil", "--only", "tamil"],
            "another",
        ),
    ],
)
def test_push_sends_no_request_for_invalid_options(hub, capsys, options, message):
    assert run_push(*options) == 2
    assert message in capsys.readouterr().err
    assert hub.requests == []


def test_push_help_lists_every_part(capsys):
    with pytest.raises(SystemExit):
        main(["push", "--help"])
    help_text = "".join(capsys.readouterr().out.split())
    assert ",".join(["dataset", *MODEL_NAMES, "static-space", "space"]) in help_text
