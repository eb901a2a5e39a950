import asyncio
import subprocess
import sys

import onnxruntime
import pytest

from dravidian_sarcasm import Detector, InputError
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS
from dravidian_sarcasm.serving.results import describe_missing_label, describe_truncation
from dravidian_sarcasm.serving.service import AsyncPredictionService, PredictionService, ServiceLimits

TEXTS = ["படம் அருமை", "ട്രെയിലർ അടിപൊളി", "ಸಿನಿಮಾ ಚೆನ್ನಾಗಿದೆ", "", "😂😂 123", "यह फिल्म अच्छी है"]


@pytest.fixture(scope="module")
def service():
    limits = ServiceLimits(max_text_characters=2_000, max_texts=8, max_explained_texts=6)
    return PredictionService.from_pretrained("auto", "fire2024", limits=limits)


def test_predict_texts_matches_the_detector(service):
    results, batch = service.predict_texts(TEXTS), Detector.from_pretrained().predict_batch(TEXTS)
    assert [result["status"] for result in results] == [
        *["scored"] * 3,
        *["empty_text", "no_words", "unsupported_language"],
    ]
    assert [result["label"] for result in results] == batch.labels.tolist()
    assert [result["language"] for result in results] == batch.languages.tolist()
    for key, expected in {"score": batch.scores, "probability": batch.probabilities}.items():
        assert [result[key] for result in results[:3]] == pytest.approx(expected[:3], abs=1e-3)
        assert [result[key] for result in results[3:]] == [None] * 3


@pytest.mark.parametrize(("model", "name"), [("auto", "malayalam"), ("fire2024", "fire2024-malayalam")])
def test_predict_texts_uses_the_selected_model_and_language(service, model, name):
    (result,) = service.predict_texts(["semma padam"], model=model, language="malayalam")
    expected_score = Detector.from_pretrained(name).predict("semma padam").score
    assert (result["language"], result["score"]) == ("malayalam", pytest.approx(expected_score, abs=1e-3))


def test_from_pretrained_loads_each_model_once(monkeypatch):
    sessions, create_session = [], onnxruntime.InferenceSession.__init__

    def record_session(session, *arguments, **options):
        sessions.append(session)
        create_session(session, *arguments, **options)

    monkeypatch.setattr(onnxruntime.InferenceSession, "__init__", record_session)
    service = PredictionService.from_pretrained("auto", "fire2024")
    for model in service.model_names:
        for language in service.get_languages(model):
            service.predict_texts(TEXTS, model=model, language=language)
    assert len(sessions) == len(BUNDLED_MODELS)


def test_from_pretrained_hides_a_directorys_parents(repo):
    service = PredictionService.from_pretrained(str(repo / "tests/fixtures/format-2/kannada"))
    assert (service.model_names, service.get_languages()) == (["./kannada"], ["auto", "kannada"])


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["private " * 251], {}, "a comment must have at most 2,000 characters, got 2,008"),
        (["a", ["private"]], {}, "the comment at index 1 must be a string, got list"),
        (["private"] * 9, {}, "at most 8 comments can be scored at a time, got 9"),
        (["private"] * 7, {"explain": True}, "at most 6 comments can be explained"),
        (["a"], {"language": "private"}, "language must be one of auto, tamil, malayalam, kannada, english"),
        (["a"], {"model": "fire2024", "language": "kannada"}, "one of auto, tamil, malayalam$"),
        (["a"], {"model": ["private"]}, "model must be one of auto, fire2024"),
    ],
)
def test_predict_texts_rejects_invalid_input_without_quoting_it(service, texts, options, message):
    with pytest.raises(InputError, match=message) as error:
        service.predict_texts(texts, **options)
    assert "private" not in str(error.value)


def test_describe_missing_label_names_each_cause(service):
    sentences = [describe_missing_label(result) for result in service.predict_texts(TEXTS)]
    assert sentences[:3] == [None] * 3
    for sentence, expected in zip(sentences[3:], ["is empty", "no words", "a language that"], strict=True):
        assert expected in sentence
    assert "in Kannada" in describe_missing_label(service.predict_texts([TEXTS[2]], model="fire2024")[0])


def test_describe_truncation_gives_the_length_that_was_read(service):
    texts = ["படம் " * 100, "படம் " * 150]
    whole, truncated = map(
        describe_truncation, texts, service.predict_texts(texts, explain=True), strict=True
    )
    assert whole is None
    assert "the first 499 of this comment's 750 characters" in truncated


def test_async_service_matches_the_synchronous_one(service):
    async def fetch_file(path):
        return (BUNDLED / path).read_bytes()

    async def create_session(graph):
        session = onnxruntime.InferenceSession(graph)

        async def run_graph(inputs):
            return session.run(["scores"], inputs)[0]

        return run_graph

    async_service = AsyncPredictionService(fetch_file=fetch_file, create_session=create_session)
    results = asyncio.run(async_service.predict_texts(TEXTS, explain=True))
    for result, expected in zip(results, service.predict_texts(TEXTS, explain=True), strict=True):
        assert result.pop("words") == [pytest.approx(word, abs=1e-3) for word in expected.pop("words")]
        assert result == pytest.approx(expected, abs=1e-3)


def test_service_module_imports_no_native_runtime_or_web_framework():
    code = "import sys, dravidian_sarcasm.serving.service; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in modules
    assert not modules & {"onnxruntime", "pyarrow", "fastapi", "pydantic", "gradio", "tokenizers"}
