"""The tab that scores one comment."""

import json

import gradio as gr

from dravidian_sarcasm.serving.batching import RequestBatcher
from dravidian_sarcasm.serving.service import AUTO_LANGUAGE, PredictionService
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_demo import views
from dravidian_sarcasm_demo.examples import EXAMPLES
from dravidian_sarcasm_demo.fields import PAGE_ONLY, create_model_fields, format_error


def add_comment_tab(service: PredictionService, batcher: RequestBatcher) -> None:
    with gr.Row(elem_id="comment-row"):
        with gr.Column():
            # There is no max_length, because the browser would silently truncate a pasted comment.
            text = gr.Textbox(label="Comment", placeholder="In native script or romanised", max_lines=4)
            button = gr.Button("Check", variant="primary")
        with gr.Column():
            result = gr.HTML(views.render_comment("", None), elem_id="comment-result")
    with gr.Row():
        model, language = create_model_fields(service)
    examples = gr.Dataset(
        components=["textbox", "textbox"],
        samples=[list(example) for example in EXAMPLES.items()],
        samples_per_page=len(EXAMPLES),
        headers=["Comment", "In English"],
        label="Model-written examples. The models may label some of them wrongly.",
        type="index",
        elem_id="examples",
    )

    async def show_result(text: str | None, model: str, language: str) -> str:
        if not text:
            return views.render_comment("", None)
        try:
            # No model reads as far as the limit, and the result says how much of `text` was read.
            prefix = text[: service.limits.max_text_characters]
            (explained,) = await batcher.predict_texts([prefix], model=model, language=language, explain=True)
        except InputError as error:
            return views.render_notice(format_error(error))
        return views.render_comment(text, explained)

    # One listener with "always_last": its requests cannot overtake each other, and the last is never dropped.
    gr.on(
        [button.click, text.change, model.change, language.change],
        show_result,
        [text, model, language],
        result,
        trigger_mode="always_last",
        show_progress="hidden",
        concurrency_limit=None,
        **PAGE_ONLY,
    )
    select_example = f"(index) => [{json.dumps(list(EXAMPLES))}[index], '{AUTO_LANGUAGE}']"
    examples.click(None, examples, [text, language], js=select_example, **PAGE_ONLY)
    scroll_triggers = [button.click, text.submit, examples.click, model.input, language.input]
    gr.on(scroll_triggers, None, js="() => scrollToResult('comment-row')", **PAGE_ONLY)
