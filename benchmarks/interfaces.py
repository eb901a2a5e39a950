"""The Detector, explain and the pipeline on generated inputs, at one size and at ten times that."""

from collections.abc import Callable
from functools import partial
from random import Random

from transformers import pipeline

import dravidian_sarcasm.auto  # noqa: F401
from common import measure_interleaved, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm.persistence.registry import BUNDLED
from dravidian_sarcasm_data.corpora.fire2024 import read_task

MAX_COMMENTS = 25_000
LONG_COMMENT_DIVISOR = 10  # fewer long comments are timed


def generate_inputs(texts: list[str], generator: Random) -> dict[str, list[str]]:
    words = " ".join(texts).split()
    native_words = [word for word in words if "\u0b80" <= word[0] <= "\u0bff"]
    unseen_words = ["".join(generator.choices("aeiouklmnprstvy", k=8)) for _ in range(10 * MAX_COMMENTS)]

    def generate_comments(vocabulary: list[str], word_count: int, comment_count: int) -> list[str]:
        return [" ".join(generator.choices(vocabulary, k=word_count)) for _ in range(comment_count)]

    return {
        "10 common words": generate_comments(words, 10, MAX_COMMENTS),
        "300 words": generate_comments(words, 300, MAX_COMMENTS // LONG_COMMENT_DIVISOR),
        "Native script": generate_comments(native_words, 10, MAX_COMMENTS),
        "Unseen words": generate_comments(unseen_words, 10, MAX_COMMENTS),
    }


def measure_growth(job: Callable[[list[str]], object], texts: list[str], detector: Detector) -> str:
    """Return comments a second, and the time relative to a tenth of the comments."""

    def run_uncached(count: int) -> None:
        detector.clear_cache()
        job(texts[:count])

    jobs = {"tenth": partial(run_uncached, len(texts) // 10), "all": partial(run_uncached, len(texts))}
    seconds = measure_interleaved(jobs, repeats=3)
    return f"{len(texts) / seconds['all']:,.0f} ({seconds['all'] / seconds['tenth']:.0f}x)"


def main() -> None:
    detector = Detector.from_pretrained(threads=2)
    classify = pipeline("text-classification", str(BUNDLED / "tamil"))
    # Each interface, and the divisor of the number of comments that it is timed on.
    interfaces = {
        "`scores`": (detector.scores, 1),
        "`predict`": (detector.predict, 1),
        "`explain`": (detector.explain, 50),
        "transformers' pipeline": (partial(classify, batch_size=32), 200),
    }
    inputs = generate_inputs(read_task("tamil")["test"].texts, Random(0))
    rows = [
        (name, *(measure_growth(job, texts[: len(texts) // divisor], detector) for texts in inputs.values()))
        for name, (job, divisor) in interfaces.items()
    ]
    publish_table("interfaces", ("Interface", *inputs), rows)


if __name__ == "__main__":
    main()
