"""The default recipe on FigLang 2020's tweets, with and without the preceding tweet as context."""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np

from common import publish_table
from dravidian_sarcasm.cli.train import prepare_libraries
from dravidian_sarcasm.training.config import TrainingConfig
from dravidian_sarcasm.training.recipes import SUBWORD
from dravidian_sarcasm.training.run import run_training
from dravidian_sarcasm_data.corpora.download import resolve_source_files

SEEDS = (0, 1, 2)


def convert_to_csv(source: Path, directory: Path) -> Path:
    records = map(json.loads, source.read_bytes().splitlines())
    rows = [(row["response"], row["context"][-1], int(row["label"] == "SARCASM")) for row in records]
    with (path := directory / f"{source.stem}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "parent", "label"), *rows])
    return path


def main() -> None:
    prepare_libraries()
    rows = []
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        train_file, test_file = (
            convert_to_csv(path, directory) for path in resolve_source_files("figlang2020/", None)
        )
        for description, column in (("Comment alone", None), ("With context", "parent")):
            evaluations = [
                run_training(
                    TrainingConfig(
                        "english",
                        SUBWORD,
                        directory / f"{column}-{seed}",
                        seed,
                        train_file=train_file,
                        validation_file=test_file,
                        read_options={"context_column": column},
                    )
                ).evaluation
                for seed in SEEDS
            ]
            means = np.mean([(evaluation.auc, evaluation.macro_f1) for evaluation in evaluations], axis=0)
            rows.append((description, *(f"{value:.3f}" for value in means)))
    publish_table("context", ("Input", "AUC", "Macro-F1"), rows)


if __name__ == "__main__":
    main()
