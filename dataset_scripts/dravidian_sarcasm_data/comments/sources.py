"""Opens one file of comments, and selects its columns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from dravidian_sarcasm_data.comments import columns
from dravidian_sarcasm_data.comments.column_detection import SAMPLE_ROW_COUNT, TableSample
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.labels import normalize_label, parse_label
from dravidian_sarcasm_data.platforms.extraction import extract_records
from dravidian_sarcasm_data.platforms.types import ExportContext
from dravidian_sarcasm_data.tables.archives import ExpandedFile
from dravidian_sarcasm_data.tables.reading import read_table
from dravidian_sarcasm_data.tables.types import InputFile, Record, Table, TableOptions


@dataclass(frozen=True)
class CommentSource:
    """One input file, with its own names for the columns that are used.

    Attributes:
        name: The path, for messages. An archive member is "exports.zip/march.csv".
        position_unit: "line" or "row".
        markup: The effective value of `ReadOptions.markup`.
    """

    name: str
    sheet: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    context_column: str | None = None
    score_column: str | None = None
    position_unit: str = "row"
    markup: str | None = None


class ColumnRequest(NamedTuple):
    """Which columns to look for. `required` holds any of "text", "id" and "label"."""

    required: Collection[str] = ("text",)
    label_role: columns.ColumnRole | None = None
    extra_columns: Collection[str | None] = ()


class OpenedFile(NamedTuple):
    table: Table
    sample: TableSample
    is_plain_text: bool


def _is_label_word(cell: str) -> bool:
    return parse_label(cell) in (0, 1) and "sarcas" in normalize_label(cell)


def open_file(
    file: ExpandedFile, options: ReadOptions, extra_columns: Collection[str | None] = ()
) -> OpenedFile:
    """Read a file's schema and first rows. No file handle stays open once the table is dropped."""
    named_roles = {
        columns.normalize_column_name(name): role
        for role in ("label", "id", "text")
        if (name := getattr(options, f"{role}_column")) is not None
    }
    extra_names = {
        columns.normalize_column_name(name) for name in (*extra_columns, options.context_column) if name
    }

    @cache
    def get_field_role(name: str) -> str | None:
        return named_roles.get(columns.normalize_column_name(name)) or columns.get_name_role(name)

    def is_known_name(name: str) -> bool:
        key = columns.normalize_column_name(name)
        # A name that is also a label value would mark the data rows too.
        has_role = get_field_role(name) in ("text", "id", "label") and not _is_label_word(name)
        return has_role or key in extra_names or key in columns.SCORE.names

    context = ExportContext(get_field_role)

    def extract(value: Any, location: str) -> Iterable[Record]:
        context.location = location
        return extract_records(value, context if location else ExportContext(get_field_role))

    table_options = TableOptions(
        encoding=options.encoding,
        format=options.format,
        sheet=options.sheet,
        quoting=options.quoting,
        header=options.header,
        is_known_name=is_known_name,
        is_text_name=lambda name: get_field_role(name) in ("text", "text-like"),
        is_category=_is_label_word,
        escape_markers=frozenset(columns.ADDED_COLUMNS),
        extract_records=extract,
    )
    table = read_table(InputFile(file.name, file.path, file.extension, table_options))
    # Schema inference has extracted every record once, so the notes are complete.
    table.notes += context.format_notes()
    first_batches, row_count = [], 0
    for batch in table.batches:
        first_batches.append(batch)
        if (row_count := row_count + len(batch.rows)) >= SAMPLE_ROW_COUNT // 2:
            break
    table.batches = chain(first_batches, table.batches)
    first_rows = pa.concat_tables([table.schema.empty_table(), *(batch.rows for batch in first_batches)])
    sample = TableSample(file.name, first_rows, table.has_header, is_platform_export=context.is_plain_text)
    return OpenedFile(table, sample, context.is_plain_text)


def select_columns(opened: OpenedFile, options: ReadOptions, request: ColumnRequest) -> CommentSource:
    """Resolve the columns that `options` name, and detect the others.

    Raises:
        ColumnError: If a named or required column is missing, or one that matters is ambiguous.
    """
    table, sample, is_plain_text = opened
    is_prediction = request.label_role is columns.PREDICTED_LABEL
    score_column = columns.find_column(table.name, table.columns, columns.SCORE) if is_prediction else None
    finders = {columns.TEXT: sample.find_text_column, columns.ID: sample.find_id_column}
    if label_role := request.label_role:
        finders[label_role] = lambda: sample.find_label_column(label_role)
    selected: dict[str, Any] = {}
    for role, find_column in finders.items():
        if (name := getattr(options, role.parameter)) is not None:
            selected[role.parameter] = columns.get_named_column(
                table.name, table.columns, name, role.parameter
            )
            continue
        is_required = role.noun in request.required
        if role.noun == "label" and columns.normalize_column_name(score_column or "") == "sarcasmscore":
            is_required = False  # the labels follow from the scores
        try:
            selected[role.parameter] = find_column()
        except columns.ColumnError:
            # Predictions are joined without their text, and scoring needs no id.
            if is_required or (not is_prediction if role is columns.TEXT else label_role):
                raise
        if is_required and selected[role.parameter] is None:
            raise columns.create_missing_column_error(table.name, table.columns, role)
    if options.context_column is not None:
        name = options.context_column
        selected["context_column"] = columns.get_named_column(
            table.name, table.columns, name, "context_column"
        )
    is_plain_text |= columns.normalize_column_name(selected.get("text_column") or "") == "textoriginal"
    is_plain_text &= columns.normalize_column_name(selected.get("text_column") or "") != "textdisplay"
    return CommentSource(
        table.name,
        table.sheet,
        **selected,
        score_column=score_column,
        position_unit=table.position_unit,
        markup=options.markup or ("none" if is_plain_text else None),
    )
