"""The Detector against fastText, on distinct Tamil comments. No timed comment has been scored before."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched, islice
from statistics import median

from common import COMMAND, measure_interleaved, measure_process, measure_seconds, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm.inference.text_batch import MAX_TOKEN_CACHE_COMMENTS
from dravidian_sarcasm.persistence.registry import FAMILY_NAMES
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.corpora.registry import load_general_splits
from dravidian_sarcasm_data.corpora.types import LabelSource
from peers import format_fasttext_lines, train_fasttext_model

LANGUAGE = "tamil"
TIMED_COMMENTS, EARLIER_COMMENTS = 12_000, 8000
BATCHED_COMMENTS, SINGLE_COMMENTS, EXPLAINED_COMMENTS = 1600, 400, 500
REPEATS = 3

type Job = Callable[[list[str]], object]


def load_comments() -> dict[str, list[str]]:
    """Return each corpus's distinct comments. Those that are timed, the first, are mostly held out."""
    task, general = read_task(LANGUAGE), load_general_splits(LANGUAGE, None)
    names = ("test", "validation", "train")
    real = [general[name].select(general[name].label_sources == LabelSource.MODEL_LABELED) for name in names]
    splits = {"Shared task": [task[name] for name in names], "Real, with emoji": real}
    return {
        corpus: list(dict.fromkeys(text for part in parts for text in part.texts))
        for corpus, parts in splits.items()
    }


def run_in_batches(job: Job, texts: Sequence[str], batch_size: int) -> None:
    for batch in batched(texts, batch_size, strict=False):
        job(list(batch))


def measure_rate(job: Job, texts: list[str], batch_size: int) -> float:
    return len(texts) / measure_seconds(partial(run_in_batches, job, texts, batch_size))


def measure_rates(
    baseline: Job, detectors: Sequence[Detector], texts: list[str], earlier_texts: list[str]
) -> dict[str, float]:
    """Return comments a second. A cache holds only words of `earlier_texts` and of earlier timings."""
    one_thread, two_threads = detectors
    rates: dict[str, list[float]] = defaultdict(list)
    for _ in range(REPEATS):
        rates["fastText"].append(measure_rate(baseline, texts, len(texts)))
        for name, detector in {"one thread": one_thread, "two threads": two_threads}.items():
            detector.clear_cache()
            detector.scores(earlier_texts)
            rates[name].append(measure_rate(detector.scores, texts, len(texts)))

    # Small calls have a cache of their own. It is filled once, so each timing gets other comments.
    one_thread.clear_cache()
    run_in_batches(one_thread.scores, earlier_texts, MAX_TOKEN_CACHE_COMMENTS)
    unseen_texts = iter(texts)
    for name, count, batch_size in [("single", SINGLE_COMMENTS, 1), ("batches", BATCHED_COMMENTS, 32)]:
        for _ in range(REPEATS):
            if not earlier_texts:
                one_thread.clear_cache()
            sample = list(islice(unseen_texts, count))
            rates[name].append(measure_rate(one_thread.scores, sample, batch_size))
            rates[f"fastText {name}"].append(measure_rate(baseline, sample, batch_size))
    for _ in range(REPEATS):
        two_threads.clear_cache()
        rates["explain"].append(measure_rate(two_threads.explain, texts[:EXPLAINED_COMMENTS], len(texts)))
    return {name: median(values) for name, values in rates.items()}


def publish_scoring_tables() -> None:
    train = read_task(LANGUAGE)["train"]
    fasttext_model = train_fasttext_model(train.texts, train.labels)

    def run_baseline(texts: list[str]) -> object:
        return fasttext_model.predict(format_fasttext_lines(texts))

    throughput_rows, small_input_rows = [], []
    for corpus, texts in load_comments().items():
        for family in FAMILY_NAMES:
            detectors = [Detector.from_pretrained(family, threads=count) for count in (1, 2)]
            for cache, earlier_texts in {
                "empty": [],
                "warm": texts[TIMED_COMMENTS:][:EARLIER_COMMENTS],
            }.items():
                rates = measure_rates(run_baseline, detectors, texts[:TIMED_COMMENTS], earlier_texts)
                case = corpus, f"`{family}`", cache
                throughputs = [
                    f"{rates[name]:,.0f} ({rates[name] / rates['fastText']:.2f}x)"
                    for name in ("one thread", "two threads")
                ]
                throughput_rows.append((*case, f"{rates['fastText']:,.0f}", *throughputs))
                small_input_rows.append(
                    (
                        *case,
                        f"{1e6 / rates['single']:.0f} µs ({rates['fastText single'] / rates['single']:.1f}x)",
                        f"{rates['batches']:,.0f} ({rates['batches'] / rates['one thread']:.2f})",
                        f"{rates['explain']:,.0f}",
                    )
                )
    case_header = "Comments", "Family", "Cache"
    header = "fastText, 1 thread", "Detector, 1 thread", "Detector, 2 threads"
    publish_table("scoring-throughput", (*case_header, *header), throughput_rows)
    header = (
        "One comment (multiple of fastText's time)",
        "Batches of 32, a second (fraction of the 1-thread rate)",
        "`explain`, 2 threads, empty cache, a second",
    )
    publish_table("scoring-small-inputs", (*case_header, *header), small_input_rows)


def publish_startup_table() -> None:
    program = (
        "from dravidian_sarcasm import Detector; Detector.from_pretrained({}).predict('padam semma bro')"
    )
    commands = {
        "`predict --text`": (COMMAND, "predict", "--text", "padam semma bro"),
        "Detector, one comment": (sys.executable, "-c", program.format("")),
        "The same with `lazy=True`": (sys.executable, "-c", program.format("lazy=True")),
        "Baseline: importing NumPy and ONNX Runtime": (
            sys.executable,
            "-c",
            "import dravidian_sarcasm, onnxruntime",
        ),
    }
    jobs = {name: partial(measure_process, *command) for name, command in commands.items()}
    rows = [(name, f"{seconds:.2f}") for name, seconds in measure_interleaved(jobs, repeats=REPEATS).items()]
    publish_table("scoring-startup", ("Whole process", "Seconds"), rows)


if __name__ == "__main__":
    publish_scoring_tables()
    publish_startup_table()
