"""Accuracy of the bundled general models and the language identifier, beside baselines on the same rows."""

import argparse
from collections.abc import Iterator

import numpy as np
import pyarrow.parquet as pq
from sklearn.metrics import cohen_kappa_score

from common import publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm.evaluation.ranking import compute_auc
from dravidian_sarcasm.evaluation.scores import compute_macro_f1
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS
from dravidian_sarcasm.training.datasets import load_general_data
from dravidian_sarcasm.training.english_words import compute_english_fraction
from dravidian_sarcasm.training.threshold import tune_threshold
from dravidian_sarcasm_data.corpora.rated_comments import RATINGS_DIRECTORY
from dravidian_sarcasm_data.corpora.registry import CORPORA, get_corpora, load_general_splits
from dravidian_sarcasm_data.corpora.types import SPLITS, Examples, LabelSource
from dravidian_sarcasm_data.corpora.written_comments import read_retyped_comments
from dravidian_sarcasm_data.labels import apply_threshold
from dravidian_sarcasm_data.languages import LANGUAGES, OTHER_LANGUAGE
from peers import Scorer, to_logits, train_fasttext, train_tfidf

SOURCE_NAMES = {
    LabelSource.MODEL_LABELED: "Real comments, model-labelled",
    LabelSource.MODEL_WRITTEN: "Evident sarcasm, model-written",
    LabelSource.TAMIL_POLITICAL: "Political tweets, labelled by people",
    LabelSource.ISARCASMEVAL: "iSarcasmEval tweets, labelled by people",
}
SYSTEM_NAMES = ("This model", "TF-IDF", "fastText")
CALIBRATION_BINS = 10
MAX_ENGLISH_FRACTION = 0.4

type Row = list[object]


def build_systems(language: str) -> list[Scorer]:
    """Return functions from comments to log-odds whose threshold is 0, in the order of SYSTEM_NAMES."""
    data, detector = load_general_data(language, extra_data=False), Detector.from_pretrained(language)
    assert data.tuning is not None
    systems: list[Scorer] = [lambda texts: to_logits(detector.scores(texts))]
    for train in (train_tfidf, train_fasttext):
        scorer = train(data.train.texts, data.train.labels)
        threshold = tune_threshold(to_logits(scorer(data.tuning.texts)), data.tuning.labels)
        systems.append(lambda texts, scorer=scorer, shift=threshold: to_logits(scorer(texts)) - shift)
    return systems


def measure_auc(language: str, systems: list[Scorer], examples: Examples) -> Iterator[tuple[str, Row]]:
    for source in dict.fromkeys(examples.label_sources):
        rows = examples.select(examples.label_sources == source)
        logits = [system(rows.texts) for system in systems]
        aucs = [f"{compute_auc(rows.labels, values):.3f}" for values in logits]
        f1_scores = [f"{compute_macro_f1(rows.labels, (values >= 0).astype(int)):.3f}" for values in logits]
        yield (
            source,
            [language.title(), f"{len(rows):,} ({rows.labels.sum():,})", *aucs, " / ".join(f1_scores)],
        )


def measure_behavior(language: str, split: str, systems: list[Scorer], examples: Examples) -> Row:
    def format_rates(rates: list[float]) -> str:
        return " / ".join(f"{rate:.0%}" for rate in rates)

    cells = []
    for category in ("mock_praise", "criticism", "praise"):
        texts = examples.select(examples.categories == category).texts
        cells.append(format_rates([np.mean(system(texts) >= 0) for system in systems]))
    native, romanized = read_retyped_comments(language, split)
    agreements = [np.mean((system(native) >= 0) == (system(romanized) >= 0)) for system in systems if native]
    return [language.title(), *cells, format_rates(agreements) or "-"]


def measure_deployment(language: str, examples: Examples) -> Row:
    """Measure the default Detector on real comments, where the language is identified and not given."""
    rows = examples.select(examples.label_sources == LabelSource.MODEL_LABELED)
    auto_auc = compute_auc(rows.labels, np.nan_to_num(Detector.from_pretrained().scores(rows.texts)))
    probabilities = np.nan_to_num(Detector.from_pretrained(language).predict_batch(rows.texts).probabilities)
    bins = (probabilities * CALIBRATION_BINS).astype(int)
    calibration_error = np.abs(np.bincount(bins, probabilities - rows.labels)).sum() / len(rows)
    return [language.title(), f"{auto_auc:.3f}", f"{calibration_error:.3f}"]


