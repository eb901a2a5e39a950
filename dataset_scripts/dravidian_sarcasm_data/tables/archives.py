"""Expands directories, ZIP archives, compressed files and pipes into regular files."""

import lzma
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import pyarrow as pa

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.detection import ZIP_SIGNATURES, detect_binary_format
from dravidian_sarcasm_data.tables.formats import EXTENSIONS, STANDARD_INPUT
from dravidian_sarcasm_data.tables.names import format_names

_CODEC_SIGNATURES = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY&SY": "bz2", rb"\x28\xb5\x2f\xfd": "zstd"}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|bz2|zst)$", re.IGNORECASE)
# Hidden files, macOS resource forks, and the lock files of an open workbook.
_SYSTEM_FILE = re.compile(r"(^|/)(\.[^/.]|~\$|__MACOSX/)")
_DOCUMENTATION_FILE = re.compile(r"(^|/)(read_?me|licen[cs]e)[^/]*$", re.IGNORECASE)
_OFFICE_MEMBERS = ("[Content_Types].xml", "Index/Document.iwa")
_UNPACK_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, UnicodeError)


class ExpandedFile(NamedTuple):
    name: str  # for messages: "exports.zip/march.csv"
    path: Path
    extension: str
    is_member: bool  # it was found in a directory or an archive, not named by the caller


def _get_extension(name: str) -> str:
    return PurePosixPath(_COMPRESSION_SUFFIX.sub("", name)).suffix.lower()


