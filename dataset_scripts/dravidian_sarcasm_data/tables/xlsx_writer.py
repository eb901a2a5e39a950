"""Writes XLSX."""

import io
import math
import re
import tempfile
import traceback
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.cells import convert_to_values, encode_json
from dravidian_sarcasm_data.tables.types import WriteOptions
from dravidian_sarcasm_data.tables.writing import check_xlsx_size

ROWS_PER_BATCH = 1_024
# Numbers whose text is unchanged after Excel has stored them: no leading or trailing zeros, few digits.
_LOSSLESS_NUMBER = re.compile(r"0|-?[1-9]\d{0,10}|-?(0(?!\.0000)|[1-9]\d{0,6})\.\d{0,7}[1-9]", re.ASCII)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    """Write one typed cell. The sheet's own `write` would turn text into formulas and links."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
        return
    if isinstance(value, int | float) and abs(value) < 10**15 and math.isfinite(value):
        sheet.write_number(row, column, value)
        return
    text = encode_json(value) if isinstance(value, list | dict) else str(value)
    limit = limits.MAX_XLSX_CELL_UTF16_UNITS
    status = 0
    if len(text) > limit // 2 and len(text.encode("utf-16-le")) > 2 * limit:
        status = -1
    elif _LOSSLESS_NUMBER.fullmatch(text):
        sheet.write_number(row, column, float(text))
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
        status = sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        status = sheet.write_string(row, column, text)
    if status:  # XlsxWriter reports truncation only in its return value
        raise InputError(
            f"row {row} has a cell longer than the {limit:,} characters that XLSX holds (an emoji counts "
            "as two); write .csv or .parquet instead"
        )


def write_xlsx(file: BinaryIO, schema: pa.Schema, tables: Iterable[pa.Table], options: WriteOptions) -> None:
    # Writing is slow, so the rows are collected first, and too many are refused before it starts.
    collected_tables, row_count = [], 0
    for table in tables:
        collected_tables.append(table)
        check_xlsx_size(row_count := row_count + len(table), len(schema))
    batches = (batch for table in collected_tables for batch in table.to_batches(ROWS_PER_BATCH))
    rows = (row for batch in batches for row in zip(*map(convert_to_values, batch.columns), strict=True))
    # After a failed write, XlsxWriter leaves its ZipFile open, which would fail again when it is collected.
    archive = io.BytesIO()
    with tempfile.TemporaryDirectory() as temp_directory:
        workbook = Workbook(archive, {"constant_memory": True, "tmpdir": temp_directory, "use_zip64": True})
        sheet = workbook.add_worksheet("comments")
        sheet.freeze_panes(1, 0)
        for name, width in (options.widths or {}).items():
            index = schema.names.index(name)
            sheet.set_column(index, index, width, workbook.add_format({"text_wrap": True}))
        for name, choices in (options.choices or {}).items():
            index = schema.names.index(name)
            sheet.data_validation(
                1, index, max(row_count, 1), index, {"validate": "list", "source": [*choices]}
            )
        try:
            for row, values in enumerate(chain([schema.names], rows)):
                for column, value in enumerate(values):
                    if value is not None:
                        _write_cell(sheet, row, column, value)
                if options.on_write_progress and row and (row % ROWS_PER_BATCH == 0 or row == row_count):
                    options.on_write_progress(row / row_count)
            workbook.close()
        except FileCreateError as error:
            os_error = error.args[0]
            traceback.clear_frames(os_error.__traceback__)  # closes the ZipFile while `archive` is open
            raise os_error from None
        finally:
            # On a full disk, this buffer would fail to flush again when it is collected.
            with suppress(OSError):
                sheet.row_data_fh.close()
    file.write(archive.getbuffer())
