"""Adapts fire2024-tamil to political tweets: the gain over TF-IDF, the forgetting and the learning curve."""

import argparse
import csv
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from common import COMMAND, measure_process, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.train import prepare_libraries
from dravidian_sarcasm.estimator import SarcasmClassifier
from dravidian_sarcasm.evaluation.ranking import compute_auc
from dravidian_sarcasm.evaluation.scores import compute_macro_f1
from dravidian_sarcasm.labeling.sampling import sample_comments
from dravidian_sarcasm.training.adaptation_report import compute_tfidf_scores
from dravidian_sarcasm.training.duplicates import find_duplicates
from dravidian_sarcasm_data.comments.streaming import create_comment_table
from dravidian_sarcasm_data.corpora.registry import CORPORA
from dravidian_sarcasm_data.corpora.types import Examples
from dravidian_sarcasm_data.labels import apply_threshold

INITIAL_MODEL = "fire2024-tamil"
DRAW_COUNT, DRAW_SIZE = 3, 1_000
CURVE_SIZES, CURVE_TEST_SIZE = (100, 300, 1_000), 1_400
SETFIT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETFIT_STEPS, SETFIT_BATCH_SIZE = 30, 16

type Scorer = Callable[[list[str]], np.ndarray]


def score_texts(detector: Detector, texts: list[str]) -> np.ndarray:
    return np.nan_to_num(detector.predict_batch(texts).scores)


def split_randomly(examples: Examples, count: int, seed: int) -> tuple[Examples, Examples]:
    """Return `count` random rows, and the other rows that are not near-duplicates of them."""
    order = np.random.default_rng(seed).permutation(len(examples))
    drawn, rest = examples.select(order[:count]), examples.select(order[count:])
    return drawn, rest.select(~find_duplicates(rest.texts, drawn.texts))


def write_examples(path: Path, examples: Examples) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *zip(examples.texts, examples.labels, strict=True)])
    return path


def measure_targets(tweets: Examples) -> None:
    dev = CORPORA["fire2024"].load_splits("tamil", None)["validation"]
    metrics, seconds = defaultdict(list), []
    for seed in range(DRAW_COUNT):
        train, test = split_randomly(tweets, DRAW_SIZE, seed)
        with tempfile.TemporaryDirectory() as directory:
            options = {
                "--language": "tamil",
                "--init-from": INITIAL_MODEL,
                "--train-file": write_examples(Path(directory, "train.csv"), train),
                "--validation-file": write_examples(Path(directory, "test.csv"), test),
                "--output": Path(directory, "model"),
            }
            arguments = (f"{flag}={value}" for flag, value in options.items())
            seconds.append(measure_process(COMMAND, "train", "--device=cpu", *arguments).seconds)
            adapted = Detector.from_pretrained(Path(directory, "model"))
        texts = test.texts + dev.texts
        for name, scores in {
            "starting model": score_texts(Detector.from_pretrained(INITIAL_MODEL), texts),
            "TF-IDF": compute_tfidf_scores(train, texts),
            "adapted model": score_texts(adapted, texts),
        }.items():
            labels, dev_labels = np.split(apply_threshold(scores), [len(test)])
            auc = compute_auc(test.labels, scores[: len(test)])
            metrics[name].append(
                (auc, compute_macro_f1(test.labels, labels), compute_macro_f1(dev.labels, dev_labels))
            )
    means = {name: np.mean(values, 0) for name, values in metrics.items()}
    rows = [[name, *(f"{value:.3f}" for value in values), ""] for name, values in means.items()]
    rows[-1][-1] = f"{np.mean(seconds):.0f} s"
    for name in ("TF-IDF", "starting model"):
        rows.append(
            [f"adapted − {name}", *(f"{gain:+.3f}" for gain in means["adapted model"] - means[name]), ""]
        )
    header = [
        "Model",
        "AUC, tweets",
        "Macro-F1, tweets",
        "Macro-F1, shared-task dev",
        "Whole `train` command",
    ]
    publish_table("adaptation", header, rows)


def train_adapted_model(train: Examples) -> Scorer:
    classifier = SarcasmClassifier(INITIAL_MODEL, device="cpu").fit(train.texts, train.labels)
    return partial(score_texts, classifier.detector_)


def train_setfit(train: Examples) -> Scorer:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(SETFIT_ENCODER, device="cpu")
    with tempfile.TemporaryDirectory() as directory:
        arguments = TrainingArguments(
            directory,
            batch_size=SETFIT_BATCH_SIZE,
            max_steps=SETFIT_STEPS,
            save_strategy="no",
            report_to="none",
        )
        dataset = Dataset.from_dict({"text": train.texts, "label": train.labels})
        Trainer(model, arguments, train_dataset=dataset).train()
    return lambda texts: model.predict_proba(texts, as_numpy=True)[:, 1]


def select_with_sample(pool: Examples, count: int, seed: int) -> Examples:
    table, detector = create_comment_table("tweets", pool.texts), Detector.from_pretrained(INITIAL_MODEL)
    rows = {text: row for row, text in enumerate(pool.texts)}
    comments = sample_comments(table, detector, count, seed=seed).comments
    return pool.select(np.array([rows[comment.text] for comment in comments]))


def measure_curve(tweets: Examples, with_setfit: bool) -> None:
    rows = []
    for size in CURVE_SIZES:
        aucs, seconds = defaultdict(list), defaultdict(list)
        for seed in range(DRAW_COUNT):
            test, pool = split_randomly(tweets, CURVE_TEST_SIZE, seed)
            random_rows, sampled_rows = pool.select(np.arange(size)), select_with_sample(pool, size, seed)
            jobs = {
                "Adapted, random": partial(train_adapted_model, random_rows),
                "Adapted, `sample`": partial(train_adapted_model, sampled_rows),
            }
            if with_setfit and seed == 0:
                jobs["SetFit"] = partial(train_setfit, random_rows)
            for name, train_scorer in jobs.items():
                start = time.perf_counter()
                scorer = train_scorer()
                seconds[name].append(time.perf_counter() - start)
                aucs[name].append(compute_auc(test.labels, scorer(test.texts)))
            for name, train in (("TF-IDF, random", random_rows), ("TF-IDF, `sample`", sampled_rows)):
                aucs[name].append(compute_auc(test.labels, compute_tfidf_scores(train, test.texts)))
        row = {"Rows": f"{size:,}"} | {
            name: f"{np.mean(aucs[name]):.3f}" for name in aucs if name != "SetFit"
        }
        if with_setfit:
            for name in ("Adapted, random", "SetFit"):
                row[f"First draw: {name}"] = f"{aucs[name][0]:.3f} in {seconds[name][0]:.0f} s"
        rows.append(row)
    publish_table("adaptation-curve", list(rows[0]), [list(row.values()) for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--curve", action="store_true", help="measure the learning curve instead of the targets"
    )
    parser.add_argument("--setfit", action="store_true", help="the curve with SetFit, which downloads 0.5 GB")
    arguments = parser.parse_args()
    prepare_libraries()
    tweets = Examples.concatenate(list(CORPORA["tamil_political"].load_splits("tamil", None).values()))
    if arguments.curve or arguments.setfit:
        measure_curve(tweets, arguments.setfit)
    else:
        measure_targets(tweets)


if __name__ == "__main__":
    main()
