import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from tests.training.helpers import create_random_words

from dravidian_sarcasm.evaluation.ranking import compute_auc
from dravidian_sarcasm.evaluation.scores import compute_macro_f1
from dravidian_sarcasm.training.adaptation_report import (
    build_adaptation_report,
    compute_tfidf_scores,
    describe_outcome,
)
from dravidian_sarcasm_data.corpora.types import Examples

LABELS = (np.arange(200) % 4 == 0).astype(int)


def create_scores(signal, seed):
    noise = np.random.default_rng(seed).normal(size=len(LABELS))
    return expit(signal * (LABELS - 0.5) + noise).round(2)  # rounded, for ties


def test_auc_intervals_match_bootstrap():
    initial, adapted = create_scores(0.5, 0), create_scores(1, 0)
    report = build_adaptation_report(LABELS, initial, adapted, initial, "rows")
    assert report.adapted.auc.value == pytest.approx(roc_auc_score(LABELS, adapted))
    generator, aucs = np.random.default_rng(0), []
    for _ in range(1000):
        rows = [
            generator.choice(np.flatnonzero(label == LABELS), (label == LABELS).sum()) for label in (0, 1)
        ]
        differences = [scores[rows[1], None] - scores[rows[0]] for scores in (initial, adapted)]
        aucs.append([(np.sign(difference).mean() + 1) / 2 for difference in differences])
    for estimate, values in ((report.adapted.auc, np.array(aucs)[:, 1]), (report.gain.auc, np.diff(aucs))):
        assert estimate[1:] == pytest.approx(np.percentile(values, [2.5, 97.5]), abs=0.012)


def test_chance_intervals_match_permutations():
    scores = create_scores(0, 0)
    chance = build_adaptation_report(LABELS, scores, scores, scores, "rows").chance
    generator = np.random.default_rng(0)
    permutations = [generator.permutation(LABELS) for _ in range(200)]
    aucs = [compute_auc(labels, scores) for labels in permutations]
    macro_f1s = [compute_macro_f1(LABELS, labels) for labels in permutations]
    assert chance.auc[1:] == pytest.approx(np.percentile(aucs, [2.5, 97.5]), abs=0.025)
    assert chance.macro_f1[1:] == pytest.approx(np.percentile(macro_f1s, [2.5, 97.5]), abs=0.025)


@pytest.mark.parametrize(
    ("signals", "row_count", "expected"),
    [
        ((0, 3, 1), 200, ["Adaptation helped"]),
        ((0, 2, 4), 200, ["Adaptation helped", "TF-IDF"]),
        ((3, 0, 0), 200, ["did not help. Keep", "range of chance"]),
        ((2, 2, 0), 200, ["did not help. Keep"]),
        ((2, 2.001, 0), 16, ["not known"]),
    ],
)
def test_outcome_sentences(signals, row_count, expected):
    scores = (create_scores(signal, 1)[:row_count] for signal in signals)
    sentences = describe_outcome(build_adaptation_report(LABELS[:row_count], *scores, "rows"))
    assert len(sentences) == len(expected)
    assert all(phrase in sentence for phrase, sentence in zip(expected, sentences, strict=True))


def test_outcome_does_not_credit_gain_within_noise():
    lower, higher = sorted(
        (create_scores(1.5, seed) for seed in (1, 2)), key=lambda s: roc_auc_score(LABELS, s)
    )
    report = build_adaptation_report(LABELS, lower, higher, lower, "rows")
    assert describe_outcome(report)[0].startswith("Adaptation did not help measurably")


def test_tfidf_baseline_learns_marker_word():
    words = create_random_words(np.random.default_rng(0), len(LABELS))
    texts = [f"{word} {'அப்பப்பா' if label else 'நல்லது'}" for word, label in zip(words, LABELS, strict=True)]
    sarcastic, sincere = compute_tfidf_scores(Examples.create(texts, LABELS), ["அப்பப்பா", "நல்லது"])
    assert sarcastic > 0.5 > sincere
