"""Stages the Gradio Space and the static Space. The packages are not on PyPI, so each Space contains them."""

import json
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

from huggingface_hub import SpaceCardData

from dravidian_sarcasm.hub.browser.operations import MAX_LINE_COUNT
from dravidian_sarcasm.hub.cards import EXAMPLES, get_training_corpora
from dravidian_sarcasm.hub.notices import LICENSE_METADATA
from dravidian_sarcasm.hub.rendering import render_hub_template, write_card_and_license
from dravidian_sarcasm.hub.repositories import RepositoryKind
from dravidian_sarcasm.hub.runtime import RUNTIME_PACKAGES, write_runtime
from dravidian_sarcasm.hub.synchronization import CARD_FILE, PACKAGE_NAMES, list_files, stage_directory
from dravidian_sarcasm.persistence.integrity import verify_checkpoint
from dravidian_sarcasm.persistence.layout import copy_model_files
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS, FAMILY_NAMES, IDENTIFIER_FILE
from dravidian_sarcasm.training_record import read_training_record
from dravidian_sarcasm_data.corpora.registry import CORPORA
from dravidian_sarcasm_data.corpora.types import CorpusSpec
from dravidian_sarcasm_data.languages import OTHER_LANGUAGE

# An allowlist, so that a data file left in a checkout is not published.
SOURCE_SUFFIXES = (".py", ".html", ".css", ".js", ".md", ".tsv", ".typed")
EXCLUDED_DIRECTORIES = (
    # Only training reads these.
    "dravidian_sarcasm_data/corpora/ratings/",
    "dravidian_sarcasm_data/corpora/written/",
    # Staged separately.
    "dravidian_sarcasm/checkpoints/",
    "dravidian_sarcasm/hub/space/",
)
GRADIO_SPACE_FILES = ("app.py", "requirements.txt")
BROWSER_DIRECTORY = Path(__file__).with_name("browser")
# The page imports only part of each package, and every module is small, so both are archived whole.
BROWSER_PACKAGE_NAMES = ("dravidian_sarcasm_data", "dravidian_sarcasm")
SAFETENSORS_MODULE = "from dravidian_sarcasm.hub.browser.safetensors_reader import *\n"


def find_source_files(package_names: Iterable[str]) -> dict[str, Path]:
    """Map each file's import-root-relative name to its path, for the packages' code, templates and styles."""
    sources = {}
    for package_name in package_names:
        package_directory = Path(str(files(package_name)))
        for name in list_files(package_directory):
            sources[f"{package_name}/{name}"] = package_directory / name
    return {
        name: path
        for name, path in sources.items()
        if name.endswith(SOURCE_SUFFIXES) and not name.startswith(EXCLUDED_DIRECTORIES)
    }


def _copy_files(sources: Mapping[str, Path], output_directory: Path) -> None:
    for name, path in sources.items():
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, output_directory / name)


def _copy_bundle(output_directory: Path) -> None:
    output_directory.mkdir(parents=True)
    for name in BUNDLED_MODELS:
        verify_checkpoint(BUNDLED / name)
        copy_model_files(BUNDLED / name, output_directory / name)
    shutil.copyfile(BUNDLED / IDENTIFIER_FILE, output_directory / IDENTIFIER_FILE)


def _get_bundle_corpora() -> list[CorpusSpec]:
    """Return the corpora behind the bundled models and the language identifier."""
    records = filter(None, (read_training_record(BUNDLED / name) for name in BUNDLED_MODELS))
    model_corpora = [corpus for record in records for corpus in get_training_corpora(record)]
    return [
        corpus for corpus in CORPORA.values() if corpus in model_corpora or OTHER_LANGUAGE in corpus.languages
    ]


def stage_gradio_space(output_directory: Path) -> None:
    # A wheel has the Space's own files inside this package. A checkout has them beside the demo package.
    source_directory = Path(__file__).with_name("space")
    if not source_directory.is_dir():
        source_directory = Path(str(files("dravidian_sarcasm_demo"))).parent
    with stage_directory(output_directory, RepositoryKind.GRADIO_SPACE) as directory:
        _copy_files({name: source_directory / name for name in GRADIO_SPACE_FILES}, directory)
        _copy_files(find_source_files(PACKAGE_NAMES), directory)
        _copy_bundle(directory / BUNDLED.relative_to(BUNDLED.parents[1]))
        card = (source_directory / CARD_FILE).read_text("utf-8") + render_hub_template("space_notices.md")
        write_card_and_license(directory, card, _get_bundle_corpora())


def _write_source_archive(path: Path) -> None:
    sources = find_source_files(BROWSER_PACKAGE_NAMES)
    modules = {name: source.read_bytes() for name, source in sources.items() if name.endswith(".py")}
    modules |= dict.fromkeys(("safetensors/__init__.py", "safetensors/numpy.py"), SAFETENSORS_MODULE.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in modules.items():
            # ZipInfo's default timestamp is constant, so unchanged sources make no new commit.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def stage_static_space(output_directory: Path) -> None:
    metadata = SpaceCardData(
        title="Dravidian Sarcasm",
        sdk="static",
        app_file="index.html",
        emoji="🙄",
        colorFrom="yellow",
        colorTo="red",
        short_description="Sarcasm detection that runs in your browser",
        **LICENSE_METADATA,
    )
    with stage_directory(output_directory, RepositoryKind.STATIC_SPACE) as directory:
        write_runtime(directory / "runtime")
        _copy_bundle(directory / "models")
        static_directory = BROWSER_DIRECTORY / "static"
        _copy_files(
            {name: static_directory / name for name in list_files(static_directory)}, directory / "app"
        )
        _write_source_archive(directory / "app" / "packages.zip")
        # The worker reads it for download progress, and to know which optional model files exist.
        file_sizes = {name: (directory / name).stat().st_size for name in list_files(directory)}
        (directory / "app" / "file_sizes.json").write_bytes(json.dumps(file_sizes, indent=1).encode())
        page = render_hub_template(
            "static_space.html",
            families=FAMILY_NAMES,
            models=BUNDLED_MODELS.values(),
            examples=EXAMPLES,
            max_line_count=MAX_LINE_COUNT,
        )
        (directory / "index.html").write_bytes(page.encode())
        card = render_hub_template(
            "static_space.md", metadata=metadata.to_yaml("\n"), runtime=RUNTIME_PACKAGES
        )
        write_card_and_license(directory, card, _get_bundle_corpora())
