"""Recovers comments as they were typed from a text column, and finds the rows that cannot be scored."""

import re
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm_data.platforms.markup import (
    MARKUP_PATTERN,
    convert_html_to_text,
    has_only_emphasis_tags,
    parse_html_text,
)
from dravidian_sarcasm_data.platforms.registry import CELL_DECODERS
from dravidian_sarcasm_data.tables.cells import TOTAL_PATTERN, cast_to_text, is_number
from dravidian_sarcasm_data.tables.names import normalize_column_name
from dravidian_sarcasm_data.tables.records import create_array


class TextProblem(StrEnum):
    """Why a row has no text to score."""

    LOST_CHARACTERS = "letters saved as question marks"
    REPEATED_HEADER = "repeated header row"
    TOTAL_ROW = "total row"


NON_COMMENT_PROBLEMS = (TextProblem.REPEATED_HEADER, TextProblem.TOTAL_ROW)

# What UTF-8's lead and continuation bytes become in Latin-1, Windows-1252 and Mac OS Roman.
_MOJIBAKE_PATTERN = "[\xc2-\xf4‡‚\uf8ff√¬][\x80-\xff\u0152-\u02dc\u2013-\u2122\u2202-\u25ca]"
_LOST_WORD_PATTERN = "(?:^|\\s)[?\ufffd]{3}"
_LOST_CHARACTER = re.compile("[?\ufffd]")
_LOST_WORD = re.compile("(?<!\\S)[?\ufffd]{3,}")
_ADJACENT_LOST_WORDS = re.compile("(?<![?\ufffd])[?\ufffd]{2,}+[,.! ]{1,3}[?\ufffd]{2}")
# An Indic letter or an emoji shows that a text was never saved in a legacy code page.
_NON_LEGACY_PATTERN = "[\u0900-\u0dff\U0001f000-\U0001faff]"
# One vectorized pass selects the few cells that need Python.
_SUSPECT_PATTERN = "|".join(
    f"(?:{pattern})" for pattern in (MARKUP_PATTERN, _MOJIBAKE_PATTERN, _LOST_WORD_PATTERN, *CELL_DECODERS)
)


class RepairedTexts(NamedTuple):
    texts: pa.Array
    display_texts: pa.Array  # `texts`, but with tags such as <b> that the author may have typed
    is_lost: np.ndarray


