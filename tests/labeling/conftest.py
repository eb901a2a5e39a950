from pathlib import Path

import pytest
from tests.labeling.helpers import MIXED_CSV

from dravidian_sarcasm.cli.main import main


@pytest.fixture
def predict(capsys, tmp_path, monkeypatch):
    """Run `predict` in a directory that holds in.csv, and return its captured output."""
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(MIXED_CSV, encoding="utf-8")

    def run_predict(*arguments, status=0):
        assert main(["predict", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run_predict


@pytest.fixture
def example_file(repo):
    return repo / "examples" / "comments.csv"
