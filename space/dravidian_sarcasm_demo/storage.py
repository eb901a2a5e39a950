"""The expiry of uploaded and labelled files."""

import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import gradio as gr
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dravidian_sarcasm.serving.service import ServiceLimits

SWEEPS_PER_RETENTION = 15


def get_sweep_schedule(limits: ServiceLimits) -> tuple[int, int]:
    """Return the seconds between sweeps, and the age at which a sweep deletes a file."""
    interval = max(1, limits.file_retention_seconds // SWEEPS_PER_RETENTION)
    return interval, limits.file_retention_seconds - interval


def format_retention(limits: ServiceLimits) -> str:
    return f"{limits.file_retention_seconds / 60:.3g} minutes"


def describe_expiry(limits: ServiceLimits) -> str:
    return (
        f"This file has expired: files are deleted within {format_retention(limits)}. "
        "Upload and label the comments again."
    )


def sweep_partial_uploads(demo: gr.Blocks, upload_directory: Path) -> None:
    """Delete the start of each refused or interrupted upload, which Gradio keeps, until `demo` closes."""
    assert demo.delete_cache
    interval, max_age = demo.delete_cache
    while demo.is_running:
        for path in upload_directory.glob("tmp*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - max_age:
                    path.unlink()
        time.sleep(interval)


class ExpiredFileMiddleware:
    """Explains Gradio's refusal of a download. Gradio does not reveal whether the file ever existed."""

    def __init__(self, app: ASGIApp, limits: ServiceLimits) -> None:
        self._app, self._message = app, describe_expiry(limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "/gradio_api/file=" not in scope["path"]:
            return await self._app(scope, receive, send)
        is_refused = False

        async def send_message(message: Message) -> None:
            nonlocal is_refused
            if message.get("status") in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                is_refused = True
                await PlainTextResponse(self._message, message["status"])(scope, receive, send)
            elif not is_refused:
                await send(message)

        await self._app(scope, receive, send_message)
