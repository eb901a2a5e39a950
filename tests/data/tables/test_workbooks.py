import datetime

import pytest
from tests.data.helpers import EXAMPLE_TEXTS, FILES, StreamedInput, write_workbook, write_zip

from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.comments.streaming import list_sheets
from dravidian_sarcasm_data.errors import InputError

ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def write_ods(path, rows_xml):
    content = (
        f"<office:document-content {ODS_NAMESPACES}><office:body><office:spreadsheet>"
        f'<table:table table:name="data">{rows_xml}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return write_zip(
        path, {"mimetype": mimetype, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
    )


def format_ods_row(text, row_repeats=1, column_repeats=1):
    return (
        f'<table:table-row table:number-rows-repeated="{row_repeats}"><table:table-cell '
        f'office:value-type="string" table:number-columns-repeated="{column_repeats}">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
    )


def test_workbook_is_read_from_its_sheet_of_comments(tmp_path):
    rows = {2: ["Trailer"], 4: ["ID", "Text", "day"], 5: [1, "a", datetime.date(2026, 3, 1)], 7: ["007", 5]}
    path = write_workbook(tmp_path / "in.xlsx", notes={1: ["Read me"]}, empty={}, data=rows)
    result = StreamedInput(path)
    assert result.rows == [{"ID": 1, "Text": "a", "day": "2026-03-01"}, {"ID": "007", "Text": 5, "day": None}]
    assert "text column 'Text', sheet 'data'" in result.notes
    comments = read_comments(path)
    assert (comments.ids, comments.texts) == (["1", "007"], ["a", "5"])
    assert comments.describe_row(1).endswith("in.xlsx, row 7")
    assert list_sheets(path) == ["notes", "empty", "data"] and list_sheets(FILES / "takeout.csv") == []


def test_second_sheet_of_comments_is_refused_until_one_is_chosen(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", one={1: ["text"], 2: ["a"]}, two={1: ["text"], 2: ["b"]})
    with pytest.raises(InputError, match="'one', 'two'") as error:
        StreamedInput(path)
    assert error.value.parameter == "sheet"
    assert StreamedInput(path, sheet="two").rows == [{"text": "b"}]


def test_legend_sheet_is_never_taken_for_the_data(tmp_path):
    with pytest.raises(InputError, match="'data', 'legend'"):
        StreamedInput(FILES / "data_and_legend.xlsx")
    assert StreamedInput(FILES / "data_and_legend.xlsx", sheet="data").texts == EXAMPLE_TEXTS
    data = dict(enumerate([["No", "கருத்து"], *enumerate(EXAMPLE_TEXTS)], 1))
    legend = {1: ["Label", "Comment"], 2: ["Sarcastic", "says the opposite"]}
    with pytest.raises(InputError, match="'data', 'legend'"):
        StreamedInput(write_workbook(tmp_path / "in.xlsx", data=data, legend=legend))


def test_headerless_sheet_keeps_its_first_row(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", data=dict(enumerate(enumerate(EXAMPLE_TEXTS), 1)))
    assert StreamedInput(path).texts == EXAMPLE_TEXTS


def test_ods_is_read_despite_its_trailing_empty_cells(tmp_path):
    padding = (
        '<table:table-row table:number-rows-repeated="1048570">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    path = write_ods(tmp_path / "in.ods", format_ods_row("text") + format_ods_row("படம்", 2) + padding)
    assert StreamedInput(path).texts == ["படம்", "படம்"]


def test_small_workbook_that_spans_too_many_cells_is_refused(tmp_path):
    xlsx = write_workbook(tmp_path / "in.xlsx", data={1: ["text"], 1_000_000: [None] * 16_000 + ["far"]})
    ods = write_ods(tmp_path / "in.ods", format_ods_row("text", 1_000_000, 1_000))
    for path in (xlsx, ods):
        with pytest.raises(InputError, match="spans over"):
            StreamedInput(path)


@pytest.mark.parametrize("byte_count", [600, 2_000, 3_000])
def test_truncated_xls_is_refused(stream_content, byte_count):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        stream_content((FILES / "old.xls").read_bytes()[:byte_count], "in.xls")
