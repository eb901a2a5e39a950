"""Size checks for XLSX and ODS. Calamine allocates every cell up to the furthest filled one."""

import re
import zipfile

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.types import InputFile

_XLSX_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_ODS_ELEMENT = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/][^<>]*)?>")
_ODS_REPEAT_COUNT = re.compile(rb"number-(?:rows|columns)-repeated\s*=\s*[\"'](\d{1,18})")


def _count_xlsx_cells(sheet_xml: bytes) -> int:
    columns, last_row = {b"A"}, 0
    for cell in _XLSX_FILLED_CELL.finditer(sheet_xml):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    letters = max(columns, key=lambda name: (len(name), name))
    return last_row * sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _count_ods_cells(content_xml: bytes) -> int:
    cell_count = row = column = height = width = 0
    for element in _ODS_ELEMENT.finditer(content_xml):
        tag, attributes = element[1], element[2] or b""
        repeat_count = int(match[1]) if (match := _ODS_REPEAT_COUNT.search(attributes)) else 1
        if tag == b"table":
            cell_count, row, height, width = cell_count + height * width, 0, 0, 0
        elif tag == b"table-row":
            row, column = row + repeat_count, 0
        else:
            column += repeat_count
            if b"value" in attributes or b"formula" in attributes:
                height, width = row, max(width, column)
    return cell_count + height * width


def check_workbook_size(source: InputFile) -> None:
    """Refuse a ZIP-based workbook that would not fit in memory. An XLS sheet is bounded by its format."""
    if not source.read_prefix(2).startswith(b"PK"):
        return
    with zipfile.ZipFile(source.path) as archive:
        cell_counts = (
            (_count_ods_cells if name == "content.xml" else _count_xlsx_cells)(archive.read(name))
            for name in archive.namelist()
        )
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_UNPACKED_BYTES:
            cause = f"unpacks to over {limits.MAX_WORKBOOK_UNPACKED_BYTES // 10**6} MB"
        elif sum(cell_counts) > limits.MAX_WORKBOOK_CELLS:
            cause = f"spans over {limits.MAX_WORKBOOK_CELLS:,} cells"
        else:
            return
    raise InputError(f"{source.name} {cause}, and a workbook is read into memory; save it as CSV")
