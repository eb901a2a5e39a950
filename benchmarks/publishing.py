"""Times `dataset` beside a plain conversion with `datasets`, and the static Space beside the Detector."""

import csv
import shutil
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
from playwright.sync_api import expect, sync_playwright

from common import COMMAND, measure_process, measure_seconds, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm.hub.cards import EXAMPLES
from dravidian_sarcasm.hub.spaces import stage_static_space
from dravidian_sarcasm.persistence.registry import BUNDLED_MODELS
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES, read_task
from evaluation import write_copies

COPY_COUNTS = (1, 4)
BROWSER_COMMENT_COUNT = 5_000  # of each language
BASELINE = """
import pathlib, sys, datasets
for path in pathlib.Path(sys.argv[1]).glob("*.csv"):
    datasets.Dataset.from_csv(str(path)).to_parquet(f"{sys.argv[2]}/{path.stem}.parquet")
"""


class CountingHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def send_header(self, keyword: str, value: str) -> None:
        if keyword == "Content-Length":
            self.server.response_sizes.append(int(value))
        super().send_header(keyword, value)


def benchmark_dataset(tasks: dict, temp_directory: Path) -> None:
    def measure_command(*command: object) -> list[str]:
        # Each run has its own cache, so that none starts with the data prepared.
        cache_directory, output_directory = (tempfile.mkdtemp(dir=temp_directory) for _ in range(2))
        usage = measure_process("env", f"HF_HOME={cache_directory}", *map(str, command), output_directory)
        return [f"{usage.seconds:.1f}", f"{usage.peak_mb:,.0f}"]

    rows = []
    for copy_count in COPY_COUNTS:
        data_directory, row_count = Path(tempfile.mkdtemp(dir=temp_directory)), 0
        for language, task in tasks.items():
            for name, split in task.items():
                write_copies(data_directory / f"{language}_{name}.csv", split, copy_count)
                row_count += len(split) * copy_count
        commands = {
            "`dataset`": [COMMAND, "dataset", "--data-dir", data_directory, "--output"],
            "baseline": [sys.executable, "-c", BASELINE, data_directory],
        }
        rows += [
            [f"{name}, {row_count:,} rows", *measure_command(*command)] for name, command in commands.items()
        ]
    push_command = COMMAND, "push", "--namespace", "lab", "--only", *BUNDLED_MODELS, "space", "--dry-run"
    rows.append(["`push --dry-run`: all models and the Gradio Space", *measure_command(*push_command)])
    publish_table("publishing", ["Command", "Seconds", "Peak MB"], rows)


def benchmark_static_space(tasks: dict, temp_directory: Path) -> None:
    space_directory = temp_directory / "static-space"
    stage_static_space(space_directory)
    texts = [
        " ".join(text.split())
        for task in tasks.values()
        for text in task["train"].texts[:BROWSER_COMMENT_COUNT]
    ]
    # Every language's model is loaded before the timing, on comments that are not timed.
    warm_up_texts = list(EXAMPLES.values())
    detector = Detector.from_pretrained(threads=1)
    detector.scores(warm_up_texts)
    detector_seconds = measure_seconds(partial(detector.scores, texts))
    with ExitStack() as stack:
        handler = partial(CountingHandler, directory=space_directory)
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.response_sizes = []
        Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        playwright = stack.enter_context(sync_playwright())
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        expect.set_options(timeout=120_000)

        def score_first_comment() -> None:
            page.goto(f"http://127.0.0.1:{server.server_port}")
            page.get_by_label("One comment").fill(EXAMPLES["tamil"])
            expect(page.locator("#verdict")).not_to_be_empty()

        def measure_labeling(lines: list[str]) -> float:
            page.locator("#lines").evaluate("(element, text) => { element.value = text; }", "\n".join(lines))
            return page.evaluate(
                """() => new Promise((resolve) => {
                    const start = performance.now(), summary = document.getElementById("summary");
                    document.getElementById("submit").click();
                    const stopTimer = () => resolve((performance.now() - start) / 1000);
                    new MutationObserver(stopTimer).observe(summary, { childList: true });
                })"""
            )

        startup_seconds, download_bytes = measure_seconds(score_first_comment), sum(server.response_sizes)
        measure_labeling(warm_up_texts)
        browser_seconds = measure_labeling(texts)
        with page.expect_download() as download:
            page.locator("#download").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            scores = np.array([float(row["sarcasm_score"] or "nan") for row in csv.DictReader(file)])
    expected_scores = detector.scores(texts)
    np.testing.assert_array_equal(np.isnan(scores), np.isnan(expected_scores))
    rows = [
        ["Download for the first Tamil comment, MB", f"{download_bytes / 1e6:.0f}"],
        ["Seconds to its result", f"{startup_seconds:.1f}"],
        ["Comments a second, pasted lines to CSV", f"{len(texts) / browser_seconds:,.0f}"],
        ["Comments a second, Detector", f"{len(texts) / detector_seconds:,.0f}"],
        [
            f"Largest score difference in {len(texts):,} comments",
            f"{np.nanmax(abs(scores - expected_scores)):.5f}",
        ],
    ]
    publish_table("static-space", ["Measure", "Value"], rows)


def main() -> None:
    tasks = {language: read_task(language) for language in TASK_LANGUAGES}
    with tempfile.TemporaryDirectory() as temp_directory:
        benchmark_dataset(tasks, Path(temp_directory))
        benchmark_static_space(tasks, Path(temp_directory))


if __name__ == "__main__":
    main()
