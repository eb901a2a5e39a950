"""Staging and pushing again: stale files are deleted, and users' files are preserved."""

import shutil

import pytest
from tests.hub.helpers import (
    DATASET,
    FIXTURES,
    get_model_key,
    get_uploaded_files,
    read_files,
    run_push,
    write_files,
)
from tests.loopback_hub import StoredRepo

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.hub.synchronization import list_files

RELEASED_CARD = (
    b"old\n<!-- Written by dravidian-sarcasm, which replaces this file when it is run again. -->\n"
)


def test_push_over_a_released_model_leaves_no_stale_file(hub, tmp_path, capsys):
    user_files = {"NOTES.md": b"mine", "handler.py": b"mine", "scripts/evaluate.py": b"mine"}
    old_files = read_files(FIXTURES / "format-1/subword") | user_files
    old_files |= {"README.md": RELEASED_CARD, "metrics.json": b"{}", "model.py": b"old", "retired.py": b"old"}
    repository = hub.repos[get_model_key("tamil")] = StoredRepo(private=True)
    repository.commit(old_files)
    old_revision, updated = repository.head, write_files(tmp_path / "updated/model-tamil", old_files)
    assert run_push("--only", "tamil") == 0
    error = capsys.readouterr().err
    assert "deleted 2 stale files from model lab/dravidian-sarcasm-tamil: retired.py, words.onnx\n" in error
    assert "now holds the general model" in error and old_revision in error and "fire2024-tamil" in error
    for directory in (updated.parent, tmp_path / "new"):
        assert run_push("--only", "tamil", "--dry-run", directory) == 0
    assert repository.files == read_files(updated) == read_files(tmp_path / "new/model-tamil") | user_files


@pytest.mark.slow
def test_changed_data_replaces_our_files_and_preserves_the_users(hub, sample_data, tmp_path):
    staged = tmp_path / "staged"
    assert run_push("--only", "dataset") == run_push("--only", "dataset", "--dry-run", staged) == 0
    repository, old_names = hub.repos[DATASET], list_files(staged / "dataset")
    repository.commit(repository.files | {"tamil/mine.parquet": b"mine"})
    (staged / "dataset/tamil/mine.parquet").write_bytes(b"mine")
    changed_data = shutil.copytree(sample_data, tmp_path / "data")
    with (changed_data / "fire2024/tamil_train.csv").open("a") as file:
        file.write("puthu comment,Sarcastic\n")
    options = "--only", "dataset", "--data-dir", changed_data
    assert run_push(*options) == run_push(*options, "--dry-run", staged) == 0
    new_files = read_files(staged / "dataset")
    assert new_files == get_uploaded_files(repository)
    assert new_files["tamil/mine.parquet"] == b"mine"
    assert [name[:11] for name in set(old_names) - set(new_files)] == ["tamil/train"]


def test_staging_refuses_a_directory_that_it_did_not_write(hub, tmp_path, capsys):
    write_files(tmp_path, {"space/README.md": b"mine"})
    assert run_push("--dry-run", tmp_path) == main(["dataset", "--output", str(tmp_path / "space")]) == 2
    assert capsys.readouterr().err.count("new or empty directory") == 2
    assert read_files(tmp_path) == {"space/README.md": b"mine"}


@pytest.mark.slow
def test_staging_failure_preserves_the_previous_files(hub, tmp_path):
    assert main(["dataset", "--output", str(tmp_path)]) == 0
    previous_files = read_files(tmp_path)
    assert main(["dataset", "--output", str(tmp_path), "--data-dir", str(tmp_path)]) == 2
    assert read_files(tmp_path) == previous_files
