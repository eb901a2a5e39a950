"""The registry of file formats. Readers and writers are imported on use, so this module imports no Arrow."""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from dravidian_sarcasm_data.errors import InputError

STANDARD_INPUT = "-"


class TableFormat(NamedTuple):
    """A file format. `reader` and `writer` are "module:function" names inside this package.

    Attributes:
        extensions: Lower-case file extensions, each with its dot.
        reader: A function `(InputFile) -> Table`.
        writer: A function `(file, schema, tables, WriteOptions) -> None`, if the format can be written.
        signature: The first bytes of every file of a binary format.
        zip_member: The member that identifies a format that is stored as a ZIP archive.
    """

    extensions: tuple[str, ...]
    reader: str
    writer: str | None = None
    signature: bytes | None = None
    zip_member: str | None = None


FORMATS = {
    "csv": TableFormat((".csv",), "delimited:read_csv", "writing:write_csv"),
    "tsv": TableFormat((".tsv", ".tab"), "delimited:read_tsv", "writing:write_tsv"),
    "xlsx": TableFormat(
        (".xlsx", ".xlsm"), "workbooks:read_workbook", "xlsx_writer:write_xlsx", zip_member="xl/workbook.xml"
    ),
    "xls": TableFormat((".xls",), "workbooks:read_workbook", signature=b"\xd0\xcf\x11\xe0"),
    "ods": TableFormat((".ods",), "workbooks:read_workbook", zip_member="content.xml"),
    "json": TableFormat((".json",), "json_records:read_json"),
    "jsonl": TableFormat((".jsonl", ".ndjson"), "json_records:read_json", "json_records:write_json_lines"),
    "parquet": TableFormat((".parquet",), "parquet:read_parquet", "parquet:write_parquet", b"PAR1"),
    "txt": TableFormat((".txt",), "lines:read_lines"),
}
EXTENSIONS = {extension: name for name, entry in FORMATS.items() for extension in entry.extensions}
INPUT_FORMATS = tuple(FORMATS)
OUTPUT_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.writer)


def load_function(reference: str) -> Callable[..., Any]:
    """Import the reader or writer that a `TableFormat` names."""
    return pkgutil.resolve_name(f"{__package__}.{reference}")


def get_output_format(path: str | Path) -> str:
    """Return the name of the format that the extension of `path` selects, or raise InputError."""
    extension = Path(path).suffix.lower()
    file_format = EXTENSIONS.get(extension)
    # Excel refuses an .xlsm file whose content is XLSX.
    if file_format is None or file_format not in OUTPUT_FORMATS or extension == ".xlsm":
        raise InputError(f"cannot write {path}: end its name in one of .{', .'.join(OUTPUT_FORMATS)}")
    return file_format
