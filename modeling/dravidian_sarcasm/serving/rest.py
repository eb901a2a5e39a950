"""The HTTP routes, and the mapping from errors to status codes."""

import json
import secrets
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from dravidian_sarcasm.inference.predictions import DECIMALS
from dravidian_sarcasm.serving.batching import RequestBatcher
from dravidian_sarcasm.serving.failures import FAILURE_MESSAGE, NO_TELEMETRY, log_failure
from dravidian_sarcasm.serving.results import CommentResult
from dravidian_sarcasm.serving.schemas import (
    ClassificationRequest,
    ErrorBody,
    Health,
    LabelScore,
    MalformedBodyError,
    PredictionRequest,
    parse_body,
)
from dravidian_sarcasm.serving.service import PredictionService
from dravidian_sarcasm.version import __version__
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.labels import LABELS

_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorBody, "description": description}
    for status, description in {
        400: "The body is not JSON",
        401: "The bearer token is missing or wrong",
        413: "The body is too large",
        422: "A field is invalid, or exceeds a limit",
    }.items()
}


def create_app(service: PredictionService, token: str | None = None) -> FastAPI:
    """Create the ASGI application.

    Args:
        service: Scores the comments, with its default model.
        token: The bearer token that the POST routes require, or None for no authentication.

    Returns:
        The application.

    Raises:
        InputError: `token` cannot be sent in an HTTP header.
    """
    check_token(token)
    # The Swagger and ReDoc pages are off, because they load scripts from other hosts.
    app = FastAPI(
        title="dravidian-sarcasm", version=__version__, docs_url=None, redoc_url=None, telemetry=NO_TELEMETRY
    )
    batcher = RequestBatcher(service)

    def add_route[T: BaseModel](
        path: str, schema: type[T], response_model: Any, handle: Callable[[T], Awaitable[object]]
    ) -> None:
        # The body is read here, because FastAPI's errors quote the input and do not name the size limit.
        async def respond(request: Request) -> Response:
            if token is not None:
                _authenticate_request(request, token)
            body = await _read_body(request, service.limits.max_body_bytes)
            try:
                return _create_response(await handle(parse_body(body, schema)))
            except InputError as error:
                raise HTTPException(
                    400 if isinstance(error, MalformedBodyError) else 422, str(error)
                ) from None
            except Exception as error:
                log_failure(error)
                raise HTTPException(500, FAILURE_MESSAGE) from None

        # The plain route matches first, and skips the dependency resolution. The second gives the schema.
        app.add_route(path, respond, methods=["POST"], include_in_schema=False)
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema.__name__}"}}}
        app.post(
            path,
            name=handle.__name__,
            operation_id=handle.__name__,
            description=handle.__doc__,
            response_model=response_model,
            responses=_ERROR_RESPONSES,
            openapi_extra={
                "requestBody": {"required": True, "content": content},
                "security": [] if token is None else [{"bearer": []}],
            },
        )(respond)

    async def classify_texts(body: ClassificationRequest) -> list[list[LabelScore]]:
        """Score comments in the Hub's text-classification format. An unscored one has an empty list."""
        top_k = body.parameters.top_k if body.parameters else None
        results = await batcher.predict_texts(_convert_to_list(body.inputs))
        return [_rank_labels(result)[:top_k] for result in results]

    async def predict_texts(body: PredictionRequest) -> list[CommentResult]:
        """Give each comment's label, score, probability, language and status."""
        return await batcher.predict_texts(
            _convert_to_list(body.inputs), language=body.language, explain=body.explain
        )

    add_route("/", ClassificationRequest, list[list[LabelScore]], classify_texts)
    add_route("/predict", PredictionRequest, list[CommentResult], predict_texts)

    @app.get("/health", operation_id="get_health")
    async def get_health() -> Health:
        """Report that the model is loaded. No token is needed."""
        return Health(
            status="ok", version=__version__, model=service.model_names[0], languages=service.get_languages()
        )

    @app.exception_handler(HTTPException)
    async def render_error(_: Request, error: HTTPException) -> Response:
        message = error.detail
        if error.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            message = f"{message}; use POST /, POST /predict, GET /health or GET /openapi.json"
        return _create_response(ErrorBody(error=message), error.status_code, error.headers)

    _add_openapi_components(app)
    return app


def check_token(token: str | None, source: str = PARAMETER) -> None:
    """Raise InputError for an empty token, as from an unset shell variable, or an unsendable one."""
    if token is not None and not (token and all("!" <= character <= "~" for character in token)):
        raise InputError(
            f"{source} must be one or more printable ASCII characters, without spaces", parameter="token"
        )


def _add_openapi_components(app: FastAPI) -> None:
    _, definitions = models_json_schema(
        [(ClassificationRequest, "validation"), (PredictionRequest, "validation")],
        ref_template="#/components/schemas/{model}",
    )
    components = app.openapi()["components"]  # FastAPI caches this document
    components["schemas"].update(definitions["$defs"])
    components["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}


def _authenticate_request(request: Request, token: str) -> None:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(credentials.strip().encode(), token.encode()):
        raise HTTPException(
            401,
            "the token is missing or wrong; send the header Authorization: Bearer TOKEN",
            {"WWW-Authenticate": "Bearer"},
        )


async def _read_body(request: Request, max_bytes: int) -> bytes:
    chunks, byte_count = [], 0
    if int(request.headers.get("content-length", 0)) <= max_bytes:
        try:
            async for chunk in request.stream():
                chunks.append(chunk)
                if (byte_count := byte_count + len(chunk)) > max_bytes:
                    break
            else:
                return b"".join(chunks)
        except ClientDisconnect:
            raise HTTPException(400, "the body is incomplete") from None
    raise HTTPException(413, f"the body must have at most {max_bytes:,} bytes; split the comments")


def _convert_to_list(inputs: Any) -> list[object]:
    return inputs if isinstance(inputs, list) else [inputs]


def _rank_labels(result: CommentResult) -> list[LabelScore]:
    """Return both labels' scores, with the predicted label first."""
    if (score := result["score"]) is None:
        return []
    negative: LabelScore = {"label": LABELS[0], "score": round(1 - score, DECIMALS)}
    positive: LabelScore = {"label": LABELS[1], "score": score}
    return [positive, negative] if result["label"] == LABELS[1] else [negative, positive]


def _create_response(
    content: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(json.dumps(content), status, headers, "application/json")
