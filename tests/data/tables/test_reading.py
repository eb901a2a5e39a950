import io
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.data.helpers import EXAMPLE_TEXTS, FILES, StreamedInput, write_file

from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits
from dravidian_sarcasm_data.tables.reading import read_table
from dravidian_sarcasm_data.tables.types import InputFile, TableOptions

CLEAN_CSV = 'id,text\n007,"nalla, padam"\n2,படம்\n'
ROWS = [{"id": "007", "text": "nalla, padam"}, {"id": "2", "text": "படம்"}]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "unicode_text.txt",
            "comments.csv.gz",
            "comments.zip",
            "old.xls",
            "pandas_split.json",
            "pairs.json",
        ),
        *("ragged_short.csv", "sep_onecol.csv", "name_full_text.csv", "headerless_onecol.csv"),
        *("fulltext_and_comments_count.csv", "data_and_summary.xlsx"),
    ],
)
def test_reader_returns_the_twelve_example_comments(name):
    assert StreamedInput(FILES / name).texts == EXAMPLE_TEXTS


def test_read_table_needs_no_knowledge_of_comments(tmp_path):
    path = write_file(tmp_path / "in.csv", "city;population\nMadurai;1500000\n")
    table = read_table(InputFile("in.csv", path, ".csv", TableOptions()))
    assert next(table.batches).rows.to_pylist() == [{"city": "Madurai", "population": "1500000"}]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN_CSV,
        "\ufeff" + CLEAN_CSV,
        CLEAN_CSV.encode("utf-16"),
        ("\ufeff" + CLEAN_CSV).encode("utf-16-be"),
        CLEAN_CSV.replace("\n", "\r\n"),
        CLEAN_CSV.replace("\n", "\r"),
        CLEAN_CSV.rstrip(),
        "\n\n" + CLEAN_CSV.replace("\n", "\n\n,\n  \n"),
        CLEAN_CSV.replace("\n", ",,\n"),
        CLEAN_CSV.replace("id,text", " id ,text "),
        "Comments\nExported on,2026-03-01\n\n" + CLEAN_CSV,
        'Comments,\n"Trailer" of the year,\n' + CLEAN_CSV,
        "sep=;\nid;text\n007;nalla, padam\n2;படம்\n",
        "id\ttext\n007\tnalla, padam\n2\tபடம்\n",
        "id|text\n007|nalla, padam\n2|படம்\n",
        'id, text\n007, "nalla, padam"\n2, படம்\n',
        json.dumps(ROWS),
    ],
)
def test_csv_variant_equals_the_clean_file(stream_content, content):
    assert stream_content(content).rows == ROWS


@pytest.mark.parametrize("name", ["in.xls", "in.xlsx", "in.txt", "in"])
def test_format_is_detected_under_a_misleading_extension(stream_content, name):
    assert stream_content(CLEAN_CSV, name).rows == ROWS


