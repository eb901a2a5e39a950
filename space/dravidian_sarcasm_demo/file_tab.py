"""The tab that labels files.

Every action sends a revision, which the browser increments. A request whose revision is no longer the
session's latest is cancelled and shows nothing, in whatever order the requests arrive.
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from dravidian_sarcasm.labeling.options import DATE_ORDERS, PERIODS, REPORT_COMMENT_COUNT, SummaryOptions
from dravidian_sarcasm.labeling.report import write_report
from dravidian_sarcasm.serving.service import PredictionService
from dravidian_sarcasm_data.comments.options import OPTION_CHOICES
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.formats import OUTPUT_FORMATS
from dravidian_sarcasm_demo import views
from dravidian_sarcasm_demo.fields import PAGE_ONLY, create_model_fields, format_error, get_field_label
from dravidian_sarcasm_demo.uploads import Inspection, ProgressCallback, Upload, create_options

# The queues are separate, so that listing a file's columns does not wait for other visitors' labelling.
LABELING_QUEUE: dict[str, Any] = {"concurrency_id": "labeling", "concurrency_limit": 2}
INSPECTION_QUEUE: dict[str, Any] = {"concurrency_id": "inspection", "concurrency_limit": 4}
# The settings that describe the uploaded files, with the values that a new upload restores.
READING_DEFAULTS = {"encoding": "utf-8", "sheet": None, **dict.fromkeys(OPTION_CHOICES, "")}
COLUMN_DEFAULTS: dict[str, Any] = {
    "text_column": None,
    "id_column": None,
    "date_column": None,
    "group_by": [],
}
FILE_DEFAULTS = READING_DEFAULTS | COLUMN_DEFAULTS | {"date_order": ""}
INSPECTED_SETTINGS = (*READING_DEFAULTS, "text_column", "id_column")
ADD_REVISION = "(revision, ...values) => [nextRevision(), ...values]"


class SupersededError(Exception):
    """The visitor has acted again since this request."""


@dataclass
class LatestRevision:
    value: int = 0

    def advance_to(self, revision: int) -> bool:
        """Record `revision`, and return whether it is the latest."""
        self.value = max(self.value, revision)
        return self.value == revision


def _create_dropdown(parameter: str, choices: dict[str, str] | None = None, **options: Any) -> gr.Dropdown:
    """With `choices`, from value to label, the default is "". Without, the choices come from the upload."""
    options.setdefault("value", None if choices is None else "")
    pairs = [] if choices is None else [(label, value) for value, label in ({"": "auto"} | choices).items()]
    return gr.Dropdown(pairs, label=get_field_label(parameter), interactive=True, filterable=False, **options)


class FileTab:
    """Adds its components and listeners to the current layout."""

    def __init__(self, service: PredictionService) -> None:
        self._service = service
        self._fields: dict[str, Any] = {}
        with gr.Row():
            with gr.Column(scale=2):
                self._add_settings()
                self._button = gr.Button("Label the files", variant="primary")
            with gr.Column(scale=3, elem_id="file-output"):
                self._download = gr.File(
                    label="Labelled file", interactive=False, visible=False, elem_id="download"
                )
                self._report = gr.File(label="Report", interactive=False, visible=False, elem_id="report")
                self._result = gr.HTML(elem_id="file-result", min_height=80)
        self._add_listeners()

    def _add_settings(self) -> None:
        fields = self._fields
        self._files = gr.File(label="Comment files", file_count="multiple", elem_id="upload")
        self._notice = gr.HTML(elem_id="upload-notice")
        gr.HTML(views.render_upload_help(self._service.limits))
        fields["sheet"] = _create_dropdown("sheet", visible=False)
        fields["text_column"] = _create_dropdown("text_column")
        fields["group_by"] = _create_dropdown(
            "group_by", value=[], multiselect=True, info="By default, the video or post, and the file"
        )
        fields["model"], fields["language"] = create_model_fields(self._service)
        fields["output_format"] = gr.Radio(
            list(OUTPUT_FORMATS), value="csv", label=get_field_label("output_format")
        )
        with gr.Accordion("Encoding, dates and other settings", open=False):
            fields["encoding"] = gr.Textbox(READING_DEFAULTS["encoding"], label=get_field_label("encoding"))
            for name, choices in OPTION_CHOICES.items():
                fields[name] = _create_dropdown(name, {choice: choice for choice in choices})
            fields["id_column"] = _create_dropdown("id_column")
            fields["date_column"] = _create_dropdown("date_column")
            fields["date_order"] = _create_dropdown("date_order", DATE_ORDERS)
            fields["period"] = _create_dropdown("period", {period: period for period in PERIODS})

    def _add_listeners(self) -> None:
        fields, revision = self._fields, gr.Number(0, precision=0, visible=False)
        latest_job, latest_inspection = gr.State(LatestRevision()), gr.State(LatestRevision())
        result_outputs = [self._download, self._report, self._result]
        options = {"js": ADD_REVISION, "trigger_mode": "multiple", **PAGE_ONLY}

        file_reset = self._reset_fields([self._files.change], FILE_DEFAULTS)
        column_reset = self._reset_fields([fields[name].input for name in READING_DEFAULTS], COLUMN_DEFAULTS)
        inspected_fields = [fields[name] for name in INSPECTED_SETTINGS]
        column_listeners = fields["text_column"].input, fields["id_column"].input
        for add_listener in (file_reset.then, column_reset.then, *column_listeners):
            add_listener(
                self._show_choices,
                [revision, latest_inspection, self._files, *inspected_fields],
                [self._notice, fields["sheet"], *(fields[name] for name in COLUMN_DEFAULTS)],
                show_progress="hidden",
                **options,
                **INSPECTION_QUEUE,
            )
        gr.on(
            [self._files.change, *(field.input for field in fields.values())],
            self._clear_result,
            [revision, latest_job],
            result_outputs,
            show_progress="hidden",
            concurrency_limit=None,
            **options,
        )
        self._button.click(
            self._show_result,
            [revision, latest_job, self._files, *fields.values()],
            result_outputs,
            show_progress_on=self._result,
            **options,
            **LABELING_QUEUE,
        )
        self._button.click(None, js="() => scrollToResult('file-output')", **PAGE_ONLY)

    def _reset_fields(self, triggers: list[Any], defaults: dict[str, Any]) -> Any:
        """Restore `defaults` in the browser, so that the reset precedes the visitor's next action."""
        outputs = [self._fields[name] for name in defaults]
        script = f"() => {json.dumps(list(defaults.values()))}"
        return gr.on(triggers, None, outputs=outputs, js=script, trigger_mode="multiple", **PAGE_ONLY)

    def _show_choices(
        self, revision: int, latest: LatestRevision, paths: list[str] | None, *values: Any
    ) -> Any:
        if not latest.advance_to(revision):
            return gr.skip()
        settings = dict(zip(INSPECTED_SETTINGS, values, strict=True))
        try:
            upload = Upload.from_settings(paths, settings, self._service.limits) if paths else None
            inspection = upload.inspect_files() if upload else Inspection()
        except InputError as error:
            inspection = Inspection(error=error)
        if not latest.advance_to(revision):
            return gr.skip()
        updates = {name: gr.update(choices=inspection.columns) for name in COLUMN_DEFAULTS}
        if not settings["text_column"]:
            updates["text_column"]["value"] = inspection.text_column
        return (
            views.render_notice(format_error(inspection.error)) if inspection.error else "",
            gr.update(choices=inspection.sheets, visible=len(inspection.sheets) > 1),
            *updates.values(),
        )

    async def _clear_result(self, revision: int, latest: LatestRevision) -> Any:
        return _create_result("") if latest.advance_to(revision) else gr.skip()

    def _show_result(
        self,
        revision: int,
        latest: LatestRevision,
        paths: list[str] | None,
        progress: gr.Progress = gr.Progress(),  # noqa: B008  (Gradio finds the tracker by this default)
        *values: Any,
    ) -> Any:
        def report_progress(fraction: float, stage: str) -> None:
            if not latest.advance_to(revision):
                raise SupersededError
            progress(fraction, stage)

        try:
            latest.advance_to(revision)
            outputs = self._label_files(paths, dict(zip(self._fields, values, strict=True)), report_progress)
        except SupersededError:
            return gr.skip()
        except InputError as error:
            outputs = _create_result(views.render_notice(format_error(error)))
        return outputs if latest.advance_to(revision) else gr.skip()

    def _label_files(
        self, paths: list[str] | None, settings: dict[str, Any], on_progress: ProgressCallback
    ) -> tuple[Any, ...]:
        upload = Upload.from_settings(paths, settings, self._service.limits)
        detector = self._service.get_detector(settings["model"], settings["language"])
        options = create_options(SummaryOptions, settings, top=REPORT_COMMENT_COUNT, use_default_groups=True)
        with tempfile.TemporaryDirectory() as temp_directory:
            output_path = Path(temp_directory, upload.get_output_name(settings["output_format"]))
            pipeline = upload.label_files(detector, output_path, options, on_progress)
            on_progress(1, "Writing the report")
            report_path = output_path.with_name("report.html")
            write_report(report_path, pipeline, detector, settings["model"])
            # Only Gradio's own copies are kept, because it deletes those on schedule.
            return _create_result(
                views.render_file_summary(pipeline, detector),
                self._download.move_resource_to_block_cache(output_path),
                self._report.move_resource_to_block_cache(report_path),
            )


def _create_result(
    html: str, output_path: str | None = None, report_path: str | None = None
) -> tuple[Any, ...]:
    return *(gr.update(value=path, visible=bool(path)) for path in (output_path, report_path)), html
