"""The metrics, checked against scikit-learn or SciPy."""

import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from dravidian_sarcasm.evaluation import compare, evaluate_labels
from dravidian_sarcasm.evaluation.resampling import apply_holm_correction
from dravidian_sarcasm.evaluation.scores import compute_macro_f1, compute_macro_f1_from_counts
from dravidian_sarcasm.evaluation.slices import slice_by_script
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.languages import LANGUAGES

ROWS = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), st.integers(0, 8)), min_size=1, max_size=40)


def create_noisy_systems(size, *error_rates):
    generator = np.random.default_rng(1)
    gold = (generator.random(size) < 0.25).astype(int)
    return gold, *(gold ^ (generator.random(size) < rate) for rate in error_rates)


def compute_f1_from_rows(gold, predicted, axis=-1):
    errors = (gold != predicted).sum(axis)
    hits = [2 * ((gold == label) & (predicted == label)).sum(axis) for label in (0, 1)]
    return sum(hit / (hit + errors) for hit in hits) / 2


@given(ROWS)
@pytest.mark.filterwarnings("ignore:A single label")
def test_classification_report_matches_scikit_learn(rows):
    gold, predicted, scores = np.transpose(rows)
    actual = evaluate_labels(gold, predicted, scores=scores / 8, resamples=100)
    expected = metrics.classification_report(gold, predicted, output_dict=True, zero_division=0)
    assert actual.accuracy == pytest.approx(expected.pop("accuracy"))
    assert (
        actual.macro_f1
        == compute_macro_f1(gold, predicted)
        == pytest.approx(expected["macro avg"]["f1-score"])
    )
    for name, row in expected.items():
        name = {"0": "Non-sarcastic", "1": "Sarcastic"}.get(name, name)
        assert list(actual.report[name].values()) == pytest.approx(list(row.values()))
    assert actual.confusion == metrics.confusion_matrix(gold, predicted, labels=[0, 1]).tolist()
    if len(set(gold)) == 2:
        assert actual.auc == pytest.approx(metrics.roc_auc_score(gold, scores))
        assert actual.average_precision == pytest.approx(metrics.average_precision_score(gold, scores))
    else:
        assert actual.auc is actual.average_precision is None
    json.dumps(actual.to_dict(), allow_nan=False)


def test_macro_f1_from_counts_broadcasts():
    assert compute_macro_f1_from_counts([5, 5], [0, 5], 0, [[5], [0]]).tolist() == [[1, 2 / 3], [1, 1 / 3]]


def test_majority_baseline_matches_the_papers_malayalam_scores():
    gold = np.arange(2826) < 512
    majority = evaluate_labels(gold, gold).majority
    assert majority["label"] == "Non-sarcastic"
    assert (round(majority["macro_f1"], 2), round(majority["accuracy"], 2)) == (0.45, 0.82)


def test_intervals_match_scipy_bootstrap():
    gold, first, second = create_noisy_systems(600, 0.25, 0.2)
    actual = compare([evaluate_labels(gold, first), evaluate_labels(gold, second)])
    options = {"paired": True, "method": "percentile", "rng": 0}
    single = stats.bootstrap((gold, first), compute_f1_from_rows, **options)
    difference = stats.bootstrap(
        (gold, first, second),
        lambda g, a, b, axis: compute_f1_from_rows(g, b, axis) - compute_f1_from_rows(g, a, axis),
        **options,
    )
    assert actual[0].macro_f1_ci == pytest.approx(list(single.confidence_interval), abs=0.003)
    assert actual[1].comparison["difference_ci"] == pytest.approx(
        list(difference.confidence_interval), abs=0.003
    )


@pytest.mark.parametrize("error_rate", [0.1, 0.2, 0.24, 0.3])
def test_compare_matches_scipy_permutation_test(error_rate):
    gold, first, second = create_noisy_systems(400, 0.25, error_rate)
    expected = stats.permutation_test(
        (first, second),
        lambda a, b, axis: abs(compute_f1_from_rows(gold, b, axis) - compute_f1_from_rows(gold, a, axis)),
        permutation_type="samples",
        alternative="greater",
        rng=0,
    )
    actual = compare([evaluate_labels(gold, first), evaluate_labels(gold, second)])[1].comparison
    assert actual["p_value"] == pytest.approx(expected.pvalue, abs=0.02)


def test_compare_finds_no_difference_between_equal_systems():
    evaluation = evaluate_labels(*create_noisy_systems(200, 0.2))
    comparison = compare([evaluation, evaluation])[1].comparison
    assert (comparison["p_value"], comparison["difference_ci"]) == (1, [0, 0])


def test_compare_rejects_different_gold_labels():
    with pytest.raises(InputError, match="same rows"):
        compare([evaluate_labels([0, 1], [0, 1]), evaluate_labels([1, 0], [0, 1])])


