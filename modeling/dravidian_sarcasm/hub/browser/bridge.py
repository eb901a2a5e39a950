"""Converts between the Web Worker's JavaScript values and Python's. It imports only under Pyodide."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

import numpy as np
from pyodide.ffi import JsException, to_js

from dravidian_sarcasm.hub.browser.operations import LIMITS, explain_comment, label_lines
from dravidian_sarcasm.inference.async_detector import RunGraph
from dravidian_sarcasm.serving.service import AsyncPredictionService
from dravidian_sarcasm_data.errors import InputError


def create_request_handler(worker: Any) -> Callable[[str], Awaitable[str]]:
    """Return a function from a JSON request to a JSON response. `worker` has worker.js's callbacks."""

    async def fetch_file(path: str) -> bytes:
        if (content := await worker.fetchModelFile(path)) is None:
            raise FileNotFoundError(path)
        return content.to_bytes()

    async def create_session(graph: bytes) -> RunGraph:
        session = await worker.createSession(to_js(graph))

        async def run_graph(inputs: Any) -> np.ndarray:
            tensors = [[name, array.dtype.name, array.ravel(), array.shape] for name, array in inputs.items()]
            scores = await worker.runSession(session, to_js(tensors))
            return np.frombuffer(scores.to_bytes(), np.float32)

        return run_graph

    service = AsyncPredictionService(LIMITS, fetch_file=fetch_file, create_session=create_session)

    async def handle_request(request_json: str) -> str:
        request = json.loads(request_json)
        model, text = request["model"], request["text"]
        try:
            if request["operation"] == "explain":
                return json.dumps(await explain_comment(service, model, text))
            return json.dumps(await label_lines(service, model, text, worker.reportLineProgress))
        except InputError as error:
            return json.dumps({"error": str(error)})
        except JsException as error:
            return json.dumps({"error": error.message})

    return handle_request