@pytest.mark.parametrize(
    "document",
    [
        ROWS,
        {"comments": ROWS},
        {"message": "ok", "data": ROWS},
        {"id": ["007", "2"], "text": ["nalla, padam", "படம்"]},
        {"id": {"0": "007", "1": "2"}, "text": {"0": "nalla, padam", "1": "படம்"}},
        {"schema": {"fields": [{"name": "id"}]}, "data": ROWS},
        [["id", "text"], ["007", "nalla, padam"], ["2", "படம்"]],
        {"range": "A1:B3", "values": [["id", "text"], ["007", "nalla, padam"], ["2", "படம்"]]},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_document_shapes_give_the_same_rows(stream_content, document, indent):
    assert stream_content(json.dumps(document, indent=indent), "in.json").rows == ROWS


@pytest.mark.parametrize("separator", ["", "\n", " \r\n"])
@pytest.mark.parametrize("indent", [None, 2])
def test_concatenated_json_values_are_all_read(stream_content, separator, indent):
    content = separator.join(json.dumps([row], indent=indent) for row in ROWS)
    assert stream_content(content, "in.json").rows == ROWS


def test_json_lines_of_lists_are_rows(stream_content):
    content = '["nalla padam", "Sarcastic"]\n["mokka padam", "Non-sarcastic"]\n'
    assert stream_content(content, "in.jsonl").texts == ["nalla padam", "mokka padam"]


def test_json_field_may_first_appear_or_change_type_in_the_last_row(stream_content):
    last = {"text": "b", "votes": "3K", "author": {"name": "x"}, "id": 2**70}
    rows = stream_content('{"text": "a", "votes": 1}\n' * 3000 + json.dumps(last), "in.jsonl").rows
    assert (rows[0], rows[-1]) == ({"text": "a", "votes": 1, "author": None, "id": None}, last)


@pytest.mark.parametrize("content", ['{"comments": []}', '{"kind": "page", "items": []}', "[]"])
def test_json_without_comments_has_no_rows(stream_content, content):
    assert stream_content(content, "in.json").rows == []


def test_nested_value_is_not_scored_as_a_comment(stream_content):
    with pytest.raises(InputError, match="holds lists or objects"):
        stream_content([{"comment": {"words": "mass"}}], "in.json")


def test_lone_surrogate_and_nan_in_json_are_read(stream_content):
    rows = stream_content('{"text": "a\\ud83d"}\n{"text": NaN}', "in.jsonl").rows
    assert rows == [{"text": "a"}, {"text": None}]


def test_csv_cells_that_resemble_other_types_stay_text(stream_content):
    cells = ["null", "NA", "0123", "text", "'=1", "", "  "]
    assert stream_content("text\n" + "".join(f'"{cell}"\n' for cell in cells)).get_column("text") == cells


def test_repeated_column_names_are_both_kept(stream_content):
    assert stream_content("text,x,x\na,1,2\n").rows == [{"text": "a", "x": "1", "x (2)": "2"}]


@pytest.mark.parametrize(
    ("content", "expected_texts"),
    [
        (CLEAN_CSV, ["nalla, padam", "படம்"]),
        ('{"text": "a"}\n{"text": "b"}\n', ["a", "b"]),
        ('["a", "b"]', ["a", "b"]),
        ('mass, bro\r\n\r\n"semma\r\n\r\n', ["mass, bro", "", '"semma']),
        ("[1:05] mass\n", ["[1:05] mass"]),
    ],
)
def test_standard_input_is_detected_by_its_content(monkeypatch, content, expected_texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert StreamedInput("-").texts == expected_texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", 'id,text\n1,"a\nb"\n2,c,d\n', "line 4: 3 cell"),
        ("in.csv", "id,text\n" + "1,a\n" * 5000 + "2\n", "line 5002: 1 cell"),
        ("in.csv", "id,text\n1,a\n\nsecond paragraph\n2,b\n", "line 4: 1 cell"),
        ("in.csv", "id,text,label\n1,first half\nsecond half,0\n", "line 3: 2 cell"),
        ("in.csv", 'id,text\n1,"a, b"\n2,"open\n3,b\n', "line 3: a quotation mark"),
        ("in.csv", 'id,text\n1,"open\n2,b\n3,"c"\n', "line 2: a quotation mark"),
        ("piped", "text,likes\na,1\nb,2,3\n", "line 3: 3 cell"),
        ("in.csv", "", "is empty"),
        ("in.csv", "id,text\n1,a\n".encode("utf-16-le"), "name its encoding"),
        ("in.csv", b"text\n" + b"a\n" * 100_000 + b"caf\xe9\n", "name its encoding"),
        ("in.jsonl", '{"text": "a"}\n\n{"text": \n{"text": "c"}\n', "line 3: not valid JSON"),
        ("in.jsonl", '{"text": "a"\n{"text": "c"}\n', "line 1: not valid JSON"),
        ("in.json", '[\n{"text": "a"},\n{"text" "b"}\n]', "line 3: not valid JSON"),
        ("in.json", "[" * 101 + "]" * 101, "over 100 levels"),
        ("in.json", "[" * 200_000, "over 100 levels"),
        ("in.csv", "id,text\n1," + "a" * 1_000_001, "line 2: a cell is longer"),
        ("in.jsonl", '{"text": "a"}\n' + json.dumps({"text": "a" * 1_000_001}), "line 2: a cell is longer"),
        ("in.csv", "text" + ",x" * 20_000, "over 16,384 columns"),
        ("in.xlsx", b"PK\x03\x04 cut short", "cannot be unpacked"),
        ("in.xls", b"\xd0\xcf\x11\xe0", "save it as XLSX or CSV"),
        ("in.xls", (FILES / "html.xls").read_bytes(), "is HTML or XML"),
        ("in.txt", "<!DOCTYPE html>\n<p>mass</p>", "is HTML or XML"),
        ("in.csv", b"%PDF-1.7\n", "is a PDF document"),
        ("in.parquet", b"PAR1 cut short", "cannot be read as Parquet"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_malformed_file_is_refused_with_its_cause(stream_content, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        stream_content(content, name)


def test_encoding_option_applies_to_files_without_a_byte_order_mark(stream_content):
    assert stream_content(CLEAN_CSV.encode("utf-16-le"), encoding="utf-16-le").rows == ROWS
    assert stream_content("\ufeff" + CLEAN_CSV, encoding="utf-16").rows == ROWS
    with pytest.raises(InputError, match="not a text encoding") as error:
        stream_content(CLEAN_CSV, encoding="tamil")
    assert error.value.parameter == "encoding"


def test_size_limit_applies_only_to_formats_that_are_held_in_memory(stream_content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IN_MEMORY_BYTES", 200)
    assert len(stream_content('{"text": "a"}\n' * 100, "in.json").rows) == 100
    with pytest.raises(InputError, match="save it as JSON Lines"):
        stream_content(json.dumps([{"text": "a"}] * 100, indent=1), "in.json")
    with pytest.raises(InputError, match="a line of over 200 characters"):
        stream_content("a" * 100_000, "in.txt")


def test_parquet_text_may_be_dictionary_encoded(tmp_path):
    pq.write_table(
        pa.table({"text": pa.array(["a", None, "a"]).dictionary_encode()}), tmp_path / "in.parquet"
    )
    assert read_comments(tmp_path / "in.parquet").texts == ["a", "", "a"]


FRAGMENTS = ["text", "id", "items", "snippet", "Total", "a b c", "sep=", *',;\t"\n\r{}[]:a1 \0\ufeff']


@given(
    st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.sampled_from(["csv", "tsv", "json", "txt", "dat"])
)
def test_any_content_is_read_or_refused_in_one_line(tmp_path_factory, content, extension):
    path = write_file(tmp_path_factory.getbasetemp() / f"any.{extension}", content)
    try:
        comments = read_comments(path)
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        assert len(comments.texts) == len(comments.positions)
