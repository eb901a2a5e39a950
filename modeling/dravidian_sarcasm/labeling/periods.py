"""Outcome counts for each day, week or month."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from dravidian_sarcasm.labeling.counts import OutcomeCounts, RowOutcome, count_outcomes
from dravidian_sarcasm.labeling.dates import DATE, extract_date_texts, find_date_column, parse_date
from dravidian_sarcasm.labeling.options import DATE_ORDERS, SummaryOptions
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm_data.comments.batches import CommentBatch
from dravidian_sarcasm_data.comments.columns import create_missing_column_error, get_named_column
from dravidian_sarcasm_data.comments.sources import CommentSource
from dravidian_sarcasm_data.comments.streaming import CommentTable
from dravidian_sarcasm_data.errors import PARAMETER, InputError

MAX_SPAN_DAYS = {"day": 60, "week": 420, "month": np.inf}  # for the default period
MAX_UNREADABLE_VALUES = 1_000  # distinct, in one file


class Period(NamedTuple):
    name: str
    start: date | None  # None for the rows without a readable date
    counts: OutcomeCounts


def _create_counts() -> np.ndarray:
    return np.zeros(len(RowOutcome), np.int64)


def _depends_on_order(dates: dict[str, date]) -> bool:
    return bool(dates) and len({dates.get(order) for order in DATE_ORDERS}) > 1


@dataclass
class _FileDates:
    """One file's counts by date text. A later row may decide the day and month order of an earlier one."""

    source: CommentSource
    column: str | None = None
    counts: dict[str, np.ndarray] = field(default_factory=lambda: defaultdict(_create_counts))
    first_positions: dict[str, int] = field(default_factory=dict)
    unreadable_texts: list[str] = field(default_factory=list)

    def describe_value(self, text: str) -> str:
        location = f"{self.source.position_unit} {self.first_positions[text]}"
        return f"{text[:60]!r} ({location})"

    def create_unreadable_error(self) -> InputError:
        return InputError(
            f"{self.source.name}: {self.describe_value(self.unreadable_texts[0])} in the column "
            f"{self.column!r} is not a date; use dates such as 2026-03-31, or set {PARAMETER}",
            parameter="date_column",
        )

    def infer_order(self, texts: list[str]) -> str:
        """Return the order in which all `texts` are valid, or raise InputError if that is not unique."""
        # Year-first dates with a two-digit year are written only as 26-03-31.
        is_year_first_possible = all(re.match(r"\d\d-\d\d-", text) for text in texts)
        orders = [order for order in DATE_ORDERS if order != "ymd" or is_year_first_possible]
        deciding_text = texts[0]
        for text in texts:
            if not (valid_orders := [order for order in orders if order in parse_date(text)]):
                raise InputError(
                    f"{self.source.name}: the dates {self.describe_value(deciding_text)} and "
                    f"{self.describe_value(text)} have different day and month orders; rewrite the column "
                    f"{self.column!r} in one order, or set {PARAMETER} if the others are invalid",
                    parameter="date_order",
                )
            if len(valid_orders) < len(orders):
                orders, deciding_text = valid_orders, text
        for text in texts:
            if len(dates := {parse_date(text)[order]: order for order in reversed(orders)}) > 1:
                choices = " or ".join(f"{order} for {day}" for day, order in reversed(dates.items()))
                raise InputError(
                    f"{self.source.name}: the day and month order of {self.describe_value(text)} in the "
                    f"column {self.column!r} is ambiguous; set {PARAMETER} to {choices}",
                    parameter="date_order",
                )
        return orders[0]


