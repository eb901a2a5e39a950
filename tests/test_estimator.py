import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_checks
from tests.training.helpers import create_random_words

from dravidian_sarcasm.estimator import SarcasmClassifier

PROBES = ["padam abbabba", "padam chennagide"]
# The other checks call fit with a numeric matrix.
TEXT_CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_get_params_invariance",
    "check_set_params",
    "check_mixin_order",
    "check_estimators_unfitted",
    "check_requires_y_none",
]


def create_rows(count, seed, noise=0.0):
    """One word determines the label, except in a `noise` fraction of the rows."""
    generator = np.random.default_rng(seed)
    is_marked = np.arange(count) % 3 == 0
    words = create_random_words(generator, count, length=3)
    texts = [f"{word} {PROBES[int(not marked)]}" for word, marked in zip(words, is_marked, strict=True)]
    return texts, is_marked ^ (generator.random(count) < noise)


@pytest.fixture(scope="module")
def fitted():
    texts, labels = create_rows(900, 0, noise=0.15)
    # The sarcastic class sorts first.
    return SarcasmClassifier(epochs=1).fit(pd.Series(texts), np.where(labels, "sarcastic", "sincere"))


@pytest.mark.parametrize("name", TEXT_CHECKS)
def test_estimator_check(name):
    getattr(estimator_checks, name)("SarcasmClassifier", SarcasmClassifier())


@pytest.mark.parametrize(
    ("parameters", "texts", "labels", "message"),
    [
        ({}, list("abcdef"), [0, 1, 2] * 2, "Only binary"),
        ({}, list("abcdef"), [1] * 6, "1 class"),
        ({}, list("abcdef"), np.linspace(0, 1, 6), "continuous"),
        ({}, list("abcdef"), [0, 1], "inconsistent"),
        ({}, list("abcd"), [0, 1] * 2, "at least 3"),
        ({}, "abcdef", [0, 1] * 3, "one string"),
        ({}, np.full((6, 2), "a"), [0, 1] * 3, "one column"),
        ({"pos_label": 2}, list("abcdef"), [0, 1] * 3, "pos_label must be"),
        ({"epochs": 0}, list("abcdef"), [0, 1] * 3, "epochs must be"),
        ({"balance": "smote"}, list("abcdef"), [0, 1] * 3, "balance must be"),
        ({"recipe": "lstm"}, list("abcdef"), [0, 1] * 3, "recipe must be"),
        ({"recipe": "paper", "init_from": "tamil"}, list("abcdef"), [0, 1] * 3, "omit recipe"),
    ],
)
def test_fit_refuses_invalid_input(parameters, texts, labels, message):
    with pytest.raises(ValueError, match=message):
        SarcasmClassifier(**parameters).fit(texts, labels)


@pytest.mark.slow
def test_predictions_follow_class_order(fitted):
    assert (fitted.classes_.tolist(), fitted.pos_label_) == (["sarcastic", "sincere"], "sarcastic")
    assert fitted.predict([*PROBES, None]).tolist() == ["sarcastic", "sincere", "sincere"]
    assert np.sign(fitted.decision_function(pd.DataFrame({"text": PROBES}))).tolist() == [-1, 1]
    assert fitted.detector_.predict(PROBES[0]).label == "Sarcastic"


@pytest.mark.slow
def test_predict_proba_is_calibrated(fitted):
    texts, is_marked = create_rows(300, 1)
    probabilities = fitted.predict_proba(texts)
    assert probabilities.sum(1) == pytest.approx(1)
    assert probabilities[is_marked, 0].mean() == pytest.approx(0.85, abs=0.1)
    assert probabilities[~is_marked, 0].mean() == pytest.approx(0.15, abs=0.1)
    assert fitted.predict_proba([""])[0, 0] == pytest.approx(0.85 / 3 + 0.15 * 2 / 3, abs=0.04)


@pytest.mark.slow
def test_pickle_keeps_model_and_clone_drops_it(fitted):
    restored = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(restored.predict_proba(PROBES), fitted.predict_proba(PROBES))
    with pytest.raises(NotFittedError):
        clone(fitted).predict(PROBES)


@pytest.mark.slow
def test_fit_is_reproducible_and_keeps_global_random_state():
    texts, labels = create_rows(24, 0)
    classifier, expected_state = SarcasmClassifier(epochs=1), np.random.get_state()[1].copy()
    first, second = (classifier.fit(texts, labels).decision_function(PROBES) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(np.random.get_state()[1], expected_state)
    assert classifier.get_params() == SarcasmClassifier(epochs=1).get_params()
    with pytest.warns(UserWarning, match="too few rows"):
        classifier.predict_proba(PROBES)


@pytest.mark.slow
def test_model_selection_tools_accept_classifier():
    texts, labels = create_rows(90, 0)
    assert cross_val_score(SarcasmClassifier(epochs=2), texts, labels, cv=2, scoring="roc_auc").min() > 0.9
    grid = [{"init_from": [None, "fire2024-tamil"]}]
    split = [(np.arange(60), np.arange(60, 90))]
    search = GridSearchCV(SarcasmClassifier(epochs=2), grid, cv=split, scoring="roc_auc", error_score="raise")
    assert search.fit(texts, labels).cv_results_["mean_test_score"].min() > 0.9
    assert search.predict(PROBES).tolist() == [True, False]
