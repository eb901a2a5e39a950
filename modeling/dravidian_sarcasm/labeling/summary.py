"""The running summary of a labelled table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm.labeling.counts import OutcomeCounts, RowOutcome
from dravidian_sarcasm.labeling.groups import GroupCounter
from dravidian_sarcasm.labeling.options import SummaryOptions
from dravidian_sarcasm.labeling.periods import PeriodCounter
from dravidian_sarcasm_data.comments.batches import CommentBatch
from dravidian_sarcasm_data.comments.columns import ColumnError, get_named_column, normalize_column_name
from dravidian_sarcasm_data.comments.streaming import CommentTable
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.cells import cast_to_text

SCORE_BIN_EDGES = np.arange(21) / 20
# Normalized names of the default group column, in order of priority.
DEFAULT_GROUP_NAMES = ("video", "videoid", "videotitle", "videourl", "post", "postid", "posturl")


class RankedComment(NamedTuple):
    score: float
    row: int  # in the output, from 1
    text: str  # to display
    scored_text: str
    context: str | None
    language: str


class Summary:
    """Each comment is counted once. The attributes are complete after `finalize`.

    Attributes:
        histogram: The number of labelled comments in each bin of `SCORE_BIN_EDGES`.
        languages: The counts by language, of the comments that have one.
        groups: The counts by value, for each group column.
        dates: The counts by period, or None.
        top_comments: The highest-scoring comments, in descending order of score.
        date_error: Why there is no default period, if the table has a date column.
    """

    def __init__(self, table: CommentTable, options: SummaryOptions) -> None:
        self.options = options
        self.histogram = np.zeros(len(SCORE_BIN_EDGES) - 1, np.int64)
        self.languages = GroupCounter()
        self.groups = {column: GroupCounter() for column in _select_group_columns(table, options)}
        self.top_comments: list[RankedComment] = []
        self.date_error: InputError | None = None
        self.dates = _create_period_counter(table, options)
        self._counts = np.zeros(len(RowOutcome), np.int64)

    @property
    def total(self) -> OutcomeCounts:
        return OutcomeCounts.from_array(self._counts)

    def add_batch(
        self, batch: CommentBatch, outcomes: np.ndarray, scores: np.ndarray, languages: pa.Array
    ) -> None:
        """Add the next rows, given each one's `RowOutcome`, rounded score and language."""
        is_counted, is_labeled = outcomes < RowOutcome.REPEATED, outcomes <= RowOutcome.SARCASTIC
        if self.options.top:
            self._update_top_comments(batch, np.where(is_labeled, scores, -1), languages)
        self._counts += np.bincount(outcomes, minlength=len(RowOutcome))
        self.histogram += np.histogram(scores[is_labeled], SCORE_BIN_EDGES)[0]
        has_language = is_labeled | (outcomes == RowOutcome.OTHER_LANGUAGE)
        self.languages.add_rows(languages.filter(has_language), outcomes[has_language])
        for column, counter in self.groups.items():
            names = pc.utf8_trim_whitespace(cast_to_text(batch.rows[column]).fill_null(""))
            counter.add_rows(pc.utf8_normalize(names.filter(is_counted), "NFC"), outcomes[is_counted])
        self._update_dates(lambda dates: dates.add_rows(batch, outcomes, is_counted))

    def finalize(self) -> None:
        self._update_dates(PeriodCounter.finalize)

    def _update_dates(self, update: Callable[[PeriodCounter], None]) -> None:
        try:
            if self.dates is not None:
                update(self.dates)
        except InputError as error:
            if self.options.period or self.options.date_column:
                raise
            self.dates, self.date_error = None, error

    def _update_top_comments(self, batch: CommentBatch, scores: np.ndarray, languages: pa.Array) -> None:
        min_score = self.top_comments[-1].score if len(self.top_comments) == self.options.top else -1
        indices = np.flatnonzero(scores > min_score)
        indices = indices[np.argsort(-scores[indices], kind="stable")[: self.options.top]]
        contexts = pa.nulls(len(scores)) if batch.contexts is None else batch.contexts
        columns = (batch.display_texts, batch.texts, contexts, languages)
        candidates = map(
            RankedComment,
            scores[indices].tolist(),
            (indices + self.total.rows + 1).tolist(),
            *(column.take(indices).to_pylist() for column in columns),
            strict=True,
        )
        ranked = sorted([*self.top_comments, *candidates], key=lambda comment: -comment.score)
        self.top_comments = ranked[: self.options.top]


def _select_group_columns(table: CommentTable, options: SummaryOptions) -> list[str]:
    if options.group_by or not options.use_default_groups:
        return [get_named_column(table.name, table.columns, name, "group_by") for name in options.group_by]
    columns_by_name = {normalize_column_name(column): column for column in table.columns}
    default_column = next(filter(None, map(columns_by_name.get, DEFAULT_GROUP_NAMES)), None)
    return [column for column in (default_column, table.source_column) if column is not None]


def _create_period_counter(table: CommentTable, options: SummaryOptions) -> PeriodCounter | None:
    if options.period or options.date_column:
        return PeriodCounter(table, options)
    try:
        return PeriodCounter(table, options) if options.use_default_groups else None
    except ColumnError:
        return None
