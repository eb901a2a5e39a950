"""Builds and launches the Gradio application."""

import threading
from pathlib import Path

import gradio as gr
from fastapi.exceptions import RequestValidationError
from gradio.utils import get_upload_folder
from starlette.middleware import Middleware

from dravidian_sarcasm.hub.notices import MODEL_LABEL_NOTICE
from dravidian_sarcasm.persistence.registry import FAMILY_NAMES
from dravidian_sarcasm.reporting.rendering import render_template
from dravidian_sarcasm.serving.batching import RequestBatcher
from dravidian_sarcasm.serving.failures import NO_TELEMETRY
from dravidian_sarcasm.serving.service import DEFAULT_LIMITS, PredictionService, ServiceLimits
from dravidian_sarcasm_demo import views
from dravidian_sarcasm_demo.api import add_endpoints
from dravidian_sarcasm_demo.comment_tab import add_comment_tab
from dravidian_sarcasm_demo.file_tab import FileTab
from dravidian_sarcasm_demo.privacy import DemoBlocks, RequestGuardMiddleware, render_validation_error
from dravidian_sarcasm_demo.storage import ExpiredFileMiddleware, get_sweep_schedule, sweep_partial_uploads

TITLE = "Sarcasm in Tamil, Malayalam, Kannada and English comments"
PACKAGE_DIRECTORY = Path(__file__).parent


def build(model: str | None = None, *, limits: ServiceLimits = DEFAULT_LIMITS) -> DemoBlocks:
    """Load the models and build the page.

    Args:
        model: The only model to offer, as for `Detector.from_pretrained`. The default is both families.
        limits: The limits on comments and uploads.

    Returns:
        The application, for `launch`.

    Raises:
        InputError: The model is unknown, corrupt or cannot be downloaded.
    """
    models = list(FAMILY_NAMES) if model is None else [model]
    service = PredictionService.from_pretrained(*models, limits=limits)
    batcher = RequestBatcher(service)
    demo = DemoBlocks(limits, title=TITLE, analytics_enabled=False, delete_cache=get_sweep_schedule(limits))
    with demo:
        gr.Markdown(f"# {TITLE}")
        with gr.Tab("Try it"):
            add_comment_tab(service, batcher)
        with gr.Tab("Files"):
            FileTab(service)
        with gr.Tab("About"):
            gr.HTML(views.render_about(models, limits))
        if model is None:
            gr.Markdown(MODEL_LABEL_NOTICE, elem_id="label-notice")
        add_endpoints(service, batcher)
    return demo


def launch(demo: DemoBlocks, host: str | None = None, port: int | None = None) -> str:
    """Serve the application from a background thread.

    Args:
        demo: The result of `build`.
        host: The address to listen on. The default is $GRADIO_SERVER_NAME, or else 127.0.0.1.
        port: The default is the first free port from 7860.

    Returns:
        The page's URL.

    Raises:
        OSError: The port is in use.
    """
    styles = render_template("dravidian_sarcasm.reporting", "shared/components.css")
    _, url, _ = demo.launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=True,
        max_file_size=demo.limits.max_upload_bytes,
        theme=_create_theme(),
        css=styles + (PACKAGE_DIRECTORY / "style.css").read_text("utf-8"),
        head=f'<script type="module">{(PACKAGE_DIRECTORY / "page.js").read_text("utf-8")}</script>',
        footer_links=["api"],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        app_kwargs={
            "middleware": [
                Middleware(RequestGuardMiddleware, limits=demo.limits),
                Middleware(ExpiredFileMiddleware, limits=demo.limits),
            ],
            "telemetry": NO_TELEMETRY,
            "exception_handlers": {RequestValidationError: render_validation_error},
        },
    )
    threading.Thread(
        target=sweep_partial_uploads, args=[demo, Path(get_upload_folder())], daemon=True
    ).start()
    return url


def _create_theme() -> gr.Theme:
    """Return Gradio's default theme, with text at a contrast ratio of 4.5 or more."""
    return gr.themes.Default(primary_hue="blue").set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_dark="*primary_600",
        button_primary_background_fill_hover_dark="*primary_700",
        color_accent="*primary_600",
        body_text_color_subdued="*neutral_600",
        body_text_color_subdued_dark="*neutral_300",
        input_placeholder_color="*neutral_500",
        input_placeholder_color_dark="*neutral_400",
    )
