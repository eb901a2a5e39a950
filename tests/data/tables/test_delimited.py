import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.data.helpers import FILES, StreamedInput, write_file

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import regular_blocks, types


def test_unquoted_tsv_keeps_every_row_and_quotation_mark():
    assert StreamedInput(FILES / "leading_quote.tsv").texts == [
        "padam semma mass",
        '"Thala" entry vera level',
    ]
    result = StreamedInput(FILES / "unquoted_quotes.tsv")
    assert result.get_column("id") == list("12345") and "kept as text" in result.notes
    assert (result.texts[1], result.texts[3]) == ('"enna da ithu', 'climax thaan mass"')


def test_quoting_with_two_valid_readings_is_refused_until_chosen(stream_content):
    content = 'author\ttext\nanbu\t"enna da ithu\nbala\tclimax mass"\n'
    with pytest.raises(InputError, match=r"line 2: the file has 1 rows.*and 2") as error:
        stream_content(content, "in.tsv")
    assert error.value.parameter == "quoting"
    assert stream_content(content, "in.tsv", quoting="none").texts == ['"enna da ithu', 'climax mass"']
    assert stream_content(content, "in.tsv", quoting="standard").texts == ["enna da ithu\nbala\tclimax mass"]


def test_quoting_is_decided_by_the_whole_file(stream_content):
    content = "id\ttext\n" + "a\tmass\n" * 20_000 + 'b\t"Thala" entry\n'
    assert stream_content(content, "in.tsv").texts[-1] == '"Thala" entry'


def test_unclosed_quotation_mark_in_an_unquoted_csv_is_text(stream_content):
    assert stream_content('id,text\n1,a\n2,"open\n3,b\n').texts == ["a", '"open', "b"]


@given(st.lists(st.text('ab ,\t"\n', max_size=8), min_size=1, max_size=5), st.sampled_from(",\t"))
def test_standard_csv_is_read_exactly_or_refused_as_ambiguous(tmp_path_factory, texts, separator):
    content = io.StringIO()
    rows = [("id", "text"), *((f"c{index}", text) for index, text in enumerate(texts))]
    csv.writer(content, delimiter=separator).writerows(rows)
    path = write_file(tmp_path_factory.getbasetemp() / "standard.csv", content.getvalue())
    try:
        result = StreamedInput(path)
    except InputError as error:
        assert error.parameter == "quoting"
        result = StreamedInput(path, quoting="standard")
    assert result.texts == texts


@given(
    st.lists(st.tuples(*[st.text('aப ,"\n\r\ufeff', max_size=4)] * 2), min_size=1, max_size=8),
    st.sampled_from(["", '"', "\n", ",", "x\n"]),
    st.sampled_from([1, 20, 1_000]),
)
def test_arrow_fast_path_equals_the_standard_library_parser(tmp_path_factory, rows, suffix, block_size):
    content = io.StringIO()
    csv.writer(content).writerows([("id", "text"), *rows])
    path = write_file(tmp_path_factory.getbasetemp() / "fast.csv", content.getvalue() + suffix)

    def read_rows(max_column_count):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(regular_blocks, "MAX_COLUMN_COUNT", max_column_count)
            patch.setattr(regular_blocks, "CHARACTERS_PER_BLOCK", block_size)
            patch.setattr(types, "CHARACTERS_PER_BLOCK", block_size)
            try:
                result = StreamedInput(path, quoting="standard")
            except InputError as error:
                return str(error)
        return result.rows, [position for batch in result.batches for position in batch.positions]

    assert read_rows(100) == read_rows(0)


@pytest.mark.parametrize(
    ("content", "expected_texts"),
    [
        ((FILES / "headerless.tsv").read_text(), ["padam semma mass", "oscar kudunga, pa", "bgm vera level"]),
        ("1,nalla padam\n2,mokka\n", ["nalla padam", "mokka"]),
        ("nalla padam,1\nmokka,0\n", ["nalla padam", "mokka"]),
        ("Trailer report\n\nnalla padam,1\nmokka,0\n", ["nalla padam", "mokka"]),
        ("no label yet\nnalla padam,1\nmokka,0\n", ["no label yet", "nalla padam", "mokka"]),
        ("Id_01;nalla padam;Sarcastic\nId_02;mokka;Non-sarcastic\n", ["nalla padam", "mokka"]),
        ("padam semma mass\naaha, oscar da\nmokka\n", ["padam semma mass", "aaha, oscar da", "mokka"]),
    ],
)
def test_headerless_file_keeps_its_first_row(stream_content, content, expected_texts):
    result = stream_content(content)
    assert result.texts == expected_texts and "no header row" in result.notes


def test_first_row_that_could_be_header_or_data_is_refused_until_chosen(stream_content):
    content = "semma\nnalla padam\n"
    with pytest.raises(InputError, match="'semma', which could be column names or data") as error:
        stream_content(content)
    assert error.value.parameter == "header"
    assert stream_content(content, header="no").texts == ["semma", "nalla padam"]
    assert stream_content(content, header="yes").texts == ["nalla padam"]


def test_cell_that_equals_a_column_name_does_not_hide_the_rows_above_it(stream_content):
    assert len(stream_content(",text\n0,first\n1,comment\n2,id\n").rows) == 3
    assert stream_content("text\nfirst\n\nreview\nlast\n").texts == ["first", "review", "last"]


@pytest.mark.parametrize("title", ["", "Report\n\n", "# Exported: 2026-03-01\n# Source: YouTube\n"])
def test_single_column_may_hold_unquoted_separators(stream_content, title):
    assert stream_content(f"{title}text\na\tb\naaha, oscar\n").texts == ["a\tb", "aaha, oscar"]


def test_footer_below_a_blank_line_is_a_row_without_text(stream_content):
    assert stream_content("id,text\n1,mass\n\nExported on 1 March\nPage 1\n").texts == ["mass", "", ""]


def test_short_rows_end_in_empty_cells(stream_content):
    result = stream_content("id,text,note\n1,nalla padam\n2,mokka\n3,mass,check\n")
    assert result.get_column("note") == ["", "", "check"] and "the first is line 2" in result.notes


def test_stray_quotation_marks_never_merge_rows_in_an_irregular_tsv(stream_content):
    ragged = 'id\ttext\tnote\n1\t"enna da\n2\tbgm\tx\n3\tmass"\n'
    assert stream_content(ragged, "in.tsv").texts == ['"enna da', "bgm", 'mass"']
    for content in ('id\ttext\n1\t"enna da\n2\tmass"\nTotal: 2\n', 'text\n"enna da\nmass"\n'):
        with pytest.raises(InputError, match="if this quotation mark encloses a cell"):
            stream_content(content, "in.tsv")


@pytest.mark.parametrize(
    ("second_file", "message"),
    [("text,id\nb,2\n", "line 3.*another order"), ("id,text,likes\n2,b,3\n", "line 3: 3 cell")],
)
def test_concatenated_files_with_different_headers_are_refused(stream_content, second_file, message):
    with pytest.raises(InputError, match=message):
        stream_content("id,text\n1,a\n" + second_file)


def test_single_column_of_excel_unicode_text_is_a_table(stream_content):
    assert stream_content('text\r\n"a, b"\r\n'.encode("utf-16"), "in.txt").texts == ["a, b"]
