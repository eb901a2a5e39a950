"""Selects a table's columns from their names and a sample of their cells."""

import re
from collections.abc import Sequence

import pyarrow as pa

from dravidian_sarcasm_data.comments import columns
from dravidian_sarcasm_data.labels import UNLABELED, parse_label
from dravidian_sarcasm_data.platforms.registry import CELL_DECODERS
from dravidian_sarcasm_data.tables.cells import cast_to_text, is_nested, is_number, is_prose

SAMPLE_ROW_COUNT = 100
# Annotators' notes have these names too.
_NOTE_NAMES = ("comment", "comments", "review", "message")


class TableSample:
    """The first rows of a table, with the tests that tell comments from counts, notes and labels."""

    def __init__(self, name: str, rows: pa.Table, has_header: bool, is_platform_export: bool) -> None:
        self._is_platform_export = is_platform_export
        self._name, self._rows, self._has_header = name, rows.slice(0, SAMPLE_ROW_COUNT), has_header
        self.columns = rows.column_names

    def _get_cells(self, column: str) -> list[str]:
        """Return the column's filled cells."""
        cells = (cell and cell.strip() for cell in cast_to_text(self._rows[column]).to_pylist())
        return [cell for cell in cells if cell and cell != column]

    def _is_numeric(self, column: str) -> bool:
        cells = self._get_cells(column)
        return bool(cells) and all(map(is_number, cells))

    def _holds_labels(self, column: str) -> bool:
        labels = set(map(parse_label, self._get_cells(column)))
        return None not in labels and bool(labels - {UNLABELED})

    def _holds_distinct_prose(self, column: str) -> bool:
        cells = [] if is_nested(self._rows[column]) or self._holds_labels(column) else self._get_cells(column)
        return len(set(filter(is_prose, cells))) > len(self._rows) / 2

    def _holds_encoded_comments(self, column: str) -> bool:
        cells = self._get_cells(column)
        return bool(cells) and any(
            all(re.match(pattern, cell) for cell in cells) for pattern in CELL_DECODERS
        )

    def has_prose(self) -> bool:
        return any(map(self._holds_distinct_prose, self.columns))

    def _get_single_column(self, candidates: Sequence[str], role: columns.ColumnRole) -> str | None:
        if len(candidates) > 1:
            raise columns.create_ambiguity_error(self._name, candidates, role)
        return candidates[0] if candidates else None

    def _find_rival_columns(self, column: str) -> list[str]:
        """Return the columns whose cells are more like comments than those of `column`, despite its name."""
        key = columns.normalize_column_name(column)
        others = [
            other for other in self.columns if other != column and columns.get_name_role(other) != "text"
        ]
        if not self._is_numeric(column):
            if key not in _NOTE_NAMES or self._is_platform_export or len(self._rows) < 3:
                return []
            if len(set(self._get_cells(column))) > len(self._rows) / 2:
                others = [other for other in others if columns.get_name_role(other) == "text-like"]
        return [other for other in others if self._holds_distinct_prose(other)]

    def find_text_column(self) -> str | None:
        """Return the column of comments, or None.

        Raises:
            ColumnError: If several columns could be it.
        """
        if not self._has_header:
            others = [
                each for each in self.columns if not (self._is_numeric(each) or self._holds_labels(each))
            ]
            prose = [each for each in others if any(map(is_prose, self._get_cells(each)))]
            words = [each for each in others if each != self._find_unnamed_id_column()]
            return self._get_single_column(prose or words, columns.TEXT)
        named = [each for each in self.columns if columns.get_name_role(each) in ("text", "text-like")]
        # A number under a name such as "comments" or "review" is a count or a rating.
        textual = [each for each in named if not (self._is_numeric(each) or is_nested(self._rows[each]))]
        fallback = [each for each in named if columns.normalize_column_name(each) != "comments"]
        if column := columns.find_column(self._name, textual or fallback, columns.TEXT):
            return self._get_single_column([column, *self._find_rival_columns(column)], columns.TEXT)
        if len(self.columns) == 1 and columns.get_name_role(self.columns[0]) not in ("id", "label"):
            (column,) = self.columns
            is_score = columns.normalize_column_name(column) in columns.SCORE.names
            return None if is_score or self._is_numeric(column) or self._holds_labels(column) else column
        candidates = textual or [each for each in self.columns if self._holds_encoded_comments(each)]
        return self._get_single_column(candidates, columns.TEXT)

    def _find_unnamed_id_column(self) -> str | None:
        cells = self._get_cells(self.columns[0])
        is_id = len(set(cells)) == len(self._rows) and all(
            re.fullmatch(r"\S*\d\S*", cell[:200]) for cell in cells
        )
        return (
            self.columns[0]
            if is_id and len(self.columns) > 1 and not self._holds_labels(self.columns[0])
            else None
        )

    def find_id_column(self) -> str | None:
        if self._has_header:
            return columns.find_column(self._name, self.columns, columns.ID)
        return self._find_unnamed_id_column()

    def find_label_column(self, role: columns.ColumnRole) -> str | None:
        if self._has_header:
            return columns.find_column(self._name, self.columns, role)
        return self._get_single_column([each for each in self.columns if self._holds_labels(each)], role)
