"""Updates a staged directory or a repository, and preserves the files that a user added to it."""

import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from dravidian_sarcasm.hub.repositories import RepositoryKind
from dravidian_sarcasm.persistence.layout import MODEL_FILES
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm.reporting.terminal import escape_for_terminal
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.filesystem import write_directory_atomically, write_file_atomically

logger = logging.getLogger(__name__)

CARD_FILE = "README.md"
# A stored value: it identifies the directories that earlier versions staged.
MARKER = "<!-- Written by dravidian-sarcasm, which replaces this file when it is run again. -->"
PACKAGE_NAMES = ("dravidian_sarcasm_data", "dravidian_sarcasm", "dravidian_sarcasm_demo")
# A file that matches and is no longer staged is deleted, because a loader could still read it.
MANAGED_PATTERNS = {
    RepositoryKind.DATASET: (f"*/*-{'[0-9a-f]' * 16}.parquet",),
    RepositoryKind.MODEL: (*MODEL_FILES, "words.onnx", "*.py"),  # words.onnx is from checkpoint format 1
    RepositoryKind.GRADIO_SPACE: tuple(f"{name}/**" for name in PACKAGE_NAMES),
    RepositoryKind.STATIC_SPACE: ("app/**", "models/**", "runtime/**"),
}
MAX_LISTING_LENGTH = 300
USER_FILES = ("handler.py",)  # the entry point of an Inference Endpoint


def list_files(directory: Path) -> list[str]:
    """Return the sorted POSIX paths, relative to `directory`, of all files under it."""
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file())


def find_stale_files(kind: RepositoryKind, existing: Iterable[str], staged: Iterable[str]) -> list[str]:
    candidates = sorted(set(existing) - {*staged, *USER_FILES})
    return [name for name in candidates if any(map(PurePosixPath(name).full_match, MANAGED_PATTERNS[kind]))]


def log_deletions(location: object, names: list[str]) -> None:
    if names:
        listing = escape_for_terminal(", ".join(names), MAX_LISTING_LENGTH)
        logger.info("deleted %s from %s: %s", format_count(len(names), "stale file"), location, listing)


def check_output_directory(output_directory: Path) -> None:
    """Raise InputError unless `output_directory` is new, empty, or the result of an earlier staging."""
    card_path = output_directory / CARD_FILE
    if card_path.is_file() and MARKER.encode() in card_path.read_bytes():
        return
    if output_directory.exists() and (not output_directory.is_dir() or any(output_directory.iterdir())):
        raise InputError(
            f"{output_directory} holds files that this command did not write; choose a new or empty directory"
        )


@contextmanager
def stage_directory(output_directory: Path, kind: RepositoryKind) -> Iterator[Path]:
    """Yield an empty directory to fill, card included. `output_directory` changes only on success."""
    check_output_directory(output_directory)
    is_update = output_directory.exists()
    with tempfile.TemporaryDirectory() if is_update else write_directory_atomically(output_directory) as name:
        temp_directory = Path(name)
        yield temp_directory
        with (temp_directory / CARD_FILE).open("a", encoding="utf-8", newline="\n") as card:
            card.write(f"\n{MARKER}\n")
        if is_update:
            _update_directory(output_directory, temp_directory, kind)


def _update_directory(output_directory: Path, source_directory: Path, kind: RepositoryKind) -> None:
    names = list_files(source_directory)
    stale_names = find_stale_files(kind, list_files(output_directory), names)
    # The card names the data files, so it is replaced after they are written and before old ones are deleted.
    for name in sorted(names, key=CARD_FILE.__eq__):
        with write_file_atomically(output_directory / name) as temp_path:
            shutil.copyfile(source_directory / name, temp_path)
    for name in stale_names:
        (output_directory / name).unlink()
    log_deletions(output_directory, stale_names)
