"""Detects a file's format from its signature, its extension and its content, in that order."""

import codecs
import re
import zipfile
from pathlib import Path

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.formats import EXTENSIONS, FORMATS
from dravidian_sarcasm_data.tables.json_parsing import ASSIGNMENT_PATTERN
from dravidian_sarcasm_data.tables.layout import find_layout
from dravidian_sarcasm_data.tables.types import InputFile

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_UNSUPPORTED_SIGNATURES = {
    rb"%PDF-": "a PDF document; export the table as CSV or XLSX",
    rb"\x89PNG|\xff\xd8\xff": "an image; export the table as CSV or XLSX",
    rb"\{\\rtf": "a rich text document; save it as plain text",
    rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|(?s:.{257})ustar[\0 ]": "an archive other than ZIP or gzip; unpack it",
}
_MARKUP_START = r"(?i)\s*(<(\?xml|!doctype|html|head|meta|body|style|table)[\s>]|MIME-Version:)"
_JSON_START = rf'({ASSIGNMENT_PATTERN})?\s*(\{{\s*("|$)|\[\s*(\[?\s*[{{"]|\[\s*\d+\s*,|[\[\]]?\s*$))'


def detect_binary_format(path: Path) -> str | None:
    """Return the name of the registered format whose signature or ZIP member the file has."""
    with path.open("rb") as file:
        prefix = file.read(16)
    members: list[str] = []
    if prefix.startswith(ZIP_SIGNATURES):
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    for name, entry in FORMATS.items():
        if entry.zip_member in members or (entry.signature and prefix.startswith(entry.signature)):
            return name
    return None


def _detect_text_format(source: InputFile, first_line: str) -> str:
    if re.match(_JSON_START, first_line):
        return "json"
    layout = find_layout(source)
    if layout is None:
        return "txt"
    # Excel's "Unicode Text" is a table in UTF-16, under the extension of plain lines.
    header, is_txt = (
        layout.header,
        source.extension == ".txt" and source.read_prefix(2) != codecs.BOM_UTF16_LE,
    )
    if source.options.header == "yes" or header.known_name_count > 1:
        return "csv"
    if header.known_name_count and not header.title_row_count and not is_txt:
        return "csv"
    # Text holds commas too, so only rows of equal width make a table.
    widths = layout.get_row_widths()
    is_regular = len(set(widths)) == 1 and widths[0] > 1
    if header.known_name_count or layout.separator == "\t":
        return "csv" if is_regular and len(widths) > 1 else "txt"
    return "csv" if is_regular and len(widths) > 4 and not is_txt and not header.title_row_count else "txt"


def detect_format(source: InputFile) -> str:
    """Return a key of FORMATS, or raise InputError for a recognizable format that has no reader."""
    if binary_format := detect_binary_format(source.path):
        return binary_format
    prefix = source.read_prefix(512)
    for pattern, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(pattern, prefix):
            raise InputError(f"{source.name} is {description}")
    named_format = EXTENSIONS.get(source.extension, "txt")
    # Websites often give a text export the extension of a workbook.
    is_misnamed = bool(FORMATS[named_format].signature or FORMATS[named_format].zip_member)
    if is_misnamed and b"\0" in prefix and not prefix.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return named_format  # its reader reports the corruption
    first_line = next((line for line in source.iterate_lines() if not line.isspace()), "")
    if re.match(_MARKUP_START, first_line) or (is_misnamed and first_line.lstrip().startswith("<")):
        raise InputError(f"{source.name} is HTML or XML; open it in a spreadsheet and save it as XLSX or CSV")
    if named_format == "txt" or is_misnamed:
        return _detect_text_format(source, first_line)
    is_json = re.match(r'\s*\[?\s*\{\s*"[^"]*"\s*:|\s*[\[{]\s*$', first_line)
    return "json" if is_json and named_format in ("csv", "tsv") else named_format
