"""Shared-task dev macro-F1 of the bundled models, the recipes, the baselines and the ablations.

Each result is cached under runs/quality, so delete that directory after a change.
"""

import argparse
import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import mean, stdev

import numpy as np

from common import REPOSITORY, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.train import prepare_libraries
from dravidian_sarcasm.evaluation import evaluate_labels
from dravidian_sarcasm.training.config import TrainingConfig
from dravidian_sarcasm.training.datasets import TrainingData, load_task_data
from dravidian_sarcasm.training.recipes import BALANCE_MODES, PAPER, SUBWORD, TRANSFORMER, Recipe
from dravidian_sarcasm.training.run import run_training
from dravidian_sarcasm.training.splits import split_holdout
from dravidian_sarcasm.training.threshold import tune_threshold
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES
from peers import Scorer, to_logits, train_fasttext, train_tfidf

RUNS_DIRECTORY = REPOSITORY / "runs" / "quality"

# Takes the data, a language, a seed and a run name. Returns dev log-odds whose threshold is 0.
type System = Callable[[TrainingData, str, int, str], np.ndarray]


def score_majority(data: TrainingData, *_: object) -> np.ndarray:
    return np.full(len(data.evaluation), -1.0)


def score_baseline(
    train: Callable[..., Scorer], data: TrainingData, language: str, seed: int, _: str
) -> np.ndarray:
    """Use the same tuning rows and the same threshold rule as our recipes."""
    fitted, tuning = split_holdout(data.train, seed)
    scorer = train(fitted.texts, fitted.labels, seed)
    return to_logits(scorer(data.evaluation.texts)) - tune_threshold(
        to_logits(scorer(tuning.texts)), tuning.labels
    )


def score_bundled(name_template: str, data: TrainingData, language: str, *_: object) -> np.ndarray:
    return to_logits(Detector.from_pretrained(name_template.format(language)).scores(data.evaluation.texts))


def score_recipe(recipe: Recipe, data: TrainingData, language: str, seed: int, run_name: str) -> np.ndarray:
    if not (directory := RUNS_DIRECTORY / run_name).exists():
        recipe = replace(recipe.replace_optimizer(threads=1), train_on="train")
        run_training(TrainingConfig(language, recipe, directory, seed))
    return to_logits(Detector.from_pretrained(directory, threads=1).scores(data.evaluation.texts))


def vary_subword(**changes: object) -> System:
    return partial(score_recipe, replace(SUBWORD, **changes))


# By table, then by name: a description, the system and its number of seeds.
SYSTEMS: dict[str, dict[str, tuple[str, System, int]]] = {
    "task-bundled": {
        "bundled": ("`fire2024-tamil`, `fire2024-malayalam`", partial(score_bundled, "fire2024-{}"), 1),
        "bundled-identified": (
            "`fire2024`, with the language identified",
            partial(score_bundled, "fire2024"),
            1,
        ),
        "tfidf": ("TF-IDF and logistic regression", partial(score_baseline, train_tfidf), 3),
        "fasttext": ("fastText with subwords", partial(score_baseline, train_fasttext), 3),
        "majority": ('Always "Non-sarcastic"', score_majority, 1),
    },
    "task-recipes": {
        "subword": ("`subword`, the default", vary_subword(), 3),
        "subword-closed": ("`subword --no-extra-data`", vary_subword(extra_data=False), 3),
        "paper": ("`paper`", partial(score_recipe, PAPER), 1),
        "transformer": ("`transformer`", partial(score_recipe, TRANSFORMER), 1),
    },
    "task-ablations": {
        "no-ngrams": ("No n-grams", vary_subword(model=SUBWORD.model | {"ngram_count": 1}), 3),
        "no-consistency": ("No consistency loss", vary_subword(consistency_weight=0.0), 3),
        **{
            f"balance-{mode}": (f"`--balance {mode}`", vary_subword(balance=mode), 3)
            for mode in BALANCE_MODES[1:]
        },
    },
}


def measure_system(table: str, name: str, language: str, seed: int) -> tuple[float, float]:
    """Return the dev macro-F1 and AUC."""
    run_name = f"{name}-{language}-{seed}"
    if not (path := RUNS_DIRECTORY / f"{run_name}.json").exists():
        prepare_libraries()
        data = load_task_data(language)
        logits = SYSTEMS[table][name][1](data, language, seed, run_name)
        evaluation = evaluate_labels(data.evaluation.labels, (logits >= 0).astype(int), scores=logits)
        path.write_text(json.dumps([evaluation.macro_f1, evaluation.auc]))
    return tuple(json.loads(path.read_text()))


def format_cells(results: list[tuple[float, float]]) -> list[str]:
    f1_scores, aucs = zip(*results, strict=True)
    spread = f" ± {stdev(f1_scores):.3f}" if len(results) > 1 else ""
    return [f"{mean(f1_scores):.3f}{spread}", f"{mean(aucs):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    RUNS_DIRECTORY.mkdir(parents=True, exist_ok=True)
    header = [
        "System",
        *(column for language in TASK_LANGUAGES for column in (f"{language.title()} macro-F1", "AUC")),
    ]
    with ProcessPoolExecutor(arguments.workers) as pool:
        futures = {
            (name, language): [
                pool.submit(measure_system, table, name, language, seed) for seed in range(seed_count)
            ]
            for table in arguments.tables
            for name, (_, _, seed_count) in SYSTEMS[table].items()
            for language in TASK_LANGUAGES
        }
    cells = {key: format_cells([future.result() for future in runs]) for key, runs in futures.items()}
    for table in arguments.tables:
        rows = [
            [description, *(cell for language in TASK_LANGUAGES for cell in cells[name, language])]
            for name, (description, _, _) in SYSTEMS[table].items()
        ]
        publish_table(table, header, rows)


if __name__ == "__main__":
    main()
