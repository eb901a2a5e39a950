import csv
import datetime
import io
import json
import subprocess
import sys
import zipfile
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.escaping import escape_cell, escape_formulas, unescape_formulas
from dravidian_sarcasm_data.tables.formats import OUTPUT_FORMATS
from dravidian_sarcasm_data.tables.writing import write_table

SPECIAL_TEXTS = st.text("=+-@'\",;|\t\r\n 015.eaபட்🙄<>&\\_x", max_size=8)
TEXTS = st.lists(SPECIAL_TEXTS | st.text(st.characters(codec="utf-8", exclude_categories=["Cn"])), min_size=1)
FORMULAS = ["=2+3", "@anbu semma", "+1 bro", "-x", "\r=1", "\t=1", " =1"]


def write_columns(path, **columns):
    table = pa.table(columns)
    write_table(path, table.schema, [table])
    return path


@pytest.mark.parametrize("extension", OUTPUT_FORMATS)
@given(texts=TEXTS)
@example(texts=["<r>x</r>", "_x000D_", "0123", "1.50", "-0", "1e5", "0.00001", "12345678901234567890", "-5"])
def test_write_table_round_trips_any_text(tmp_path_factory, extension, texts):
    path = tmp_path_factory.mktemp("out") / f"out.{extension}"
    assert (
        read_comments(
            write_columns(path, text=texts, sarcasm_label=["x"] * len(texts)), repair_text=False
        ).texts
        == texts
    )


@given(TEXTS)
def test_escape_formulas_equals_escape_cell_and_is_invertible(texts):
    escaped = escape_formulas(pa.array(texts))
    assert escaped.to_pylist() == list(map(escape_cell, texts))
    assert unescape_formulas(escaped).to_pylist() == texts


def test_csv_has_a_byte_order_mark_and_no_formula(tmp_path):
    content = (
        write_columns(tmp_path / "out.csv", **{"=name": [*FORMULAS, "-5", "a;=1"]}).read_bytes().decode()
    )
    assert content.startswith("\ufeff'=name\n") and content.endswith('\n-5\n"a;=1"\n')
    assert list(csv.reader(io.StringIO(content, "")))[1:-2] == [[f"'{cell}"] for cell in FORMULAS]


def test_xlsx_holds_no_formula_and_numbers_stay_numbers(tmp_path):
    path = write_columns(tmp_path / "out.xlsx", text=[*FORMULAS, "{=1}", "-5", "007"])
    assert b"<f" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    cells = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [cell for (cell,) in cells] == ["text", *FORMULAS, "{=1}", -5, "007"]


@pytest.mark.parametrize("extension", OUTPUT_FORMATS)
def test_write_table_accepts_any_column_type(tmp_path, extension):
    path = write_columns(
        tmp_path / f"out.{extension}",
        text=["a"],
        id=[2**60],
        tags=[["x"]],
        day=[datetime.date(2026, 3, 1)],
        ratio=[float("nan")],
        price=[Decimal("1.5")],
        raw=[b"\xff"],
        empty=[None],
    )
    assert read_comments(path).ids == [str(2**60)]
    if extension == "jsonl":
        expected = {"id": 2**60, "tags": ["x"], "day": "2026-03-01", "ratio": None, "empty": None}
        assert expected.items() <= json.loads(path.read_text()).items()


def test_xlsx_refuses_what_it_would_truncate(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="row 2 has a cell longer"):
        write_columns(tmp_path / "out.xlsx", text=["a", "a" * 40_000])
    with pytest.raises(InputError, match="an emoji counts as two"):
        write_columns(tmp_path / "out.xlsx", text=["🙄" * 16_384])
    monkeypatch.setattr(limits, "MAX_XLSX_ROWS", 2)
    with pytest.raises(InputError, match="holds 2 rows"):
        write_columns(tmp_path / "out.xlsx", text=["a"] * 3)
    assert not list(tmp_path.iterdir())


def test_xlsx_holds_a_cell_of_exactly_its_limit(tmp_path):
    text = "🙄" * 16_383 + "a"
    assert read_comments(write_columns(tmp_path / "out.xlsx", text=[text])).texts == [text]


def test_xlsx_reports_its_progress(tmp_path):
    table, fractions = pa.table({"text": ["a"] * 2_048}), []
    write_table(tmp_path / "out.xlsx", table.schema, [table], on_write_progress=fractions.append)
    assert fractions == [0.5, 1]


def test_xlsx_has_drop_down_lists_and_column_widths(tmp_path):
    table = pa.table({"text": ["a", "b"], "label": [None, None]})
    write_table(
        tmp_path / "out.xlsx", table.schema, [table], choices={"label": ["x", "y"]}, widths={"text": 80}
    )
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        sheet_xml = archive.read("xl/worksheets/sheet1.xml").decode()
    assert 'sqref="B2:B3"><formula1>"x,y"' in sheet_xml and '<col min="1" max="1" width="80.' in sheet_xml


FULL_DISK_SCRIPT = """
import gc, os, resource, sys
import pyarrow as pa
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.formats import OUTPUT_FORMATS
from dravidian_sarcasm_data.tables.writing import write_table

table = pa.table({"text": [os.urandom(40).hex() for _ in range(500)]})
for extension in OUTPUT_FORMATS:
    for byte_limit in (100, 10_000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (byte_limit, resource.RLIM_INFINITY))
        try:
            write_table(f"out.{extension}", table.schema, [table])
        except InputError as error:
            print(error)
        gc.collect()
"""


@pytest.mark.slow
def test_full_disk_gives_one_line_and_keeps_the_previous_file(tmp_path):
    (tmp_path / "out.xlsx").write_text("previous")
    command = [sys.executable, "-B", "-c", FULL_DISK_SCRIPT]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("free some space") == result.stdout.count("\n") == 2 * len(OUTPUT_FORMATS)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["previous"]
