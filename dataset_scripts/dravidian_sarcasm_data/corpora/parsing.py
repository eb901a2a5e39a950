"""Parsing for pinned source files. Each has one published layout, so nothing is detected."""

import csv
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dravidian_sarcasm_data.errors import InputError


@contextmanager
def translate_layout_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{path} does not have its published layout ({error}); replace it") from None


def read_columns(path: Path, *column_names: str, delimiter: str = ",") -> list[list[str]]:
    """Return the cells of each named column of a delimited file with a header."""
    with translate_layout_errors(path), path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
        return [[row[name] for row in rows] for name in column_names]
