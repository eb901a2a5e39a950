"""The staged Gradio Space, and the static Space's runtime files."""

import hashlib
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from huggingface_hub import SpaceCard, constants
from tests.hub.helpers import run_push, run_python
from tests.loopback_hub import StoredRepo

from dravidian_sarcasm.hub import runtime
from dravidian_sarcasm.hub.notices import LICENSE_METADATA, LICENSE_STATEMENT
from dravidian_sarcasm.hub.synchronization import PACKAGE_NAMES, list_files
from dravidian_sarcasm.persistence.registry import BUNDLED_MODELS
from dravidian_sarcasm_data.errors import DownloadError

TRAINING_DATA = ("/corpora/ratings/", "/corpora/written/")


@pytest.fixture(scope="module")
def gradio_space(tmp_path_factory):
    directory = tmp_path_factory.mktemp("staged")
    assert run_push("--only", "space", "--dry-run", directory) == 0
    return directory / "space"


def test_gradio_space_has_every_package_file_except_training_data(gradio_space):
    package_files = {
        f"{package}/{name}" for package in PACKAGE_NAMES for name in list_files(Path(str(files(package))))
    }
    expected_names = {
        name
        for name in package_files
        if not any(part in name for part in (*TRAINING_DATA, "__pycache__"))
        and not ("/checkpoints/" in name and name.endswith(".py"))  # only for trust_remote_code
    }
    own_names = {"README.md", "LICENSE.md", "app.py", "requirements.txt"}
    assert set(list_files(gradio_space)) == expected_names | own_names


def test_gradio_space_metadata_and_requirements_match_the_project(gradio_space, repo):
    project = tomllib.loads((repo / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = (gradio_space / "requirements.txt").read_text("utf-8").split()
    assert sorted(requirements) == sorted(project["dependencies"] + project["optional-dependencies"]["demo"])
    card = SpaceCard.load(gradio_space / "README.md")
    assert (card.data.sdk, card.data.app_file) == ("gradio", "app.py")
    assert card.data.python_version == (repo / ".python-version").read_text().strip()
    assert f"gradio>={card.data.sdk_version.removesuffix('.0')},<7" in requirements
    assert len(card.data["short_description"]) <= 60  # the Hub's limit
    assert LICENSE_METADATA.items() <= card.data.to_dict().items() and LICENSE_STATEMENT in card.text


@pytest.mark.slow
def test_gradio_space_builds_and_scores_from_its_own_files(gradio_space):
    paths, languages = run_python(
        gradio_space,
        "import sys; sys.dont_write_bytecode = True",
        "from dravidian_sarcasm import Detector",
        "from dravidian_sarcasm_demo.interface import build; build()",
        f"detectors = map(Detector.from_pretrained, {list(BUNDLED_MODELS)})",
        "languages = [detector.predict('super movie').language for detector in detectors]",
        f"print(json.dumps([[sys.modules[name].__file__ for name in {PACKAGE_NAMES}], languages]))",
    )
    assert all(Path(path).is_relative_to(gradio_space) for path in paths)
    assert languages == [model.language for model in BUNDLED_MODELS.values()]


@pytest.fixture
def served_package(hub, tmp_path, monkeypatch):
    """Replace the runtime with one file on loopback, and the cache with an empty directory."""
    repository = hub.repos["model", "lab/runtime"] = StoredRepo(private=False)
    repository.commit({"numpy.whl": b"wheel"})
    url = f"{hub.url}/lab/runtime/resolve/main/numpy.whl"
    package = runtime.RuntimePackage(url, hashlib.sha256(b"wheel").hexdigest(), "MIT")
    monkeypatch.setattr(runtime, "RUNTIME_PACKAGES", {"NumPy": package})
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", tmp_path / "cache")
    return package


def test_fetch_runtime_downloads_once_and_replaces_a_corrupt_cache_entry(hub, served_package):
    path = runtime.fetch_runtime()[served_package]
    assert runtime.fetch_runtime() == {served_package: path} and len(hub.requests) == 1
    path.write_bytes(b"corrupt")
    assert runtime.fetch_runtime()[served_package].read_bytes() == b"wheel"


def test_fetch_runtime_refuses_other_content(hub, served_package, tmp_path):
    hub.repos["model", "lab/runtime"].commit({"numpy.whl": b"other"})
    with pytest.raises(DownloadError, match="SHA-256"):
        runtime.fetch_runtime()
    assert list_files(tmp_path / "cache") == []


def test_static_space_stages_nothing_without_its_runtime(hub, served_package, tmp_path, capsys):
    hub.faults["numpy.whl"] = 503
    assert run_push("--only", "static-space", "--dry-run", tmp_path / "staged") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"error: cannot download {served_package.url}")
    assert list_files(tmp_path / "staged") == []