def measure_identification(split: str) -> Iterator[Row]:
    detector = Detector.from_pretrained()
    for language in (*LANGUAGES, OTHER_LANGUAGE):
        for corpus in get_corpora(language):
            examples = corpus.load_splits(language, None).get(split)
            if not examples or corpus.name in ("fire2024", "tamil_political"):
                continue
            texts = [
                text for text in examples.texts if not any("\u0900" <= letter <= "\u0dff" for letter in text)
            ]
            if corpus.name == "rated_comments":  # each of these sources also holds English comments
                is_english = language == "english"
                texts = [
                    text
                    for text in texts
                    if (compute_english_fraction(text) > MAX_ENGLISH_FRACTION) == is_english
                ]
            if corpus.name == "written_pairs":
                texts += read_retyped_comments(language, split)[1]
            identified = [name for name in detector.predict_batch(texts).languages if name]
            accuracy = np.mean(np.array(identified) == language)
            yield [language.title(), f"`{corpus.name}`", f"{len(identified):,}", f"{accuracy:.1%}"]


def describe_data(language: str) -> Row:
    counts = [
        " / ".join(f"{len(splits[split]):,}" for split in SPLITS)
        for splits in (
            CORPORA[name].load_splits(language, None) for name in ("rated_comments", "written_pairs")
        )
    ]
    ratings = pq.read_table(RATINGS_DIRECTORY / f"{language}.parquet").drop_null()
    first, second = (apply_threshold(ratings[name].to_numpy() / 9) for name in ("rating", "second_rating"))
    rates = f"{first.mean():.1%}, {second.mean():.1%}"
    return [language.title(), *counts, rates, f"{cohen_kappa_score(first, second):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    split = parser.parse_args().split
    auc_rows: dict[str, list[Row]] = {source: [] for source in SOURCE_NAMES}
    behavior_rows, deployment_rows = [], []
    for language in LANGUAGES:
        systems, examples = build_systems(language), load_general_splits(language)[split]
        for source, row in measure_auc(language, systems, examples):
            auc_rows[source].append([SOURCE_NAMES[LabelSource(source)], *row])
        behavior_rows.append(measure_behavior(language, split, systems, examples))
        deployment_rows.append(measure_deployment(language, examples))

    header = [
        "Test rows",
        "Language",
        "Rows (sarcastic)",
        *(f"{name} AUC" for name in SYSTEM_NAMES),
        "Macro-F1 of the three",
    ]
    model_rows = auc_rows[LabelSource.MODEL_LABELED] + auc_rows[LabelSource.MODEL_WRITTEN]
    people_rows = auc_rows[LabelSource.TAMIL_POLITICAL] + auc_rows[LabelSource.ISARCASMEVAL]
    publish_table("general-model-labels", header, model_rows)
    publish_table("general-people-labels", header, people_rows)
    publish_table(
        "general-headline",
        [*header[:2], *SYSTEM_NAMES],
        [[*row[:2], *row[3:6]] for row in model_rows + people_rows],
    )
    behavior_header = [
        "Language",
        "Mock praise flagged",
        "Plain criticism flagged",
        "Sincere praise flagged",
        "Same label in both scripts",
    ]
    publish_table("general-behavior", behavior_header, behavior_rows)
    publish_table(
        "general-deployment", ["Language", "AUC with `auto`", "Expected calibration error"], deployment_rows
    )
    publish_table(
        "language-identification", ["Language", "Corpus", "Rows", "Correct"], measure_identification(split)
    )
    data_header = [
        "Language",
        "Model-labelled",
        "Model-written",
        "Test rows rated sarcastic, by pass",
        "Kappa",
    ]
    publish_table("general-data", data_header, map(describe_data, LANGUAGES))
    sizes = [
        [f"`{name}`", f"{sum(path.stat().st_size for path in (BUNDLED / name).glob('*.*')) / 1e6:.1f}"]
        for name in BUNDLED_MODELS
    ]
    publish_table("model-sizes", ["Model", "MB"], sizes)


if __name__ == "__main__":
    main()
