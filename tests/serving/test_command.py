import http.client
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.cli.serve import TOKEN_VARIABLE
from dravidian_sarcasm_data.comments.reading import read_comments

TOKEN = "s3cret"
HEADERS = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def start_server(*options):
    command = [Path(sys.executable).with_name("dravidian-sarcasm"), "serve", "--port", "0", *options]
    environment = os.environ | {TOKEN_VARIABLE: TOKEN}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("serving on http://127.0.0.1:"), line
            yield process, line.split()[-1]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def url():
    with start_server() as (_, url):
        yield url


def open_connection(url):
    return closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=30))


@pytest.mark.slow
def test_serve_answers_the_hub_inference_client(url):
    client, text = InferenceClient(url, token=TOKEN), "படம் அருமை"
    expected = Detector.from_pretrained().predict(text)
    ranked = client.text_classification(text)
    assert ranked[0].label == expected.label
    assert {item.label: item.score for item in ranked}["Sarcastic"] == pytest.approx(expected.score, abs=1e-3)
    assert client.text_classification(text, top_k=1, function_to_apply="softmax") == ranked[:1]
    assert client.text_classification("😂") == []
    with pytest.raises(HfHubHTTPError, match="at most 20,000 characters"):
        client.text_classification("a" * 20_001)
    with pytest.raises(HfHubHTTPError, match="token is missing or wrong"):
        InferenceClient(url, token="wrong").text_classification(text)


@pytest.mark.slow
def test_serve_gives_64_concurrent_clients_their_own_answers(url, sample_data):
    texts = read_comments(sample_data / "fire2024/tamil_train.csv").texts
    expected_scores = [prediction.score for prediction in Detector.from_pretrained().predict(texts)]
    assert len(set(expected_scores)) > 64

    def send_requests(client_index):
        with open_connection(url) as connection:
            for count in (1, 1, 3, 1, 16):
                rows = slice(client_index, client_index + count)
                connection.request("POST", "/predict", json.dumps({"inputs": texts[rows]}), HEADERS)
                scores = [result["score"] for result in json.load(connection.getresponse())]
                assert scores == pytest.approx(expected_scores[rows], abs=1e-4)

    with ThreadPoolExecutor(64) as pool:
        list(pool.map(send_requests, range(64)))


@pytest.mark.slow
def test_serve_rejects_an_oversized_body_before_receiving_it(url):
    with open_connection(url) as connection:
        connection.request("POST", "/", headers=HEADERS | {"Content-Length": "10000001"})
        assert connection.getresponse().status == 413


@pytest.mark.slow
def test_serve_finishes_an_open_request_on_sigterm_and_logs_no_comment():
    body = json.dumps({"inputs": "private padam"}).encode()
    with start_server("--model", "fire2024-tamil") as (process, url), open_connection(url) as pending:
        pending.request("POST", "/predict", body[:-5], HEADERS | {"Content-Length": str(len(body))})
        with open_connection(url) as abandoned:
            abandoned.request("POST", "/", body, HEADERS | {"Content-Length": "1000"})
        with open_connection(url) as connection:
            connection.request("POST", "/?inputs=private", "private", HEADERS)
            assert connection.getresponse().status == 400
        process.terminate()
        with pytest.raises(ConnectionError):  # the shutdown has begun
            for _ in range(600):
                with open_connection(url) as probe:
                    probe.connect()
                time.sleep(0.05)
        pending.send(body[-5:])
        (result,) = json.load(pending.getresponse())
        expected = Detector.from_pretrained("fire2024-tamil").predict("private padam")
        assert result["score"] == pytest.approx(expected.score, abs=1e-3)
        assert (process.communicate(timeout=30)[0], process.returncode) == ("", 0)


def test_serve_reports_invalid_options_in_one_line(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        used_port = str(listener.getsockname()[1])
        for options, message in [
            (["--port", used_port], "select another host or --port"),
            (["--port", "70000"], "--port must be between"),
            (["--port", "0", "--model", "klingon"], "no model 'klingon'"),
            (["--port", used_port, "--token", ""], "--token must be"),
        ]:
            assert main(["serve", *options]) == 2
            (line,) = capsys.readouterr().err.splitlines()
            assert message in line
        monkeypatch.setenv(TOKEN_VARIABLE, "")
        assert main(["serve", "--port", used_port]) == 2
        assert f"${TOKEN_VARIABLE} must be" in capsys.readouterr().err
