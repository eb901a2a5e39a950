import pickle

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from tests.bilstm.strategies import comment_lists
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import dravidian_sarcasm.auto  # noqa: F401
from dravidian_sarcasm import Detector, PredictionStatus
from dravidian_sarcasm.bilstm.context import CONTEXT_SEPARATOR, join_context
from dravidian_sarcasm.bilstm.text import normalize_texts
from dravidian_sarcasm.bilstm.vocabulary import MAX_WORDS
from dravidian_sarcasm.persistence.registry import BUNDLED
from dravidian_sarcasm_data.errors import InputError

TEXTS = ["semma padam", "படம் super 🔥", "vera level " * 80]
CONTEXTS = ["mokka trailer da", None, "enna idhu " * 2000]


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    directory = tmp_path_factory.mktemp("context")
    AutoModelForSequenceClassification.from_pretrained(BUNDLED / "tamil").save_pretrained(directory)
    tokenizer = AutoTokenizer.from_pretrained(BUNDLED / "tamil")
    tokenizer.init_kwargs["uses_context"] = True
    tokenizer.save_pretrained(directory)
    return directory


@pytest.fixture(scope="module")
def detector(checkpoint):
    return pickle.loads(pickle.dumps(Detector.from_pretrained(checkpoint, threads=2)))


@pytest.fixture(scope="module")
def plain_detector():
    return Detector.from_pretrained("tamil")


def test_join_context_keeps_comment_start_and_context_end():
    words = [f"a{index}" for index in range(100)]
    expected = [*words[:60], CONTEXT_SEPARATOR, *words[-39:]]
    assert join_context([" ".join(words)], ["b " * 9000 + " ".join(words)])[0].split() == expected


@given(comment_lists)
def test_join_context_separator_is_read_once(texts):
    texts = [*texts, f"a {CONTEXT_SEPARATOR} " + "🔥😂" * 9, "ab" * 9000, "ﷺ" * 9000]
    for joined in normalize_texts(join_context(texts, texts[::-1])):
        assert joined.split()[:MAX_WORDS].count(CONTEXT_SEPARATOR) == 1


def test_detector_scores_joined_texts(detector, plain_detector):
    assert detector.uses_context
    expected = plain_detector.scores(join_context(TEXTS, CONTEXTS))
    scores = detector.scores(TEXTS * 40, contexts=pa.array(CONTEXTS * 40))
    np.testing.assert_allclose(scores, np.tile(expected, 40), atol=1e-5)
    assert detector.predict(TEXTS[0], contexts=CONTEXTS[0]).score == pytest.approx(expected[0], abs=1e-5)
    assert detector.score_batch(TEXTS, contexts=CONTEXTS)[0] == pytest.approx(expected, abs=1e-5)
    assert detector.scores(TEXTS) == pytest.approx(detector.scores(TEXTS, [""] * 3), abs=1e-5)
    assert detector.scores(TEXTS)[0] != expected[0]


def test_detector_status_ignores_context(detector):
    statuses = detector.predict_batch(["", "🔥"], contexts=["semma padam"] * 2).statuses
    assert statuses.tolist() == [PredictionStatus.EMPTY_TEXT, PredictionStatus.NO_WORDS]


def test_explain_keeps_context(detector):
    whole, without_first = detector.scores(["semma padam", "padam"], [CONTEXTS[0]] * 2)
    assert detector.explain(TEXTS, CONTEXTS)[0][0].effect == pytest.approx(whole - without_first, abs=1e-5)
    assert len(TEXTS[2][: detector.count_read_characters(TEXTS[2])].split()) == 60


@pytest.mark.parametrize("contexts", [[], CONTEXTS[:2], [*CONTEXTS, "a"], "one"])
def test_detector_refuses_wrong_context_count(detector, contexts):
    with pytest.raises(InputError, match="one for each"):
        detector.scores(TEXTS, contexts)


def test_model_without_context_refuses_one(plain_detector):
    assert not plain_detector.uses_context
    with pytest.raises(InputError, match="without context"):
        plain_detector.predict(TEXTS, contexts=CONTEXTS)
    with pytest.raises(ValueError, match="without context"):
        AutoTokenizer.from_pretrained(BUNDLED / "tamil")("a", "b")


@pytest.mark.slow
def test_pipeline_pairs_match_detector(checkpoint, detector):
    classify = pipeline("text-classification", str(checkpoint), top_k=None, device="cpu")
    pairs = [{"text": text, "text_pair": context} for text, context in zip(TEXTS, CONTEXTS, strict=True)]
    scores = [
        next(item["score"] for item in result if item["label"] == "Sarcastic")
        for result in classify(pairs, batch_size=2)
    ]
    assert scores == pytest.approx(detector.scores(TEXTS, CONTEXTS), abs=1e-3)
    assert classify.tokenizer(TEXTS, CONTEXTS)["input_ids"][0] == classify.tokenizer(**pairs[0])["input_ids"]
