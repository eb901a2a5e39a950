"""Fits the language identifier on romanised comments. Native scripts need no model."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.inference.batching import TextFeatures
from dravidian_sarcasm.inference.language_identifier import (
    FEATURE_COUNT,
    LanguageIdentifier,
    compute_ngram_rows,
    compute_ngram_scales,
    compute_word_rows,
)
from dravidian_sarcasm.inference.scripts import LATIN_SCRIPT, find_word_scripts
from dravidian_sarcasm.training.english_words import compute_english_fraction
from dravidian_sarcasm.training.script_variants import ScriptConverter, has_native_script
from dravidian_sarcasm.training.sparse import build_count_matrix
from dravidian_sarcasm.training.words import split_corpus
from dravidian_sarcasm_data.languages import OTHER_LANGUAGE

MAX_ENGLISH_FRACTION = 0.75  # above this, a comment in another language's corpus may be plain English
FRAGMENT_WORDS = (2, 6)
REGULARIZATION = 3.0
CLEANING_ITERATIONS, MAX_ITERATIONS = 12, 80
MIN_LABEL_PROBABILITY = 0.05
OTHER_MARGIN = 1.5  # in logits. A short comment that could be in a supported language is then scored


def _prepare_texts(language: str, texts: Sequence[str], generator: Random) -> list[str]:
    """Romanize the comments, and add a fragment of each, because short comments are the hardest."""
    if has_native_script(language):
        texts = list(map(ScriptConverter(language, [], seed=0).romanize_text, texts))
    fragments = []
    for words in map(str.split, texts):
        length = generator.randint(*FRAGMENT_WORDS)
        if len(words) > length:
            start = generator.randint(0, len(words) - length)
            fragments.append(" ".join(words[start : start + length]))
    return [*texts, *fragments]


def _build_feature_matrices(texts: Sequence[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return [comment, word] and [word, feature]. Their product would be ten times as large as both."""
    words = split_corpus(texts)
    features = TextFeatures(*words, CURRENT_EXTRACTOR.hash_ngrams(words.code_points))
    word_count = len(words.hashes)
    ngrams = build_count_matrix(compute_ngram_rows(features), FEATURE_COUNT)
    whole_words = sparse.csr_array(
        (np.ones(word_count, np.float32), (np.arange(word_count), compute_word_rows(features))), ngrams.shape
    )
    word_features = ngrams * compute_ngram_scales(features)[:, None] + whole_words
    is_latin = find_word_scripts(features) == LATIN_SCRIPT
    return build_count_matrix(words.comments, word_count), (word_features * is_latin[:, None]).tocsr()


def fit_language_identifier(texts_by_language: Mapping[str, Sequence[str]]) -> LanguageIdentifier:
    """Fit a class-balanced multinomial logistic regression. The languages include `english` and `other`."""
    generator, classes = Random(0), list(texts_by_language)
    prepared = [_prepare_texts(language, texts, generator) for language, texts in texts_by_language.items()]
    texts = [text for language_texts in prepared for text in language_texts]
    labels = np.repeat(np.arange(len(classes)), list(map(len, prepared)))
    english, other = classes.index("english"), classes.index(OTHER_LANGUAGE)
    is_english = np.array([compute_english_fraction(text) > MAX_ENGLISH_FRACTION for text in texts])
    row_weights = len(labels) / len(classes) / np.bincount(labels)[labels]
    row_weights[(labels == other) & is_english] = 0
    # An English comment in a Dravidian corpus still tells those languages apart, by the names in it.
    offsets = np.zeros((len(texts), len(classes)), np.float32)
    offsets[is_english & (labels != english), english] = -1e4
    counts, word_features = _build_feature_matrices(texts)
    # Scaling a row keeps its argmax, and stops long comments from dominating the loss.
    counts = (counts * counts.sum(1).clip(min=1)[:, None] ** -0.5).tocsr()
    # Scaling each feature by its frequency preconditions the solver.
    scales = ((counts.sum(0) @ word_features + 10) ** -0.25)[:, None]
    one_hot = np.eye(len(classes), dtype=np.float32)[labels]

    def compute_log_probabilities(weights: np.ndarray) -> np.ndarray:
        return log_softmax(counts @ (word_features @ weights) + offsets, axis=1)

    def compute_loss(solution: np.ndarray) -> tuple[float, np.ndarray]:
        weights = to_weights(solution)
        log_probabilities = compute_log_probabilities(weights)
        loss = -row_weights @ (log_probabilities * one_hot).sum(1)
        errors = ((np.exp(log_probabilities) - one_hot) * row_weights[:, None]).astype(np.float32)
        gradient = word_features.T @ (counts.T @ errors) + REGULARIZATION * weights
        return loss + REGULARIZATION * np.square(weights, dtype=float).sum() / 2, (gradient * scales).ravel()

    def to_weights(solution: np.ndarray) -> np.ndarray:
        return (solution.reshape(FEATURE_COUNT, -1) * scales).astype(np.float32)

    def solve_weights(iteration_count: int) -> np.ndarray:
        start, options = np.zeros(FEATURE_COUNT * len(classes)), {"maxiter": iteration_count, "maxcor": 5}
        return to_weights(minimize(compute_loss, start, method="L-BFGS-B", jac=True, options=options).x)

    # Each corpus holds some comments in the other languages. An underfitted model has not memorized them.
    probabilities = np.exp(compute_log_probabilities(solve_weights(CLEANING_ITERATIONS)))
    row_weights[probabilities[np.arange(len(labels)), labels] < MIN_LABEL_PROBABILITY] = 0
    bias = -OTHER_MARGIN * (np.arange(len(classes)) == other)
    return LanguageIdentifier(classes, solve_weights(MAX_ITERATIONS), bias, CURRENT_EXTRACTOR)