def _get_sort_key(name: str) -> list[str]:
    """Order page2 before page10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _check_member_count(name: str, member_count: int) -> None:
    if member_count > limits.MAX_MEMBER_COUNT:
        raise InputError(f"{name} holds over {limits.MAX_MEMBER_COUNT:,} files; give only those you need")


class PathExpander:
    """Lists the tables under each path. Archive members are unpacked to numbered files in `temp_directory`.

    Args:
        temp_directory: A private directory that outlives the expanded files.
        preferred_patterns: Regular expressions on member paths. If any member of a directory or an archive
            matches one, only the matching members are listed.
        max_unpacked_bytes: The limit for each archive or compressed file.
    """

    def __init__(
        self,
        temp_directory: Path,
        preferred_patterns: Sequence[str] = (),
        max_unpacked_bytes: int | None = None,
    ) -> None:
        self.notes: list[str] = []
        self.visited_paths: list[Path] = []  # the caller's own files, as opposed to temporary ones
        self._temp_paths = (temp_directory / str(number) for number in count())
        self._preferred_patterns = preferred_patterns
        self._max_unpacked_bytes = max_unpacked_bytes or limits.MAX_ARCHIVE_UNPACKED_BYTES
        self._unpacked_bytes = 0

    def expand(self, path: str | Path, name: str | None = None) -> list[ExpandedFile]:
        """Return the files under `path`, which is "-" for standard input. `name` replaces it in messages."""
        name = name or ("standard input" if path == STANDARD_INPUT else str(path))
        name = os.fsencode(name).decode(errors="replace") if not name.isprintable() else name
        try:
            if path != STANDARD_INPUT and Path(path).is_dir():
                return list(self._expand_directory(Path(path), name))
            return list(self._expand_named_file(path, name, is_member=False))
        except OSError as error:
            if error.filename is None:
                raise InputError(f"cannot unpack {name} to the temporary directory: {error}") from None
            location = name if error.filename == str(path) else error.filename
            raise InputError(f"cannot read {location}: {error.strerror}; check the path") from None

    def _expand_named_file(self, path: str | Path, name: str, is_member: bool) -> Iterator[ExpandedFile]:
        self._unpacked_bytes = 0
        if path != STANDARD_INPUT and Path(path).is_file():
            regular_path = Path(path)
            self.visited_paths.append(regular_path)
        else:
            # A pipe is copied to disk, because finding the header and the column types takes several passes.
            regular_path = next(self._temp_paths)
            opened = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else Path(path).open("rb")  # noqa: SIM115
            with opened as stream, regular_path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        extension = _get_extension(str(path)) or _get_extension(name)
        yield from self._expand_file(ExpandedFile(name, regular_path, extension, is_member), depth=0)

    def _select_members(self, name: str, members: list[str]) -> list[str]:
        members = sorted((member for member in members if not _SYSTEM_FILE.search(member)), key=_get_sort_key)
        patterns = self._preferred_patterns
        selected = [member for member in members if any(re.search(p, f"{name}/{member}") for p in patterns)]
        selected = selected or [
            member
            for member in members
            if _get_extension(member) in (*EXTENSIONS, ".zip") and not _DOCUMENTATION_FILE.search(member)
        ]
        if not selected:
            raise InputError(
                f"{name} holds no file that can be read; the extensions are {' '.join(EXTENSIONS)}"
            )
        if skipped := sorted(set(members).difference(selected)):
            self.notes.append(f"{name}: skipped {len(skipped):,} other file(s): {format_names(skipped, 3)}")
        return selected

    def _expand_directory(self, directory: Path, name: str) -> Iterator[ExpandedFile]:
        def raise_error(error: OSError) -> None:
            raise error

        members: list[str] = []
        for parent, directory_names, file_names in directory.walk(on_error=raise_error):
            directory_names[:] = [each for each in directory_names if not each.startswith(".")]
            members += [(parent / each).relative_to(directory).as_posix() for each in file_names]
            _check_member_count(name, len(members))
        for member in self._select_members(name, members):
            if not (directory / member).is_file():
                raise InputError(f"cannot read {directory / member}: it is not a regular file; remove it")
            member_name = f"{name.rstrip('/')}/{os.fsencode(member).decode(errors='replace')}"
            yield from self._expand_named_file(directory / member, member_name, is_member=True)

    def _check_unpacked_size(self, name: str, byte_count: int) -> None:
        if self._unpacked_bytes + byte_count > self._max_unpacked_bytes:
            raise InputError(
                f"{name} unpacks to over {self._max_unpacked_bytes // 10**6:,} MB; "
                "unpack it yourself and give the files"
            )

    def _unpack(self, name: str, stream: IO[bytes]) -> Path:
        path = next(self._temp_paths)
        with path.open("wb") as file:
            while True:
                try:
                    block = stream.read(1 << 20)
                except OSError as error:  # how Arrow and bz2 report corrupt data
                    raise EOFError(error) from None
                if not block:
                    return path
                self._check_unpacked_size(name, len(block))
                self._unpacked_bytes += file.write(block)

    def _expand_zip(self, file: ExpandedFile, depth: int) -> Iterator[ExpandedFile]:
        with zipfile.ZipFile(file.path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            _check_member_count(file.name, len(entries))
            if any(entry.filename in _OFFICE_MEMBERS for entry in entries):
                raise InputError(f"{file.name} is an unsupported office document; save it as XLSX or CSV")
            selected = dict.fromkeys(self._select_members(file.name, [entry.filename for entry in entries]))
            entries = [entry for entry in entries if entry.filename in selected]
            self._check_unpacked_size(file.name, sum(entry.file_size for entry in entries))
            for entry in sorted(entries, key=lambda entry: _get_sort_key(entry.filename)):
                with archive.open(entry) as stream:
                    path = self._unpack(file.name, stream)
                name = f"{file.name}/{''.join(c if c.isprintable() else '?' for c in entry.filename)}"
                yield from self._expand_file(ExpandedFile(name, path, _get_extension(name), True), depth + 1)

    def _expand_file(self, file: ExpandedFile, depth: int) -> Iterator[ExpandedFile]:
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"{file.name} is inside over {limits.MAX_ARCHIVE_DEPTH} archives; unpack them")
        with file.path.open("rb") as stream:
            prefix = stream.read(16)
        codec = next(
            (codec for pattern, codec in _CODEC_SIGNATURES.items() if re.match(pattern, prefix)), None
        )
        try:
            if codec:
                with file.path.open("rb") as raw, pa.input_stream(raw, compression=codec) as stream:
                    path = self._unpack(file.name, stream)
                yield from self._expand_file(file._replace(path=path), depth + 1)
            elif prefix.startswith(ZIP_SIGNATURES) and not detect_binary_format(file.path):
                yield from self._expand_zip(file, depth)
            else:
                yield file
        except _UNPACK_ERRORS as error:
            cause = "it has a password" if "password" in str(error) else " ".join(str(error).split())
            raise InputError(
                f"{file.name} cannot be unpacked ({cause}); download or save it again, with no password"
            ) from None