class PeriodCounter:
    """Counts rows by date. The column and the day and month order are found for each file.

    Attributes:
        period: `day`, `week` or `month`; without `options.period`, None until `finalize`.
        periods: The periods that have rows, in time order, set by `finalize`.
        notes: The date columns and orders that were used, and the dates that were unreadable.
    """

    def __init__(self, table: CommentTable, options: SummaryOptions) -> None:
        self.period = options.period
        self.periods: list[Period] = []
        self.notes: list[str] = []
        self._order = options.date_order
        self._named_column = None
        if options.date_column is not None:
            self._named_column = get_named_column(
                table.name, table.columns, options.date_column, "date_column"
            )
        elif not any(find_date_column(table.name, [column]) for column in table.columns):
            raise create_missing_column_error(table.name, table.columns, DATE)
        self._file: _FileDates | None = None
        self._counts_by_day: dict[date | None, np.ndarray] = defaultdict(_create_counts)
        self._files_by_selection: dict[str, list[str]] = defaultdict(list)

    def add_rows(self, batch: CommentBatch, outcomes: np.ndarray, is_counted: np.ndarray) -> None:
        """Count the rows of `batch` where `is_counted` is true."""
        if self._file is None or self._file.source is not batch.source:
            self._finalize_file()
            self._file = _FileDates(batch.source, self._named_column)
        file, rows = self._file, batch.rows
        if file.column is None:
            # In the union of several files, the other files' columns are null.
            filled_columns = [name for name in rows.column_names if rows[name].null_count < len(rows)]
            file.column = find_date_column(file.source.name, filled_columns)
        outcomes = outcomes[is_counted]
        if file.column is None:
            file.counts[""] += np.bincount(outcomes, minlength=len(RowOutcome))
            return
        encoded = extract_date_texts(rows[file.column].filter(is_counted)).dictionary_encode()
        texts, indices = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        positions = batch.positions[is_counted][np.unique(indices, return_index=True)[1]].tolist()
        counts = count_outcomes(indices, outcomes, len(texts))
        for text, position, text_counts in zip(texts, positions, counts, strict=True):
            file.counts[text] += text_counts
            if text and text not in file.first_positions:
                file.first_positions[text] = position
                if not parse_date(text):
                    file.unreadable_texts.append(text)
                    if len(file.unreadable_texts) > MAX_UNREADABLE_VALUES:
                        raise file.create_unreadable_error()

    def _finalize_file(self) -> None:
        if (file := self._file) is None:
            return
        self._file = None
        dates = {text: parse_date(text) for text in file.first_positions}
        if file.unreadable_texts and not any(dates.values()):
            raise file.create_unreadable_error()
        selection = "no date column" if file.column is None else f"date column {file.column!r}"
        order = self._order or "dmy"
        if ordered_texts := [text for text in dates if _depends_on_order(dates[text])]:
            order = self._order or file.infer_order(ordered_texts)
            selection += f", read as {DATE_ORDERS[order]}"
        self._files_by_selection[selection].append(file.source.name)
        for text, counts in file.counts.items():
            if counts.any():
                self._counts_by_day[dates.get(text, {}).get(order)] += counts
        if invalid_texts := [text for text in dates if order not in dates[text]]:
            row_count = sum(int(file.counts[text].sum()) for text in invalid_texts)
            self.notes.append(
                f"{file.source.name}: no readable date in {format_count(row_count, 'row')}, "
                f"such as {file.describe_value(invalid_texts[0])}"
            )

    def finalize(self) -> None:
        """Set `period`, `periods` and `notes` after the last batch."""
        self._finalize_file()
        self.notes[:0] = [
            f"{names[0]}{f' and {len(names) - 1:,} more file(s)' * (len(names) > 1)}: {selection}"
            for selection, names in self._files_by_selection.items()
        ]
        days = sorted(day for day in self._counts_by_day if day is not None)
        span_days = (days[-1] - days[0]).days if days else 0
        self.period = self.period or next(name for name, limit in MAX_SPAN_DAYS.items() if span_days <= limit)
        counts_by_start: dict[date, np.ndarray] = defaultdict(_create_counts)
        for day in days:
            offset_days = {"day": 0, "week": day.weekday(), "month": day.day - 1}[self.period]
            counts_by_start[day - timedelta(offset_days)] += self._counts_by_day[day]
        name_format = "%Y-%m" if self.period == "month" else "%Y-%m-%d"
        self.periods = [
            Period(format(start, name_format), start, OutcomeCounts.from_array(counts))
            for start, counts in counts_by_start.items()
        ]
        if None in self._counts_by_day:
            self.periods.append(
                Period("(no date)", None, OutcomeCounts.from_array(self._counts_by_day[None]))
            )
