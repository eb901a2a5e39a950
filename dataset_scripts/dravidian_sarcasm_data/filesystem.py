"""Atomic writes of files and directories, and checksums."""

import errno
import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dravidian_sarcasm_data.errors import InputError

_NO_SPACE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def _create_temp_directory(target: Path) -> Iterator[Path]:
    """Yield a private directory on the target's file system, so that a rename out of it is atomic."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        temp_directory = tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}; choose another path") from None
    with temp_directory:
        yield Path(temp_directory.name)


def _check_writable(path: str | Path) -> None:
    # A rename ignores the target's permissions, and os.access is always true for root.
    if not Path(path).stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(
        path, os.W_OK
    ):
        raise InputError(f"cannot replace {path}: it is read-only; choose another name, or make it writable")


def check_output_file(path: str | Path) -> None:
    """Raise InputError if `path` exists and is a directory, a device or a read-only file."""
    if Path(path).exists():
        if not Path(path).is_file():
            raise InputError(f"cannot write {path}: it is a directory or a device; name a file")
        _check_writable(path)


@contextmanager
def write_file_atomically(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` on success and takes over its permissions."""
    check_output_file(path)
    target = Path(path).resolve()
    with _create_temp_directory(target) as temp_directory:
        temp_path = temp_directory / target.name
        try:
            yield temp_path
        except OSError as error:
            if error.errno not in _NO_SPACE_ERRORS:
                raise
            cause = os.strerror(error.errno)
            raise InputError(
                f"cannot write {path}: {cause}; free some space, or choose another path"
            ) from None
        if target.exists():
            check_output_file(path)
            shutil.copymode(target, temp_path)
        temp_path.replace(target)


@contextmanager
def write_directory_atomically(path: str | Path) -> Iterator[Path]:
    """Yield an empty directory, which replaces `path` on success. The caller checks what `path` holds."""
    target = Path(path).resolve()
    if target.exists():
        if not target.is_dir():
            raise InputError(f"cannot write the directory {path}: it is a file; choose another name")
        _check_writable(path)
    with _create_temp_directory(target) as temp_directory:
        new_directory, previous_directory = temp_directory / "new", temp_directory / "previous"
        new_directory.mkdir()
        yield new_directory
        try:
            if target.exists():
                target.rename(previous_directory)
            new_directory.rename(target)
        finally:
            if previous_directory.exists() and not target.exists():
                previous_directory.rename(target)


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
