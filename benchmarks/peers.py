"""The baselines. Each trainer returns a function from comments to scores."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import fasttext
import numpy as np
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

type Scorer = Callable[[Sequence[str]], np.ndarray]

FASTTEXT_SETTINGS = {"minn": 2, "maxn": 5, "wordNgrams": 2, "dim": 32, "epoch": 8, "lr": 0.3}
FASTTEXT_THREADS = 12  # with fewer, fastText 0.9.3 leaves part of its matrix uninitialized


def to_logits(scores: np.ndarray) -> np.ndarray:
    return logit(np.nan_to_num(scores.astype(float)).clip(1e-6, 1 - 1e-6))


def train_tfidf(texts: Sequence[str], labels: np.ndarray, seed: int = 0) -> Scorer:
    features = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True),
        # The default pattern would split Tamil and Malayalam words at each vowel sign.
        TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
    )
    model = make_pipeline(features, LogisticRegression(alpha=0.5, max_iter=500)).fit(texts, labels)
    return lambda comments: model.predict_proba(comments)[:, 1]


def format_fasttext_lines(texts: Sequence[str]) -> list[str]:
    return [text.lower().replace("\n", " ") for text in texts]


def train_fasttext_model(
    texts: Sequence[str], labels: np.ndarray, seed: int = 0
) -> fasttext.FastText._FastText:
    lines = [
        f"__label__{label} {line}\n" for label, line in zip(labels, format_fasttext_lines(texts), strict=True)
    ]
    np.random.default_rng(seed).shuffle(lines)  # fastText reads its file in order
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "train.txt")
        path.write_text("".join(lines), "utf-8")
        return fasttext.train_supervised(
            str(path), **FASTTEXT_SETTINGS, seed=seed, thread=FASTTEXT_THREADS, verbose=0
        )


def train_fasttext(texts: Sequence[str], labels: np.ndarray, seed: int = 0) -> Scorer:
    model = train_fasttext_model(texts, labels, seed)

    def compute_scores(comments: Sequence[str]) -> np.ndarray:
        names, probabilities = (
            np.array(values)[:, 0] for values in model.predict(format_fasttext_lines(comments))
        )
        return np.where(names == "__label__1", probabilities, 1 - probabilities)

    return compute_scores
