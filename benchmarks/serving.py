"""`dravidian-sarcasm serve` under load on loopback, beside an echo endpoint and the Detector."""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from statistics import median
from typing import NamedTuple

import numpy as np
import uvloop

from common import COMMAND, measure_seconds, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES, read_task

ROUND_COUNT, MAX_COMMENTS = 5, 30_000
SINGLE_CLIENT_COUNT, BATCH_CLIENT_COUNT = 64, 4
BATCH_SIZES = (32, 1_000)
# FastAPI's usual endpoint, on the same uvicorn settings.
ECHO_SERVER = """
import logging
from fastapi import FastAPI
from pydantic import BaseModel
from dravidian_sarcasm.serving.server import create_listener, run_server
class Body(BaseModel):
    inputs: list[str]
app = FastAPI()
@app.post("/")
async def echo_body(body: Body) -> Body:
    return body
logging.basicConfig(level=logging.INFO)
run_server(app, create_listener("127.0.0.1", 0))
"""


class Response(NamedTuple):
    is_ok: bool
    body: bytes
    seconds: float


@contextmanager
def start_server(*command: str) -> Iterator[int]:
    """Yield the port that the server logs."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stderr.readline().rpartition(":")[2])
        finally:
            process.terminate()


async def send_requests(
    port: int, batches: Sequence[Sequence[str]], client_count: int
) -> tuple[float, list[Response]]:
    """Return the wall time and the responses. The client is minimal, so that the server limits the rate."""
    bodies = [json.dumps({"inputs": batch}, ensure_ascii=False).encode() for batch in batches]
    head = (
        b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    )
    pending, responses = enumerate(head % len(body) + body for body in bodies), {}

    async def run_client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for index, request in pending:
            start = time.perf_counter()
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
            responses[index] = Response(headers[9:12] == b"200", body, time.perf_counter() - start)
        writer.close()

    start = time.perf_counter()
    await asyncio.gather(*(run_client() for _ in range(client_count)))
    return time.perf_counter() - start, [responses[index] for index in range(len(bodies))]


def count_wrong_answers(responses: list[Response], expected_scores: np.ndarray) -> int:
    answers = [answer for response in responses if response.is_ok for answer in json.loads(response.body)]
    if len(answers) != len(expected_scores):
        return len(expected_scores)
    scores = [
        {item["label"]: item["score"] for item in answer}.get("Sarcastic", np.nan) for answer in answers
    ]
    return int((~np.isclose(scores, expected_scores, rtol=0, atol=1e-3, equal_nan=True)).sum())


def measure_load(texts: list[str], expected_scores: np.ndarray, batch_size: int, echo_port: int) -> list[str]:
    """Return a table row. The server and the Detector start with empty caches, and see a comment once."""
    client_count = SINGLE_CLIENT_COUNT if batch_size == 1 else BATCH_CLIENT_COUNT
    detector, rates, baseline_rates, responses = Detector.from_pretrained(), [], [], []

    def measure_baseline(batches: list[list[str]]) -> float:
        if batch_size == 1:
            return uvloop.run(send_requests(echo_port, batches, client_count))[0]
        return measure_seconds(lambda: [detector.predict_batch(batch) for batch in batches])

    with start_server(COMMAND, "serve", "--port", "0") as port:
        for round_texts in batched(texts, -(-len(texts) // ROUND_COUNT), strict=False):
            batches = list(map(list, batched(round_texts, batch_size, strict=False)))
            baseline_rates.append(len(round_texts) / measure_baseline(batches))
            seconds, round_responses = uvloop.run(send_requests(port, batches, client_count))
            rates.append(len(round_texts) / seconds)
            responses += round_responses
    latencies = np.percentile([response.seconds * 1000 for response in responses], [50, 99])
    return [
        f"{batch_size:,}",
        str(client_count),
        f"{median(rates):,.0f}",
        f"{median(baseline_rates):,.0f} ({'echo' if batch_size == 1 else 'Detector'})",
        f"{median(rates) / median(baseline_rates):.0%}",
        "{:.1f}, {:.1f}".format(*latencies),
        str(sum(not response.is_ok for response in responses)),
        str(count_wrong_answers(responses, expected_scores)),
    ]


def main() -> None:
    splits = [split for language in TASK_LANGUAGES for split in read_task(language).values()]
    texts = sorted({text for split in splits for text in split.texts})
    texts = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))[:MAX_COMMENTS]]
    expected_scores = Detector.from_pretrained().scores(texts)
    with start_server(sys.executable, "-c", ECHO_SERVER) as echo_port:
        rows = [measure_load(texts, expected_scores, size, echo_port) for size in (1, *BATCH_SIZES)]
    header = ["Comments a request", "Clients", "Comments/s", "Baseline", "Of baseline"]
    publish_table("serving", [*header, "Median, 99th percentile ms", "Errors", "Wrong answers"], rows)


if __name__ == "__main__":
    main()
