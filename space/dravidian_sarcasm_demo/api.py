"""The named endpoints: /predict, /explain and /label_file."""

import inspect
import tempfile
from pathlib import Path
from typing import Any

import gradio as gr

from dravidian_sarcasm.labeling.options import SummaryOptions
from dravidian_sarcasm.serving.batching import RequestBatcher
from dravidian_sarcasm.serving.service import PredictionService
from dravidian_sarcasm_demo.fields import get_field_label
from dravidian_sarcasm_demo.file_tab import LABELING_QUEUE
from dravidian_sarcasm_demo.uploads import Upload

PREDICTION_KEYS = ("label", "score", "language")


def add_endpoints(service: PredictionService, batcher: RequestBatcher) -> None:
    async def predict(text: str, language: str = "auto", model: str | None = None) -> dict[str, Any]:
        """Give a comment's label, score and language."""
        (result,) = await batcher.predict_texts([text], model=model, language=language)
        return {key: value for key, value in result.items() if key in PREDICTION_KEYS}

    async def explain(text: str, language: str = "auto", model: str | None = None) -> dict[str, Any]:
        """Give the result of /predict, with each word's effect on the score."""
        (result,) = await batcher.predict_texts([text], model=model, language=language, explain=True)
        return {key: value for key, value in result.items() if key in (*PREDICTION_KEYS, "words")}

    def label_file(
        file: str,
        language: str = "auto",
        text_column: str | None = None,
        output_format: str = "csv",
        encoding: str = "utf-8",
        sheet: str = "",
        model: str | None = None,
        format: str | None = None,
        header: str | None = None,
        quoting: str | None = None,
    ) -> tuple[str | None, dict[str, int]]:
        """Give the labelled file, and the counts of its rows."""
        settings = {"text_column": text_column, "encoding": encoding, "sheet": sheet}
        settings |= {"format": format, "header": header, "quoting": quoting}
        upload = Upload.from_settings([file] if file else [], settings, service.limits)
        detector = service.get_detector(model or None, language)
        with tempfile.TemporaryDirectory() as temp_directory:
            output_path = Path(temp_directory, upload.get_output_name(output_format))
            pipeline = upload.label_files(detector, output_path, SummaryOptions(), lambda *_: None)
            return download.move_resource_to_block_cache(output_path), pipeline.summary.total.to_dict()

    gr.api(predict, api_name="predict", concurrency_limit=None)
    gr.api(explain, api_name="explain", concurrency_limit=None)
    # Gradio transfers files only for components, so this endpoint has invisible ones.
    with gr.Column(visible=False):
        _, *settings = inspect.signature(label_file).parameters.values()
        inputs = [
            gr.File(label="File"),
            *(gr.Textbox(each.default, label=get_field_label(each.name)) for each in settings),
        ]
        download, counts = gr.File(label="Labelled file"), gr.JSON(label="Counts")
        gr.Button().click(label_file, inputs, [download, counts], api_name="label_file", **LABELING_QUEUE)
