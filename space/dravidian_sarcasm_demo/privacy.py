"""Keeps comments out of the log and of error messages, and keeps the server from fetching URLs."""

import html
import inspect
from typing import Any

import gradio as gr
from gradio.blocks import BlockFunction
from gradio_client.utils import is_file_obj, traverse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from dravidian_sarcasm.serving.failures import FAILURE_MESSAGE, log_failure
from dravidian_sarcasm.serving.service import ServiceLimits
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_demo.fields import format_error

URL_MESSAGE = "upload the file itself, not its address"
INVALID_REQUEST_MESSAGE = "an argument is missing or invalid; reload the page, or see its API documentation"


class DemoBlocks(gr.Blocks):
    """Blocks whose failed requests are not printed by Gradio, which would quote their arguments."""

    def __init__(self, limits: ServiceLimits, **options: Any) -> None:
        super().__init__(**options)
        self.limits = limits

    async def process_api(
        self, block_fn: BlockFunction | int, inputs: list[Any], *arguments: Any, **options: Any
    ) -> Any:
        try:
            traverse(inputs, _check_file_is_upload, is_file_obj)
            function = self.fns[block_fn] if isinstance(block_fn, int) else block_fn
            return await super().process_api(function, _add_defaults(function, inputs), *arguments, **options)
        except InputError as error:
            message = format_error(error)
        except gr.Error:  # raised by a component, for a value that is not among its choices
            message = INVALID_REQUEST_MESSAGE
        except Exception as error:
            log_failure(error)
            message = FAILURE_MESSAGE
        raise gr.Error(html.escape(message, quote=False), print_exception=False)  # it is shown as HTML


def _add_defaults(function: BlockFunction, inputs: list[Any]) -> list[Any]:
    """Fill in the arguments that a plain HTTP request omits. Gradio's clients do this themselves."""
    if function.fn is None or len(inputs) >= len(function.inputs):
        return inputs
    omitted = list(inspect.signature(function.fn).parameters.values())[len(inputs) :]
    if required_names := [parameter.name for parameter in omitted if parameter.default is parameter.empty]:
        raise InputError(f"the argument {required_names[0]} is missing")
    return [*inputs, *(parameter.default for parameter in omitted)]


def _check_file_is_upload(file: dict[str, Any]) -> None:
    """Gradio would fetch a URL in any argument, whatever its size."""
    if "://" in str(file["path"]):
        raise InputError(URL_MESSAGE)


async def render_validation_error(_request: Request, _error: Exception) -> Response:
    """Replace FastAPI's response to a malformed request, which quotes the body."""
    return JSONResponse({"error": INVALID_REQUEST_MESSAGE}, 422)


class RequestGuardMiddleware:
    """Refuses a URL as a path and an oversized body, and logs exceptions without their messages."""

    def __init__(self, app: ASGIApp, limits: ServiceLimits) -> None:
        self._app, self._limited_app = app, RequestBodyLimitMiddleware(app, limits.max_body_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if "://" in scope["path"]:  # Gradio's download route would act as a proxy
            return await JSONResponse({"error": URL_MESSAGE}, 400)(scope, receive, send)
        has_started = False

        async def send_message(message: Any) -> None:
            nonlocal has_started
            has_started = True
            await send(message)

        try:
            app = self._app if scope["path"].endswith("/upload") else self._limited_app
            await app(scope, receive, send_message)
        except Exception as error:
            log_failure(error)
            if not has_started:
                await JSONResponse({"error": FAILURE_MESSAGE}, 500)(scope, receive, send)
