"""Inspects and labels uploaded files, within the service's limits."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from dravidian_sarcasm.labeling.options import SummaryOptions
from dravidian_sarcasm.labeling.pipeline import LabelingPipeline
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm.serving.service import ServiceLimits
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.streaming import (
    CommentTable,
    list_columns,
    list_sheets,
    open_comment_tables,
)
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.formats import OUTPUT_FORMATS
from dravidian_sarcasm_data.tables.writing import write_table
from dravidian_sarcasm_demo.storage import describe_expiry

if TYPE_CHECKING:
    from dravidian_sarcasm import Detector

# Takes the fraction that is done and the stage's name. It may raise an exception to cancel the job.
type ProgressCallback = Callable[[float, str], object]


def create_options[T: (ReadOptions, SummaryOptions)](
    options_type: type[T], settings: dict[str, Any], **defaults: Any
) -> T:
    """Create options from the `settings` that `options_type` has. An empty field keeps its default."""
    names = {option.name for option in fields(options_type)}
    return options_type(
        **defaults, **{name: value for name, value in settings.items() if name in names and value}
    )


@dataclass
class Inspection:
    """The choices for the page's fields. `error` is what must be corrected before labelling."""

    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    text_column: str | None = None
    error: InputError | None = None


class Upload(NamedTuple):
    paths: Sequence[Path]
    options: ReadOptions
    limits: ServiceLimits

    @classmethod
    def from_settings(
        cls, paths: Sequence[str] | None, settings: dict[str, Any], limits: ServiceLimits
    ) -> Self:
        """Raise InputError if there is no file, a file has expired, or the files exceed `limits`."""
        if not paths:
            raise InputError("upload a file first")
        if len(paths) > limits.max_upload_files:
            raise InputError(
                f"upload at most {format_count(limits.max_upload_files, 'file')}, or one ZIP archive"
            )
        try:
            byte_count = sum(Path(path).stat().st_size for path in paths)
        except FileNotFoundError:
            raise InputError(describe_expiry(limits)) from None
        if byte_count > limits.max_upload_bytes:
            raise InputError(
                f"the files must have at most {limits.max_upload_bytes / 1e6:g} MB in total; "
                "use the predict command for more"
            )
        settings = settings | {"encoding": (settings.get("encoding") or "").strip()}
        return cls(list(map(Path, paths)), create_options(ReadOptions, settings), limits)

    @property
    def max_unpacked_bytes(self) -> int:
        """The limit for each file."""
        return self.limits.max_unpacked_bytes // len(self.paths)

    def open_table(self, extra_columns: Sequence[str | None] = ()) -> AbstractContextManager[CommentTable]:
        return open_comment_tables(
            self.paths,
            self.options,
            extra_columns=extra_columns,
            names=[path.name for path in self.paths],
            max_unpacked_bytes=self.max_unpacked_bytes,
        )

    def inspect_files(self) -> Inspection:
        inspection, max_bytes = Inspection(), self.max_unpacked_bytes
        try:
            sheets = (sheet for path in self.paths for sheet in list_sheets(path, path.name, max_bytes))
            inspection.sheets = list(dict.fromkeys(sheets))
            with self.open_table() as table:
                text_columns = {source.text_column for source in table.sources}
                inspection.columns = table.columns
                inspection.text_column = text_columns.pop() if len(text_columns) == 1 else None
        except InputError as error:
            inspection.error = error
            if error.parameter and error.parameter.endswith("_column"):
                for path in self.paths:
                    with suppress(InputError):
                        columns, _ = list_columns(path, self.options, path.name, max_bytes)
                        inspection.columns = list(dict.fromkeys([*inspection.columns, *columns]))
        return inspection

    def get_output_name(self, output_format: str) -> str:
        if output_format not in OUTPUT_FORMATS:
            raise InputError(
                f"{PARAMETER} must be one of {', '.join(OUTPUT_FORMATS)}", parameter="output_format"
            )
        stem = self.paths[0].stem[:50] if len(self.paths) == 1 else "comments"
        return f"{stem}-labelled.{output_format}"

    def label_files(
        self, detector: Detector, output_path: Path, options: SummaryOptions, on_progress: ProgressCallback
    ) -> LabelingPipeline:
        """Write the labelled rows to `output_path`, and return the pipeline with its summary."""

        def report_batch(fraction: float) -> None:
            if max(table.row_count or 0, pipeline.summary.total.rows) > self.limits.max_rows:
                raise InputError(
                    f"the demo labels at most {self.limits.max_rows:,} rows; use the predict command for more"
                )
            on_progress(fraction, "Labelling")

        on_progress(0, "Reading")
        with self.open_table(options.columns) as table:
            pipeline = LabelingPipeline(table, options)
            report_batch(0)
            write_table(
                output_path,
                pipeline.schema,
                pipeline.label_tables(detector, report_batch),
                on_write_progress=lambda fraction: on_progress(fraction, "Writing"),
            )
        return pipeline
