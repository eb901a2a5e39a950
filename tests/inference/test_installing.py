"""The wheel, an install from git, and the staged Space, each in a fresh environment outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from gradio_client import Client

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.hub.cards import EXAMPLES
from dravidian_sarcasm.hub.synchronization import list_files

SOURCES = ("dataset_scripts", "modeling", "space", "LICENSE", "README.md", "pyproject.toml")
# Files that training directly into the package's directory would leave there.
STRAY_FILES = ("test_predictions.csv", "report.html", "optimizer.pt", "predictions.json", ".env")
SECRET = "hf_not_for_publication"
STAGING_ARGUMENTS = ("push", "--namespace", "lab", "--only", "tamil", "space", "--dry-run")
COMMENT = EXAMPLES["tamil"]
PAPER_CHECKPOINT = Path(__file__).parents[1] / "fixtures" / "format-1" / "paper"
UV = shutil.which("uv") or Path(__file__).parents[2] / ".venv-uv" / "bin" / "uv"
ENVIRONMENT_VARIABLES = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


pytestmark = pytest.mark.slow


def run_command(*command, cwd, expected_status=0):
    completed = subprocess.run(command, cwd=cwd, env=ENVIRONMENT_VARIABLES, capture_output=True, text=True)
    assert completed.returncode == expected_status, completed.stderr[-3000:]
    return completed.stderr if expected_status else completed.stdout


def run_pip(environment, action, *arguments):
    return run_command(UV, "pip", action, "--python", environment, *arguments, cwd=environment)


def create_environment(directory, *requirements):
    venv.create(directory, symlinks=True)
    run_pip(directory, "install", *requirements)
    assert not re.search("^(torch|transformers)==", run_pip(directory, "freeze"), re.MULTILINE)
    return directory


@pytest.fixture(scope="module")
def checkout(repo, tmp_path_factory):
    directory = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        (shutil.copytree if (repo / name).is_dir() else shutil.copy)(repo / name, directory / name)
    for name in STRAY_FILES:
        (directory / "modeling/dravidian_sarcasm/checkpoints/tamil" / name).write_text(SECRET)
    return directory


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    # Built from the sdist, so this checks that too.
    run_command(
        sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, checkout, cwd=directory
    )
    return next(directory.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    return create_environment(tmp_path_factory.mktemp("base"), wheel)


@pytest.fixture(scope="module")
def staged_from_wheel(environment, tmp_path_factory):
    directory = tmp_path_factory.mktemp("staged")
    run_command(environment / "bin/dravidian-sarcasm", *STAGING_ARGUMENTS, directory, cwd=directory)
    return directory


def check_commands(environment, sample_data, directory):
    assert re.search(r"^tokenizers==[1-9]", run_pip(environment, "freeze"), re.MULTILINE)
    program = (
        "import sys; from dravidian_sarcasm import Detector; "
        "print(*Detector.from_pretrained(sys.argv[1]).scores(sys.argv[2:]))"
    )
    texts = [COMMENT, "[PAD] [UNK] padam", "nalla PADAM, " * 200]
    for model in ("auto", shutil.copytree(PAPER_CHECKPOINT, directory / "paper")):
        scores = run_command(environment / "bin/python", "-c", program, model, *texts, cwd=directory).split()
        assert list(map(float, scores)) == pytest.approx(
            Detector.from_pretrained(model).scores(texts), abs=1e-4
        )

    command, dev = environment / "bin/dravidian-sarcasm", sample_data / "fire2024/tamil_dev.csv"
    run_command(command, "predict", dev, "-o", "labeled.xlsx", cwd=directory)
    [result] = json.loads(run_command(command, "evaluate", dev, "labeled.xlsx", "--json", cwd=directory))
    assert result["count"] == 20 and result["auc"] is not None
    run_command(command, "evaluate", dev, "labeled.xlsx", "--report", "report.html", cwd=directory)
    assert "Class balance" in run_command(command, "audit", dev, cwd=directory)
    assert "train extra" in run_command(
        command, "dataset", "--output", "data", cwd=directory, expected_status=2
    )


def test_wheel_holds_three_packages_and_nothing_private(wheel, repo, checkout):
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    top_level = {name.split("/")[0] for name in files if ".dist-info/" not in name}
    assert top_level == {"dravidian_sarcasm", "dravidian_sarcasm_data", "dravidian_sarcasm_demo"}
    for secret in (SECRET, str(repo), str(checkout)):
        assert [name for name, content in files.items() if secret.encode() in content] == []
    assert [name for name in files if name.endswith((".csv", ".pt", ".bin", ".pkl", ".pyc"))] == []


def test_wheel_works_without_torch(environment, sample_data, tmp_path):
    check_commands(environment, sample_data, tmp_path)


def test_wheel_stages_same_files_as_checkout(staged_from_wheel, tmp_path):
    assert main([*STAGING_ARGUMENTS, str(tmp_path)]) == 0
    assert list_files(staged_from_wheel) == list_files(tmp_path)


def test_staged_space_starts_with_only_its_requirements(staged_from_wheel, tmp_path):
    space = shutil.copytree(staged_from_wheel / "space", tmp_path / "space")
    python = create_environment(tmp_path / "venv", "-r", space / "requirements.txt") / "bin/python"
    command = [python, "-u", "app.py"]
    with subprocess.Popen(
        command, cwd=space, env=ENVIRONMENT_VARIABLES, stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in app.stdout)
            response = Client(next(filter(None, addresses))[0]).predict(COMMENT, api_name="/predict")
        finally:
            app.kill()
    assert response["score"] == pytest.approx(Detector.from_pretrained().predict(COMMENT).score, abs=1e-3)


def test_git_install_works_without_torch(checkout, environment, staged_from_wheel, sample_data, tmp_path):
    """Last, because it reuses the wheel's environment and its dependencies."""
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run_command("git", "-c", "core.compression=0", *identity, *step, cwd=checkout)
    run_pip(environment, "uninstall", "dravidian-sarcasm")
    run_pip(environment, "install", f"git+{checkout.as_uri()}")
    check_commands(environment, sample_data, tmp_path)
