"""Edits the header of a safetensors file, without loading its tensors."""

import json
import shutil
from pathlib import Path
from typing import Any, BinaryIO

from dravidian_sarcasm_data.filesystem import write_file_atomically

METADATA_KEY = "__metadata__"
LENGTH_BYTES = 8  # also the alignment of the tensor data


def _read_header(file: BinaryIO) -> dict[str, Any]:
    return json.loads(file.read(int.from_bytes(file.read(LENGTH_BYTES), "little")))


def add_metadata(path: Path, metadata: dict[str, str]) -> None:
    with write_file_atomically(path) as temp_path, path.open("rb") as source, temp_path.open("wb") as target:
        header = _read_header(source)
        header[METADATA_KEY] = header.get(METADATA_KEY, {}) | metadata
        encoded = json.dumps(header, separators=(",", ":")).encode()
        encoded += b" " * (-len(encoded) % LENGTH_BYTES)
        target.write(len(encoded).to_bytes(LENGTH_BYTES, "little") + encoded)
        shutil.copyfileobj(source, target)
