"""Reads XLSX, XLS and ODS workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.cells import is_prose
from dravidian_sarcasm_data.tables.grids import create_grid_table, format_head
from dravidian_sarcasm_data.tables.header import Header, find_header
from dravidian_sarcasm_data.tables.names import format_names
from dravidian_sarcasm_data.tables.types import InputFile, Table, create_empty_file_error
from dravidian_sarcasm_data.tables.workbook_limits import check_workbook_size

_READ_ERRORS = (zipfile.BadZipFile, zlib.error, CalamineError, RuntimeError, EOFError, OSError, UnicodeError)


class _Candidate(NamedTuple):
    sheet: CalamineSheet
    header: Header
    has_prose: bool


@contextmanager
def _open_workbook(source: InputFile) -> Iterator[CalamineWorkbook]:
    try:
        check_workbook_size(source)
        with source.path.open("rb") as file:
            yield CalamineWorkbook.from_filelike(file)
    except BaseException as error:
        # A Rust panic on a corrupt file has a class that cannot be imported.
        if not isinstance(error, _READ_ERRORS) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"{source.name} cannot be read as a workbook ({' '.join(str(error).split())}); "
            "save it as XLSX or CSV, with no password"
        ) from None


def _get_sheet_names(workbook: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def read_sheet_names(source: InputFile) -> list[str]:
    with _open_workbook(source) as workbook:
        return _get_sheet_names(workbook)


def _convert_cell(cell: Any) -> str | int | float | bool | None:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, str | int):
        return None if cell == "" else cell
    return str(cell)  # a date, a time or a duration


def _iterate_rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    return (list(map(_convert_cell, row)) for row in (sheet.iter_rows() if sheet.height else ()))


def _select_sheet(source: InputFile, workbook: CalamineWorkbook) -> _Candidate:
    options, names = source.options, _get_sheet_names(workbook)
    if options.sheet is not None and options.sheet not in names:
        message = (
            f"{source.name} has no sheet {options.sheet!r}; set {PARAMETER} to one of {format_names(names)}"
        )
        raise InputError(message, parameter="sheet")
    sheets = []
    for name in names if options.sheet is None else [options.sheet]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if header := find_header(head := format_head(_iterate_rows(sheet)), options):
            has_prose = any(is_prose(cell) for row in head[header.data_start :] for cell in row)
            sheets.append(_Candidate(sheet, header, has_prose))
    if not sheets:
        raise create_empty_file_error(source.name)
    candidates = (
        [each for each in sheets if any(map(options.is_text_name, each.header.names))]
        or [each for each in sheets if each.header.known_name_count]
        or sheets
    )
    if len(candidates) == 1:
        # A legend can have the known names while a longer sheet has the data.
        best = candidates[0]
        candidates = [
            each
            for each in sheets
            if each is best or (each.has_prose and each.sheet.height > best.sheet.height)
        ]
    if len(candidates) > 1:
        raise InputError(
            f"{source.name} has several sheets that could hold the data: "
            f"{format_names([each.sheet.name for each in candidates])}; select one with {PARAMETER}",
            parameter="sheet",
        )
    return candidates[0]


def read_workbook(source: InputFile) -> Table:
    with _open_workbook(source) as workbook:
        sheet, header, _ = _select_sheet(source, workbook)
    table = create_grid_table(source.name, lambda: _iterate_rows(sheet), header)
    table.sheet = sheet.name
    return table