def _match_pattern(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _fix_mojibake(text: str) -> str:
    if not re.search(_MOJIBAKE_PATTERN, text):
        return text
    import ftfy  # most files need no repair, and start faster without it

    return ftfy.fix_encoding(text)


def _repair_text(cell: str, markup: str | None) -> str:
    for pattern, decode_cell in CELL_DECODERS.items():
        if re.match(pattern, cell) and (text := decode_cell(cell)) is not None:
            return _fix_mojibake(text)
    if markup != "none":
        cell = parse_html_text(cell) if markup == "html" else convert_html_to_text(cell)
    return _fix_mojibake(cell)


def _find_lost_texts(texts: list[str], column: pa.Array) -> np.ndarray:
    """Mark the `texts` whose words became question marks. `column` holds all the cells of their batch."""
    has_lost_word = [
        bool(_LOST_WORD.search(text)) and not re.search(_NON_LEGACY_PATTERN, text) for text in texts
    ]
    has_lost_phrase = [
        is_suspect and len(_LOST_CHARACTER.findall(text)) > 6 and bool(_ADJACENT_LOST_WORDS.search(text))
        for text, is_suspect in zip(texts, has_lost_word, strict=True)
    ]
    # People type "???" too, so one run counts only in a column that has lost all its Indic letters.
    if any(has_lost_phrase) and not _match_pattern(column, _NON_LEGACY_PATTERN).any():
        return np.array(has_lost_word, bool)
    return np.array(
        [
            is_suspect and len(_LOST_CHARACTER.findall(text)) > sum(map(str.isalpha, text))
            for text, is_suspect in zip(texts, has_lost_phrase, strict=True)
        ],
        bool,
    )


def repair_texts(cells: pa.Array, markup: str | None = None) -> RepairedTexts:
    """Decode platform cells, HTML and mojibake in a string array. `markup` is that of `ReadOptions`."""
    is_suspect = _match_pattern(cells, f"[<&]|{_SUSPECT_PATTERN}" if markup == "html" else _SUSPECT_PATTERN)
    is_lost = np.zeros(len(cells), bool)
    if not is_suspect.any():
        return RepairedTexts(cells, cells, is_lost)
    suspects = cells.filter(is_suspect).to_pylist()
    texts = [_repair_text(cell, markup) for cell in suspects]
    display_texts = [
        _fix_mojibake(cell) if markup is None and "<" in cell and has_only_emphasis_tags(cell) else text
        for cell, text in zip(suspects, texts, strict=True)
    ]
    is_lost[is_suspect] = _find_lost_texts(texts, cells)
    mask = pa.array(is_suspect)
    scored, displayed = (
        pc.replace_with_mask(cells, mask, create_array(values, pa.string()))
        for values in (texts, display_texts)
    )
    return RepairedTexts(scored, displayed, is_lost)


def _get_row_cells(rows: pa.Table, index: int) -> list[str]:
    return [(cast_to_text(column.slice(index, 1))[0].as_py() or "").strip() for column in rows.columns]


def find_repeated_headers(rows: pa.Table, key_column: str) -> tuple[np.ndarray, np.ndarray]:
    """Mark the rows that repeat the column names in their order, and those that repeat them in another."""
    is_header, is_reordered = np.zeros((2, len(rows)), bool)
    cells = pc.utf8_trim(cast_to_text(rows[key_column]), '\ufeff" ')
    lowercase_names = pc.ascii_lower(pa.array(list(filter(None, rows.column_names)), pa.string()))
    is_name = pc.is_in(pc.ascii_lower(cells), lowercase_names)
    if not len(indexes := np.flatnonzero(is_name.to_numpy(zero_copy_only=False))):
        return is_header, is_reordered
    names = list(map(normalize_column_name, rows.column_names))
    key_index, distinct_names = rows.column_names.index(key_column), set(names) - {""}
    candidates = [cast_to_text(column.take(indexes)).to_pylist() for column in rows.columns]
    for index, row in zip(indexes, zip(*candidates, strict=True), strict=True):
        keys = [normalize_column_name(cell or "").strip('"') for cell in row]
        # Two matches suffice, because labeled output has columns that the repeated header lacks.
        match_count = sum(bool(key) and key == name for key, name in zip(keys, names, strict=True))
        is_header[index] = keys[key_index] == names[key_index] and match_count >= min(2, len(distinct_names))
        is_reordered[index] = keys != names and set(keys) - {""} == distinct_names and len(distinct_names) > 1
    return is_header, is_reordered


def find_total_rows(rows: pa.Table, key_column: str, is_last_batch: bool) -> np.ndarray:
    """Mark the rows that start with a word such as "Total" and have no comment."""
    is_total = np.zeros(len(rows), bool)
    if (first_column := rows.column_names[0]) != key_column:
        indexes = np.flatnonzero(_match_pattern(cast_to_text(rows[first_column]), TOTAL_PATTERN))
        key_cells = cast_to_text(rows[key_column].take(indexes)).to_pylist()
        is_total[indexes] = [
            re.match(r"\s*(=|$|\d[\d,.]*( \w+)?\s*$)", cell or "") is not None for cell in key_cells
        ]
    # Under the comments, the word could be one. It is a total only at the end, beside counts alone.
    if is_last_batch and (cells := list(filter(None, _get_row_cells(rows, len(rows) - 1)))):
        is_total_word = "total" in cells[0].lower() and re.match(TOTAL_PATTERN, cells[0]) is not None
        has_counts = all(map(is_number, cells[1:])) and not set(cells[1:]) <= {"0", "1", "-1"}
        is_total[-1] |= is_total_word and has_counts
    return is_total
