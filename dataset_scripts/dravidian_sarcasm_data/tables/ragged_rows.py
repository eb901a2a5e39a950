"""Rows of delimited text whose width differs from the header's."""

import re

import numpy as np

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.cells import TOTAL_PATTERN
from dravidian_sarcasm_data.tables.types import (
    InputFile,
)


def _are_similar_keys(first: str, second: str) -> bool:
    """Whether two cells look like values of one id column."""
    has_same_pattern = re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)
    return has_same_pattern or (len(first) == len(second) and " " not in first + second)


class RowNormalizer:
    """Gives every row the header's width, and refuses rows that a separator or a line break has split."""

    def __init__(self, source: InputFile, names: list[str], notes: list[str]) -> None:
        self._name, self.width, self._notes = source.name, len(names), notes
        self._text_index = next((i for i, name in enumerate(names) if source.options.is_text_name(name)), 0)
        self._previous_row: list[str] = names
        self._has_padded = False
        # A fragment below a blank line is a footer, unless a whole row follows it.
        self._footer_error: InputError | None = None

    def _is_fragment(self, row: list[str]) -> bool:
        """Whether a short row could be the rest of the previous row's text."""
        previous = self._previous_row
        if re.match(TOTAL_PATTERN, row[0]):
            return False
        if len(row) <= self._text_index:
            return True
        is_complement = len(previous) == self._text_index + 1 and len(previous) + len(row) == self.width + 1
        return is_complement and not _are_similar_keys(previous[0], row[0])

    def _create_error(self, row: list[str], line_number: int) -> InputError:
        return InputError(
            f"{self._name}, line {line_number}: {len(row)} cell(s) where the table has {self.width} "
            "column(s); put text that holds a separator or a line break in quotation marks"
        )

    def normalize(self, rows: list[list[str]], line_numbers: np.ndarray) -> np.ndarray:
        """Pad, trim and drop blank `rows` in place. Return the line numbers of the remaining rows."""
        width = self.width
        if set(map(len, rows)) == {width} and not self._footer_error:
            self._previous_row = rows[-1]
            return line_numbers[: len(rows)]
        kept_indexes = []
        for index, row in enumerate(rows):
            if not "".join(row).strip() and (len(row) != width or width > 1):
                self._previous_row = row if len(row) == width else []
                continue
            is_fragment = len(row) < width and self._is_fragment(row)
            if is_fragment and (self._footer_error or not self._previous_row):
                self._footer_error = self._footer_error or self._create_error(row, line_numbers[index])
            elif self._footer_error and len(row) >= width:
                raise self._footer_error
            elif is_fragment or "".join(row[width:]).strip():
                raise self._create_error(row, line_numbers[index])
            if len(row) < width and not self._has_padded:
                self._has_padded = True
                self._notes.append(f"short rows end in empty cells (the first is line {line_numbers[index]})")
            self._previous_row = row
            kept_indexes.append(index)
        rows[:] = [rows[index][:width] + [""] * (width - len(rows[index])) for index in kept_indexes]
        return line_numbers[kept_indexes]
