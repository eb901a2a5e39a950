"""Training time and memory, beside the paper's network in Keras.

Keras runs on train+dev, padded to 100 words. Its first epochs are timed, and the rest of its ten are
projected from the mean of the timed ones after the first.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from common import REPOSITORY, ProcessUsage, measure_process, publish_table
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES


def measure_training(language: str) -> ProcessUsage:
    with tempfile.TemporaryDirectory() as directory:
        options = "--language", language, "--output", Path(directory, "run")
        return measure_process(sys.executable, REPOSITORY / "train.py", *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keras-epochs", type=int, default=2, choices=range(2, 11))
    parser.add_argument("--languages", nargs="+", choices=TASK_LANGUAGES, default=["malayalam"])
    arguments = parser.parse_args()
    rows = []
    for language in arguments.languages:
        command = [
            sys.executable,
            REPOSITORY / "benchmarks" / "keras_paper.py",
            language,
            str(arguments.keras_epochs),
        ]
        first_epoch, *later_epochs = json.loads(
            subprocess.check_output(command, env=os.environ | {"KERAS_BACKEND": "jax"})
        )
        keras_seconds, usage = first_epoch + 9 * mean(later_epochs), measure_training(language)
        ratio = f"{keras_seconds / usage.seconds:.0f}x"
        rows.append(
            (
                language.title(),
                f"{keras_seconds:.0f} s",
                f"{usage.seconds:.0f} s",
                ratio,
                f"{usage.peak_mb:,.0f} MB",
            )
        )
    header = (
        "Shared task",
        "Keras, 10 epochs, projected",
        "Default `train.py`, whole process",
        "Ratio",
        "Our peak",
    )
    publish_table("training-time", header, rows)


if __name__ == "__main__":
    main()
