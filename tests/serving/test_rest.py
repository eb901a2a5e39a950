import json

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from dravidian_sarcasm import InputError
from dravidian_sarcasm.serving.rest import create_app
from dravidian_sarcasm.serving.service import PredictionService, ServiceLimits

TEXTS = ["படம் அருமை", "", "😂", "यह फिल्म अच्छी है", None]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def service():
    return PredictionService.from_pretrained(limits=ServiceLimits(max_body_bytes=300_000, max_texts=5))


@pytest.fixture(scope="module")
def client(service):
    with TestClient(create_app(service)) as client:
        yield client


def test_root_gives_both_labels_or_an_empty_list(client, service):
    expected = service.get_detector().predict(TEXTS[0])
    ranked, *unscored = client.post("/", json={"inputs": TEXTS, "options": {"use_cache": False}}).json()
    scores = {item["label"]: item["score"] for item in ranked}
    assert scores == pytest.approx(
        {"Sarcastic": expected.score, "Non-sarcastic": 1 - expected.score}, abs=1e-3
    )
    assert ranked[0]["label"] == expected.label and unscored == [[]] * 4
    assert client.post("/", json={"inputs": TEXTS[0], "parameters": {"top_k": 1}}).json() == [ranked[:1]]
    assert client.post("/", json={"inputs": []}).json() == []


@pytest.mark.parametrize("options", [{}, {"explain": True}, {"language": "english"}])
def test_predict_gives_the_services_results(client, service, options):
    results = client.post("/predict", json={"inputs": TEXTS, **options}).json()
    assert results == service.predict_texts(TEXTS, **options)
    assert ("words" in results[0]) == ("explain" in options)


def test_predict_accepts_a_lone_surrogate(client):
    body = json.dumps({"inputs": "படம் அருமை \ud83d", "explain": True})
    (result,) = client.post("/predict", content=body).json()
    assert result["status"] == "scored" and len(result["words"]) == 3


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/", "private comment", 400, "not valid JSON"),
        ("/", "", 400, "not valid JSON"),
        ("/", b'{"inputs": "private \xff"}', 400, "not valid UTF-8"),
        ("/", '{"inputs": ' + "9" * 5_000 + "}", 400, "too long a number"),
        ("/", "[" * 250_000, 400, "too deep nesting"),
        ("/", '["private"]', 422, "must be a JSON object"),
        ("/", "{}", 422, "inputs: Field required"),
        ("/", '{"private": 1}', 422, "unknown key; its keys are inputs, parameters"),
        ("/", '{"inputs": "a", "parameters": {"private": 1}}', 422, "parameters has an unknown key"),
        ("/", '{"inputs": "a", "parameters": "private"}', 422, "parameters: "),
        ("/", '{"inputs": "a", "parameters": {"top_k": 0}}', 422, "parameters.top_k: "),
        ("/", '{"inputs": "a", "parameters": {"function_to_apply": "private"}}', 422, "'softmax'"),
        ("/", '{"inputs": {"text": "private"}}', 422, "must be a string, got dict"),
        ("/", json.dumps({"inputs": ["private"] * 6}), 422, "at most 5 comments"),
        ("/", json.dumps({"inputs": "private " * 3_000}), 422, "at most 20,000 characters"),
        ("/", json.dumps({"inputs": "private " * 40_000}), 413, "at most 300,000 bytes"),
        ("/", [b"private " * 20_000] * 2, 413, "at most 300,000 bytes"),
        ("/predict", '{"inputs": "a", "language": "private"}', 422, "language must be one of auto, tamil"),
        ("/predict", '{"inputs": "a", "explain": "private"}', 422, "explain: "),
        ("/private", "{}", 404, "use POST /"),
        ("/health", "{}", 405, "GET /health"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_request_gets_its_cause_and_is_not_quoted(client, caplog, path, body, status, message):
    response = client.post(path, content=iter(body) if isinstance(body, list) else body)
    assert (response.status_code, message in response.json()["error"]) == (status, True), response.text
    assert "private" not in response.text + caplog.text


@given(st.fixed_dictionaries({"inputs": JSON_VALUES}, optional={"language": JSON_VALUES}))
def test_predict_answers_any_json_without_a_server_error(client, body):
    assert client.post("/predict", content=json.dumps(body)).status_code in (200, 422)


def test_unexpected_exception_is_logged_without_the_comment(client, service, caplog, monkeypatch):
    def raise_error(texts):
        raise KeyError(texts[0])

    monkeypatch.setattr(service.get_detector(), "predict_batch", raise_error)
    response = client.post("/", json={"inputs": TEXTS[0]})
    assert response.status_code == 500 and "KeyError" in caplog.text and "raise_error" in caplog.text
    assert TEXTS[0] not in response.json()["error"] + caplog.text


def test_token_is_required_except_for_health(service):
    with TestClient(create_app(service, "s3cret")) as client:
        for path in ("/", "/predict"):
            statuses = [
                client.post(path, json={"inputs": "a"}, headers={"Authorization": header}).status_code
                for header in ("", "Bearer s3cre", "Basic s3cret", "Bearer é".encode(), "bearer s3cret")
            ]
            assert statuses == [401, 401, 401, 401, 200]
        assert client.get("/health").json()["languages"] == service.get_languages()
    with pytest.raises(InputError, match="token must be"):
        create_app(service, "")


def test_openapi_schema_describes_every_body(client):
    document = client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    assert set(document["paths"]) == {"/", "/predict", "/health"}
    references = {part.partition('"')[0] for part in json.dumps(document).split("#/components/schemas/")[1:]}
    assert {"ClassificationRequest", "PredictionRequest", "CommentResult"} <= references <= set(schemas)
    (result,) = client.post("/predict", json={"inputs": TEXTS[0], "explain": True}).json()
    assert set(schemas["CommentResult"]["properties"]) == set(result)
    assert {"type": "string"} in schemas["PredictionRequest"]["properties"]["inputs"]["anyOf"]
