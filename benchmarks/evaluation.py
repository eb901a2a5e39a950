"""`evaluate` against a loop over scikit-learn, then `evaluate` and `audit` at ten times the size."""

import csv
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from common import COMMAND, measure_process, measure_seconds, publish_table
from dravidian_sarcasm.evaluation import evaluate_files
from dravidian_sarcasm_data.comments.reading import Comments
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.labels import apply_threshold

RESAMPLES = 10_000
COPY_COUNTS = (1, 10)


def write_csv(path: Path, **columns: Iterable[object]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def write_copies(path: Path, split: Comments, copy_count: int) -> Path:
    """Write `split` repeatedly. Each comment gets a unique last word, so the copies are not duplicates."""
    texts = [f"{text} w{copy}x{row}" for copy in range(copy_count) for row, text in enumerate(split.texts)]
    return write_csv(path, ID=range(len(texts)), Text=texts, labels=np.tile(split.labels, copy_count))


def create_noisy_scores(labels: np.ndarray, seed: int) -> np.ndarray:
    return 1 / (1 + np.exp(2 - 2.5 * labels - np.random.default_rng(seed).normal(0, 1.5, len(labels))))


def write_predictions(path: Path, labels: np.ndarray, seed: int) -> Path:
    order = np.random.default_rng(seed).permutation(len(labels))
    return write_csv(path, ID=order, sarcasm_score=create_noisy_scores(labels, seed)[order])


def benchmark_bootstrap(split: Comments, directory: Path) -> None:
    gold_path = write_copies(directory / "gold.csv", split, 1)
    predictions_path = write_predictions(directory / "run.csv", split.labels, 0)
    predicted = apply_threshold(create_noisy_scores(split.labels, 0))
    intervals = []

    def run_scikit_learn_loop() -> None:
        generator = np.random.default_rng(0)
        samples = (generator.integers(len(split), size=len(split)) for _ in range(RESAMPLES))
        scores = [f1_score(split.labels[indices], predicted[indices], average="macro") for indices in samples]
        intervals.append(np.percentile(scores, [2.5, 97.5]))

    def run_evaluate_files() -> None:
        intervals.append(evaluate_files(gold_path, predictions_path, resamples=RESAMPLES)[0].macro_f1_ci)

    names = "A loop over scikit-learn's `f1_score`", "`evaluate_files`, with reading and slices"
    durations = measure_seconds(run_scikit_learn_loop), measure_seconds(run_evaluate_files)
    publish_table(
        "evaluate-bootstrap",
        [f"{RESAMPLES:,} resamples of {len(split):,} rows", "Seconds", "Speed-up", "95% interval"],
        [
            [name, f"{seconds:.2f}", f"{durations[0] / seconds:.0f}x", f"{low:.3f} to {high:.3f}"]
            for name, seconds, (low, high) in zip(names, durations, intervals, strict=True)
        ],
    )


def benchmark_commands(task: dict[str, Comments], directory: Path) -> None:
    rows = []
    for copy_count in COPY_COUNTS:
        paths = {name: write_copies(directory / f"{name}.csv", task[name], copy_count) for name in task}
        labels = np.tile(task["validation"].labels, copy_count)
        systems = [write_predictions(directory / f"run-{seed}.csv", labels, seed) for seed in range(2)]
        evaluate = ["evaluate", paths["validation"], *systems]
        for name, row_count, arguments in (
            ("`evaluate`, two systems", len(labels), evaluate),
            ("`evaluate --report`, two systems", len(labels), [*evaluate, "--report", directory / "a.html"]),
            ("`audit`", sum(map(len, task.values())) * copy_count, ["audit", *paths.values()]),
        ):
            seconds, peak_mb = measure_process(COMMAND, *arguments)
            rows.append([name, f"{row_count:,}", f"{seconds:.2f}", f"{peak_mb:.0f}"])
    rows.sort(key=lambda row: row[0], reverse=True)
    publish_table("evaluate-commands", ["Whole process", "Rows", "Seconds", "Peak MB"], rows)


def main() -> None:
    task = read_task("tamil")
    with tempfile.TemporaryDirectory() as temp_directory:
        benchmark_bootstrap(task["validation"], Path(temp_directory))
        benchmark_commands(task, Path(temp_directory))


if __name__ == "__main__":
    main()
