"""Resolves source files in a data directory, or downloads and verifies their pinned copies."""

import csv
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dravidian_sarcasm_data.errors import PARAMETER, DownloadError, InputError
from dravidian_sarcasm_data.filesystem import compute_sha256, write_file_atomically

logger = logging.getLogger(__name__)

DATA_VARIABLE = "DRAVIDIAN_SARCASM_DATA"
DOWNLOAD_HOST = "https://raw.githubusercontent.com"

type DataDirectory = str | Path | None


class MissingSourceError(InputError):
    """A data directory lacks a source file."""


class PinnedFile(NamedTuple):
    name: str  # the path relative to a data directory
    sha256: str
    repository: str
    commit: str
    path: str


@cache
def read_pinned_files() -> dict[str, PinnedFile]:
    lines = (Path(__file__).parents[1] / "sources.tsv").read_text(encoding="utf-8").splitlines()
    return {row["name"]: PinnedFile(**row) for row in csv.DictReader(lines, delimiter="\t")}


def compute_file_hashes(paths: Iterable[Path]) -> dict[str, str]:
    return {path.name: compute_sha256(path) for path in paths}


def download_verified_file(
    url: str, sha256: str, target: Path, create_error: Callable[[str], DownloadError]
) -> Path:
    """Download `url` to `target` unless it is already there. The checksum is verified on every call."""
    from http.client import HTTPException
    from urllib.request import urlopen

    from huggingface_hub import constants

    if target.is_file() and compute_sha256(target) == sha256:
        return target
    if constants.HF_HUB_OFFLINE:
        raise create_error(f"{target.name} is not cached and HF_HUB_OFFLINE is set; unset it")
    with write_file_atomically(target) as temp_path:
        try:
            with urlopen(url, timeout=30) as response, temp_path.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException) as error:
            raise create_error(f"cannot download {url}: {error}; check the network") from None
        if compute_sha256(temp_path) != sha256:
            raise create_error(f"{url} does not match its SHA-256 checksum; try again")
    logger.info("downloaded %s", target.name)
    return target


def download_file(pinned: PinnedFile) -> Path:
    """Return the pinned file's path in the Hugging Face cache."""
    from urllib.parse import quote

    from huggingface_hub import cached_assets_path

    def create_error(cause: str) -> DownloadError:
        message = f"{cause}, or set {PARAMETER} to a directory that holds the data"
        return DownloadError(message, parameter="data_dir")

    url = f"{DOWNLOAD_HOST}/{pinned.repository}/{pinned.commit}/{quote(pinned.path)}"
    target = cached_assets_path("dravidian-sarcasm", "sources", pinned.commit) / pinned.name
    return download_verified_file(url, pinned.sha256, target, create_error)


def resolve_data_directory(data_dir: DataDirectory) -> Path | None:
    """Return `data_dir`, or else $DRAVIDIAN_SARCASM_DATA. None means that files are downloaded."""
    name = data_dir or os.environ.get(DATA_VARIABLE)
    if not name:
        return None
    if not (directory := Path(name).expanduser()).is_dir():
        message = f"{name} is not a directory; check {PARAMETER} and {DATA_VARIABLE}"
        raise InputError(message, parameter="data_dir")
    return directory


def resolve_source_files(prefix: str, data_dir: DataDirectory) -> list[Path]:
    """Return the local paths of the pinned files whose names start with `prefix`."""
    pinned_files = [pinned for name, pinned in read_pinned_files().items() if name.startswith(prefix)]
    directory = resolve_data_directory(data_dir)
    if directory is None:
        return [download_file(pinned) for pinned in pinned_files]
    for pinned in pinned_files:
        if not (directory / pinned.name).is_file():
            message = f"{directory} has no {pinned.name}; add it, or omit {PARAMETER} to download the data"
            raise MissingSourceError(message, parameter="data_dir")
    return [directory / pinned.name for pinned in pinned_files]