def test_holm_correction_adjusts_in_ascending_order():
    assert apply_holm_correction([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_seed_determines_the_interval_and_is_in_the_signature():
    gold, predicted = create_noisy_systems(300, 0.2)
    first, again, other = (evaluate_labels(gold, predicted, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.macro_f1_ci != other.macro_f1_ci
    assert "|bs:10000|seed:2|" in other.signature


def test_evaluate_labels_excludes_unlabeled_rows():
    evaluation = evaluate_labels([1, -1, 0], [1, 1, 0], scores=[0.9, 1, np.nan], texts=["a", "b", None])
    assert (evaluation.count, evaluation.unlabelled, evaluation.macro_f1, evaluation.auc) == (2, 1, 1, 1)


def test_slices_follow_script_and_length_and_quote_nothing():
    texts = ["படம் சூப்பர்", "കുട്ടി", "𝐦𝐚𝐬𝐬", "semma " * 6, "படம் semma", "🔥 " * 21]
    record = evaluate_labels([0, 1, 0, 1, 1, 0], [0, 1, 1, 0, 1, 0], texts=texts).to_dict()
    assert [(part["name"], part["count"], part["macro_f1"]) for part in record["slices"]["script"]] == [
        ("native script", 2, 1),
        ("romanised", 2, 0),
        ("mixed", 1, None),
        ("other", 1, None),
    ]
    lengths = {part["name"]: part["count"] for part in record["slices"]["length"]}
    assert lengths == {"up to 5 words": 4, "6-10 words": 1, "over 20 words": 1}
    assert "semma" not in json.dumps(record)


@pytest.mark.parametrize("language", [language for language in LANGUAGES.values() if language.script_range])
def test_script_slices_follow_the_language_registry(language):
    letter = unicodedata.lookup(f"{language.script} LETTER KA")
    masks = slice_by_script([letter, f"{letter} mass", "great movie", "क"])
    assert {name: mask.nonzero()[0].tolist() for name, mask in masks.items()} == {
        "native script": [0],
        "mixed": [1],
        "romanised": [2],
        "other": [3],
    }


@given(ROWS, st.sampled_from([0.1, 3]))
def test_threshold_metrics_match_scikit_learn(rows, scale):
    gold, predicted, scores = np.transpose([(0, 0, 2), (1, 1, 4), *rows])
    thresholds = evaluate_labels(gold, predicted, scores=scores * scale, resamples=100).thresholds
    assert (
        len(thresholds) == 9 if scale < 1 else {row["threshold"] for row in thresholds} <= set(scores * scale)
    )
    for row in thresholds[::4]:
        labels = scores * scale >= row["threshold"]
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            gold, labels, average=None, zero_division=0
        )
        actual = row["precision"] or 0, row["recall"], row["f1"], row["macro_f1"], row["count"]
        assert actual == pytest.approx((precision[1], recall[1], f1[1], f1.mean(), labels.sum()))


def test_score_bands_include_their_lower_edge_and_need_the_unit_interval():
    bands = evaluate_labels([0, 1, 0, 1], [0, 1, 1, 1], scores=[0.3, 0.5, 0.59, 1]).score_bands
    filled = {band["low"]: band["sarcastic_share"] for band in bands if band["count"]}
    assert filled == {0.3: 0, 0.5: 0.5, 0.9: 1}
    logits = evaluate_labels([0, 1], [0, 1], scores=[-2, 3])
    assert (logits.auc, logits.score_bands) == (1, [])


@pytest.mark.parametrize(
    ("gold", "predicted", "options", "message"),
    [
        ([0, 1], [0], {}, "2 gold labels but 1 predictions"),
        ([0, 1], [0, 0.7], {}, "unknown predicted label 0.7"),
        (["Sarcastic"], [0], {}, "unknown gold label 'Sarcastic'"),
        ([-1], [0], {}, "nothing to score"),
        ([0, 1], [0, 1], {"texts": ["a"]}, "but 1 texts"),
        ([0, 1], [0, 1], {"scores": [[1, 0], [0, 1]]}, "several scores"),
        ([0, 1], [0, 1], {"resamples": 10**9}, "100 to 1,000,000"),
        ([0, 1], [0, 1], {"seed": -1}, "0 or more"),
    ],
)
def test_evaluate_labels_names_an_invalid_argument(gold, predicted, options, message):
    with pytest.raises(InputError, match=message):
        evaluate_labels(gold, predicted, **options)


@pytest.mark.slow
def test_macro_f1_metric_supports_concurrent_runs_in_one_cache(tmp_path):
    from dravidian_sarcasm.evaluation.metric import MacroF1

    gold, *systems = create_noisy_systems(200, 0.1, 0.2, 0.3, 0.4)

    def compute(predicted):
        return MacroF1(cache_dir=str(tmp_path)).compute(predictions=[*predicted, 1], references=[*gold, -1])

    with ThreadPoolExecutor(4) as pool:
        for predicted, result in zip(systems, pool.map(compute, systems), strict=True):
            expected = (
                metrics.f1_score(gold, predicted, average="macro"),
                metrics.accuracy_score(gold, predicted),
            )
            assert (result["macro_f1"], result["accuracy"]) == pytest.approx(expected)
