"""Reads safetensors files with NumPy alone.

PyPI has no safetensors wheel for Pyodide, so the static Space installs this module under that name. It has
the part of the library's interface that the Detector imports, with the library's names.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

__all__ = ["SafetensorError", "load", "load_file", "safe_open", "save"]

LENGTH_BYTES = 8
DTYPE_KINDS = {"F": "f", "I": "i", "U": "u"}


class SafetensorError(Exception):
    """The content is not a valid safetensors file."""


class _TensorHeader(NamedTuple):
    dtype: str
    shape: list[int]
    data_offsets: list[int]

    def get_shape(self) -> list[int]:
        return self.shape

    def get_dtype(self) -> str:
        return self.dtype


class _TensorFile:
    def __init__(self, content: bytes) -> None:
        data_start = LENGTH_BYTES + int.from_bytes(content[:LENGTH_BYTES], "little")
        try:
            header = json.loads(content[LENGTH_BYTES:data_start])
        except ValueError as error:
            raise SafetensorError(f"invalid header: {error}") from None
        self._metadata = header.pop("__metadata__", None)
        self._headers = {name: _TensorHeader(**fields) for name, fields in header.items()}
        self._data = memoryview(content)[data_start:]
        if len(self._data) != max((tensor.data_offsets[1] for tensor in self._headers.values()), default=0):
            raise SafetensorError("the file's size does not match its header")

    def keys(self) -> list[str]:
        return sorted(self._headers)

    def metadata(self) -> dict[str, str] | None:
        return self._metadata

    def get_slice(self, name: str) -> _TensorHeader:
        return self._headers[name]

    def get_tensor(self, name: str) -> np.ndarray:
        dtype_name, shape, (start, end) = self._headers[name]
        dtype = f"<{DTYPE_KINDS[dtype_name[0]]}{int(dtype_name[1:]) // 8}"  # such as F16 or U32
        return np.frombuffer(self._data[start:end], dtype).reshape(shape).copy()


@contextmanager
def safe_open(path: str | PathLike[str], framework: str) -> Iterator[_TensorFile]:
    yield _TensorFile(Path(path).read_bytes())


def load(content: bytes) -> dict[str, np.ndarray]:
    file = _TensorFile(content)
    return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def load_file(path: str | PathLike[str]) -> dict[str, np.ndarray]:
    return load(Path(path).read_bytes())


def save(*arguments: Any, **options: Any) -> NoReturn:
    raise SafetensorError("safetensors files are read-only in the browser")
