"""Adds a label, a score and a language to each row of a table of comments, batch by batch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dravidian_sarcasm.inference.predictions import PredictionBatch, PredictionStatus, round_scores
from dravidian_sarcasm.labeling.counts import RowOutcome
from dravidian_sarcasm.labeling.options import SummaryOptions
from dravidian_sarcasm.labeling.repeats import RepeatFinder
from dravidian_sarcasm.labeling.summary import Summary
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm_data.comments.batches import CommentBatch
from dravidian_sarcasm_data.comments.columns import ADDED_COLUMNS, normalize_column_name
from dravidian_sarcasm_data.comments.predictions import SUBMISSION_SCHEMA
from dravidian_sarcasm_data.comments.streaming import CommentTable
from dravidian_sarcasm_data.comments.texts import NON_COMMENT_PROBLEMS
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, UNLABELED

if TYPE_CHECKING:
    from dravidian_sarcasm.inference.detector import Detector

ADDED_TYPES = (pa.string(), pa.float64(), pa.string())
UNDECIDED = -1
OUTCOME_BY_STATUS = {
    PredictionStatus.EMPTY_TEXT: RowOutcome.NO_TEXT,
    PredictionStatus.NO_WORDS: RowOutcome.NO_WORDS,
    PredictionStatus.UNSUPPORTED_LANGUAGE: RowOutcome.OTHER_LANGUAGE,
}

type ProgressCallback = Callable[[float], object]


class _ReadBatch(NamedTuple):
    comments: CommentBatch
    texts: list[str]
    outcomes: np.ndarray  # UNDECIDED where the prediction gives the outcome


class LabeledBatch(NamedTuple):
    rows: pa.Table  # of the pipeline's schema
    comments: CommentBatch


class LabelingPipeline:
    """One pass over a table. `summary` and `notes` are complete after the last batch.

    Args:
        table: The result of `open_comment_tables` or `create_comment_table`.
        options: What to summarize besides the totals.
        submission: Give only the shared task's columns, with a label on every comment.

    Raises:
        InputError: A group column or the date column is missing.
    """

    def __init__(
        self, table: CommentTable, options: SummaryOptions | None = None, *, submission: bool = False
    ) -> None:
        self.table = table
        self.submission = submission
        self.summary = Summary(table, options or SummaryOptions())
        self._repeats = RepeatFinder()
        self._notes: list[str] = []
        self._submission_row_count = 0
        self.schema = SUBMISSION_SCHEMA if submission else self._create_labeled_schema()
        if submission and any(source.id_column is None for source in table.sources):
            self._notes.append("there is no id column, so rows are numbered from 1")

    @property
    def notes(self) -> list[str]:
        """The columns and sheets that were used, and what was skipped or repeated. They are not escaped."""
        notes = [*self.table.notes, *self._notes, *(self.summary.dates.notes if self.summary.dates else ())]
        if id_count := self._repeats.repeated_id_count:
            extra_rows = format_count(self.summary.total.repeated, "extra row")
            notes.append(
                f"{format_count(id_count, 'repeated comment id')}, in {extra_rows}; "
                "every row is in the output, but each comment is counted once"
            )
        if row_count := self._repeats.reused_id_row_count:
            notes.append(
                f"an earlier id is reused with a different text in {format_count(row_count, 'row')}; "
                "these are counted as separate comments"
            )
        return notes

    def label_batches(
        self, detector: Detector, on_progress: ProgressCallback | None = None
    ) -> Iterator[LabeledBatch]:
        """Label the table.

        Args:
            detector: The model or family that scores the comments.
            on_progress: Called after each batch with the fraction of the input that has been read.

        Yields:
            The output rows, with the comments that they came from.

        Raises:
            InputError: A row is malformed, or the dates are unreadable or ambiguous. This can follow the
                last batch.
        """
        # The next batch is read while this one is scored. Scoring stays on this thread, to be interruptible.
        with ThreadPoolExecutor(1) as reader:
            next_batch = reader.submit(self._read_batch)
            while (read_batch := next_batch.result()) is not None:
                next_batch = reader.submit(self._read_batch)
                yield LabeledBatch(self._label_batch(read_batch, detector), read_batch.comments)
                if on_progress is not None:
                    on_progress(read_batch.comments.progress)
        self.summary.finalize()

    def label_tables(
        self, detector: Detector, on_progress: ProgressCallback | None = None
    ) -> Iterator[pa.Table]:
        """Yield only the rows of `label_batches`, for `write_table`."""
        return (batch.rows for batch in self.label_batches(detector, on_progress))

    def _create_labeled_schema(self) -> pa.Schema:
        reserved_names = set(map(normalize_column_name, ADDED_COLUMNS))
        fields, used_names = list(self.table.schema), set(self.table.columns)
        for index, field in enumerate(fields):
            if normalize_column_name(field.name) in reserved_names:
                names = (f"{field.name}_input{number if number > 1 else ''}" for number in count(1))
                fields[index] = field.with_name(next(name for name in names if name not in used_names))
                self._notes.append(f"the input's column {field.name} is kept as {fields[index].name}")
        return pa.schema([*fields, *map(pa.field, ADDED_COLUMNS, ADDED_TYPES, strict=True)])

    def _read_batch(self) -> _ReadBatch | None:
        if (batch := next(self.table.batches, None)) is None:
            return None
        texts = batch.texts.fill_null("").to_pylist()
        outcomes = np.full(len(texts), UNDECIDED, np.int8)
        outcomes[np.asarray(batch.problems.is_valid())] = RowOutcome.UNREADABLE
        is_not_comment = pc.is_in(batch.problems, pa.array(map(str, NON_COMMENT_PROBLEMS)))
        outcomes[np.asarray(is_not_comment)] = RowOutcome.NOT_COMMENT
        if batch.ids is not None:
            ids = pc.if_else(is_not_comment, "", batch.ids).to_pylist()
            outcomes[self._repeats.find_repeats(ids, texts)] = RowOutcome.REPEATED
        return _ReadBatch(batch, texts, outcomes)

    def _label_batch(self, read_batch: _ReadBatch, detector: Detector) -> pa.Table:
        batch, texts, read_outcomes = read_batch
        try:
            predictions = detector.predict_batch(texts, contexts=batch.contexts)
        except InputError as error:
            if error.parameter == "contexts":
                error.parameter = "context_column"
            raise
        outcomes = _compute_outcomes(read_outcomes, predictions)
        scores, languages = round_scores(predictions.scores), pa.array(predictions.languages, pa.string())
        self.summary.add_batch(batch, outcomes, scores, languages)
        if self.submission:
            return self._create_submission_rows(batch, predictions, outcomes != RowOutcome.NOT_COMMENT)
        is_unlabeled = predictions.label_ids == UNLABELED
        labels = pa.array(LABELS).take(pa.array(predictions.label_ids, mask=is_unlabeled))
        added_columns = labels, pa.array(scores, mask=is_unlabeled), languages
        return pa.table([*batch.rows.columns, *added_columns], schema=self.schema)

    def _create_submission_rows(
        self, batch: CommentBatch, predictions: PredictionBatch, is_comment: np.ndarray
    ) -> pa.Table:
        # A submission needs a label on every row, so an unscored comment gets the majority label.
        labels = pa.array(LABELS).take(np.maximum(predictions.label_ids[is_comment], 0))
        row_numbers = np.arange(len(labels)) + self._submission_row_count + 1
        self._submission_row_count += len(labels)
        ids = pa.array(row_numbers).cast(pa.string()) if batch.ids is None else batch.ids.filter(is_comment)
        return pa.table([ids, labels], schema=self.schema)


def _compute_outcomes(read_outcomes: np.ndarray, predictions: PredictionBatch) -> np.ndarray:
    outcomes = predictions.label_ids.copy()
    for status, outcome in OUTCOME_BY_STATUS.items():
        outcomes[predictions.statuses == status] = outcome
    return np.where(read_outcomes == UNDECIDED, outcomes, read_outcomes)
