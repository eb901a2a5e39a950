"""A linear model on TF-IDF n-grams. Its errors differ from a BiLSTM's, so the two blend well."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.bilstm.ngrams import PHONETIC_BITS, PHONETIC_ORDERS, hash_ngrams
from dravidian_sarcasm.training.soft_labels import fit_soft_logistic
from dravidian_sarcasm.training.sparse import build_count_matrix
from dravidian_sarcasm.training.words import CHUNK_SIZE, split_corpus

VIEW_WEIGHTS = (1, 1, 0.6)  # phonetic n-grams, spelling n-grams and whole words


def compute_linear_logits(
    texts: Sequence[str], targets: np.ndarray, folds: np.ndarray, is_used: np.ndarray
) -> np.ndarray:
    """Return [fold, text]: log-odds from a model fitted without that fold. The labelled texts come first."""
    words = split_corpus(texts)
    word_counts = build_count_matrix(words.comments, len(words.hashes))
    forms = CURRENT_EXTRACTOR.to_phonetic_form(words.code_points), words.code_points
    ngrams = (hash_ngrams(form, PHONETIC_ORDERS, PHONETIC_BITS) for form in forms)
    views = [build_count_matrix(slots, 1 << PHONETIC_BITS)[:, 1:] for slots in ngrams]  # slot 0 is no n-gram
    views.append(sparse.eye_array(len(words.hashes), dtype=np.float32, format="csr"))
    labeled_counts = word_counts[: len(targets)]
    frequencies = [labeled_counts.sum(0) @ view for view in views]
    # Keep the features that occur at least twice, unless none does.
    views = [
        view[:, np.flatnonzero(counts >= min(2, counts.max()))]
        for view, counts in zip(views, frequencies, strict=True)
    ]
    transformers = [TfidfTransformer(sublinear_tf=True).fit(labeled_counts @ view) for view in views]

    def build_features(rows: slice) -> sparse.csr_array:
        parts = zip(transformers, views, VIEW_WEIGHTS, strict=True)
        return sparse.hstack(
            [tfidf.transform(word_counts[rows] @ view) * weight for tfidf, view, weight in parts], "csr"
        )

    features = build_features(slice(len(targets)))
    models = [
        fit_soft_logistic(features[(folds != fold) & is_used], targets[(folds != fold) & is_used])
        for fold in range(folds.max() + 1)
    ]
    chunks = (build_features(slice(start, start + CHUNK_SIZE)) for start in range(0, len(texts), CHUNK_SIZE))
    return np.hstack([[model.decision_function(chunk) for model in models] for chunk in chunks])
