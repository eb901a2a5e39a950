"""The demo's /predict under concurrent clients on loopback, beside a Gradio app that only echoes.

With --screenshot, it writes docs/space.png instead.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from gradio_client import Client

from common import REPOSITORY, publish_table
from dravidian_sarcasm import Detector, Prediction
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES, read_task
from dravidian_sarcasm_demo.examples import EXAMPLES
from dravidian_sarcasm_demo.main import NO_ANALYTICS

CLIENT_COUNT, REQUEST_COUNT, ROUND_COUNT = 20, 800, 4
DEMO_SCRIPT = str(REPOSITORY / "space" / "app.py")
# Gradio's default of one request at a time would make the echo too slow a baseline.
ECHO_SERVER = """
import gradio as gr
def echo_text(text: str) -> str:
    return text
with gr.Blocks() as demo:
    gr.api(echo_text, api_name="predict", concurrency_limit=None)
demo.launch(ssr_mode=False)
"""


class Call(NamedTuple):
    text: str
    answer: Any  # an exception if the call failed
    seconds: float


@contextmanager
def start_server(*arguments: str) -> Iterator[str]:
    """Run Python with `arguments`, and yield the URL that Gradio prints."""
    with subprocess.Popen([sys.executable, "-u", *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout if "http://" in line).split()[-1]
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def open_clients(url: str) -> Iterator[list[Client]]:
    # There is no TLS here, and loading certificates for each request would hide the server's time.
    clients = [Client(url, verbose=False, ssl_verify=False) for _ in range(CLIENT_COUNT)]
    try:
        yield clients
    finally:
        with ThreadPoolExecutor(CLIENT_COUNT) as pool:  # each close blocks for a second
            list(pool.map(Client.close, clients))


def send_requests(clients: list[Client], texts: list[str]) -> list[Call]:
    def run_client(index: int) -> list[Call]:
        calls = []
        for text in texts[index::CLIENT_COUNT]:
            start = time.perf_counter()
            job = clients[index].submit(text, api_name="/predict")
            calls.append(Call(text, job.exception() or job.result(), time.perf_counter() - start))
        return calls

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        return [call for calls in pool.map(run_client, range(CLIENT_COUNT)) for call in calls]


def is_correct(call: Call, expected: Prediction) -> bool:
    if isinstance(call.answer, str):
        return call.answer == call.text
    has_same_names = (call.answer["label"], call.answer["language"]) == (expected.label, expected.language)
    return has_same_names and abs((call.answer["score"] or 0) - (expected.score or 0)) < 1e-3


def measure_latency() -> None:
    texts = sorted({text for language in TASK_LANGUAGES for text in read_task(language)["test"].texts})
    texts = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))[:REQUEST_COUNT]]
    expected = dict(zip(texts, Detector.from_pretrained().predict(texts), strict=True))
    clients, calls = {}, {"echo": [], "demo": []}
    with ExitStack() as stack:
        for name, arguments in {"echo": ("-c", ECHO_SERVER), "demo": (DEMO_SCRIPT,)}.items():
            url = stack.enter_context(start_server(*arguments))
            clients[name] = stack.enter_context(open_clients(url))
            send_requests(clients[name], ["warm up"] * CLIENT_COUNT)
        for round_index in range(ROUND_COUNT):
            for name in calls:
                calls[name] += send_requests(clients[name], texts[round_index::ROUND_COUNT])
    rows, echo_median = [], np.median([call.seconds for call in calls["echo"]])
    for name, app_calls in calls.items():
        answered = [call for call in app_calls if not isinstance(call.answer, Exception)]
        wrong_count = sum(not is_correct(call, expected[call.text]) for call in answered)
        median, tail = np.percentile([call.seconds for call in app_calls], [50, 99])
        latencies = (f"{median * 1000:.0f}", f"{tail * 1000:.0f}", f"{median / echo_median:.2f}")
        rows.append((name, len(app_calls), len(app_calls) - len(answered), wrong_count, *latencies))
    header = ["Requests", "Errors", "Wrong answers", "Median ms", "99th percentile ms", "Median against echo"]
    publish_table("space", [f"{CLIENT_COUNT} clients", *header], rows)


def write_screenshot() -> None:
    """Capture the result of a fixed example, whatever its label."""
    from playwright.sync_api import sync_playwright

    with start_server(DEMO_SCRIPT) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"]
        )
        page = browser.new_page(viewport={"width": 1100, "height": 700})
        page.goto(url)
        page.get_by_label("Comment", exact=True).fill(list(EXAMPLES)[1])
        page.locator("#comment-result .verdict").wait_for()
        page.screenshot(path=REPOSITORY / "docs" / "space.png", animations="disabled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", action="store_true", help="write docs/space.png (needs Chromium)")
    arguments = parser.parse_args()
    os.environ.update(NO_ANALYTICS, HF_HUB_DISABLE_TELEMETRY="1")  # for the echo server too
    if arguments.screenshot:
        write_screenshot()
    else:
        measure_latency()


if __name__ == "__main__":
    main()
