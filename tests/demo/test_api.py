import csv
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from dravidian_sarcasm import Detector
from dravidian_sarcasm.serving.service import ServiceLimits
from dravidian_sarcasm_demo import interface
from dravidian_sarcasm_demo.examples import EXAMPLES

pytestmark = pytest.mark.slow


def call_over_http(url, endpoint, data):
    """Return the last event's name and data, as in the curl example of Gradio's API page."""
    event_id = httpx.post(f"{url}gradio_api/call/{endpoint}", json={"data": data}).json()["event_id"]
    event, content = httpx.get(f"{url}gradio_api/call/{endpoint}/{event_id}", timeout=30).text.split("\n")[
        -4:-2
    ]
    return event.removeprefix("event: "), json.loads(content.removeprefix("data: "))


def test_launch_listens_on_loopback_with_the_released_endpoints(url, client):
    assert urlsplit(url).hostname == "127.0.0.1"
    endpoints = client.view_api(return_format="dict")["named_endpoints"]
    parameters = {
        name: [parameter["parameter_name"] for parameter in endpoint["parameters"]]
        for name, endpoint in endpoints.items()
    }
    assert set(parameters) == {"/predict", "/explain", "/label_file"}
    assert parameters["/predict"][:2] == parameters["/explain"][:2] == ["text", "language"]
    released_parameters = ["file", "language", "text_column", "output_format", "encoding", "sheet"]
    assert parameters["/label_file"][:6] == released_parameters
    assert httpx.get(f"{url}config").json()["analytics_enabled"] is False


def test_predict_gives_concurrent_callers_the_detectors_answers(client, detector):
    with ThreadPoolExecutor(len(EXAMPLES)) as pool:
        answers = pool.map(lambda text: client.predict(text, api_name="/predict"), EXAMPLES)
    for answer, expected in zip(answers, detector.predict(list(EXAMPLES)), strict=True):
        assert answer == pytest.approx(expected._asdict(), abs=1e-3)


def test_explain_gives_each_words_effect(client):
    answer = client.predict("semma padam", "malayalam", model="fire2024", api_name="/explain")
    expected_effects = Detector.from_pretrained("fire2024-malayalam").explain("semma padam")
    assert answer["language"] == "malayalam"
    assert answer["words"] == [pytest.approx(effect._asdict(), abs=1e-3) for effect in expected_effects]
    empty_answer = client.predict(" ", api_name="/explain")
    assert empty_answer == {"label": None, "score": None, "language": None, "words": []}


def test_predict_over_plain_http_uses_the_default_language(url, detector):
    expected = pytest.approx(detector.predict("semma padam")._asdict(), abs=1e-3)
    assert call_over_http(url, "predict", ["semma padam"]) == ("complete", [expected])


def test_failed_requests_neither_log_nor_quote_the_comment(url, capfd, caplog, monkeypatch):
    text = "private padam"
    answers = [
        call_over_http(url, endpoint, data)
        for endpoint, data in [
            ("predict", []),
            ("predict", ["auto", text]),
            ("explain", [[text]]),
            ("label_file", [text]),
        ]
    ]

    def raise_error(_, texts):
        raise KeyError(texts[0])

    monkeypatch.setattr(Detector, "predict_batch", raise_error)
    answers.append(call_over_http(url, "predict", [text]))
    assert {event for event, _ in answers} == {"error"}
    responses = [
        httpx.post(f"{url}gradio_api/call/predict", json={"data": text}),
        httpx.post(f"{url}gradio_api/call/v2/predict", json={text: 1}),
        httpx.post(f"{url}gradio_api/call/predict", json={"data": [text * 40_000]}),
    ]
    assert [response.status_code for response in responses] == [422, 500, 413]
    assert "KeyError" in caplog.text
    outputs = [*capfd.readouterr(), caplog.text, str(answers), *(response.text for response in responses)]
    assert text not in "".join(outputs)


def test_label_file_returns_the_rows_and_their_counts(client, repo):
    upload = handle_file(repo / "tests/fixtures/exports/yt_dlp.info.json")
    output_path, counts = client.predict(upload, api_name="/label_file")
    with Path(output_path).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == ["c1", "c2", "c3", "c3.r1"] and counts["rows"] == 4
    assert counts["sarcastic"] == sum(row["sarcasm_label"] == "Sarcastic" for row in rows)
    assert {"without_text", "other_language"} <= set(counts)


def test_limits_apply_to_the_api(client, url, tmp_path):
    with pytest.raises(AppError, match="at most 20,000 characters"):
        client.predict("a" * 20_001, api_name="/predict")
    with pytest.raises(AppError, match="the Language field must be"):
        client.predict("a", "./directory", api_name="/predict")
    with pytest.raises(AppError, match="not its address"):
        client.predict(handle_file(f"{url}config"), api_name="/label_file")
    with pytest.raises(AppError, match="not its address"):
        client.predict(handle_file(f"{url}config"), api_name="/predict")
    assert "not its address" in httpx.get(f"{url}gradio_api/file={url}config").text
    (path := tmp_path / "long.csv").write_text("text\n" + "semma padam\n" * 3_001)
    with pytest.raises(AppError, match="at most 3,000 rows"):
        client.predict(handle_file(path), api_name="/label_file")
    with pytest.raises(AppError, match="the Output format field must be"):
        client.predict(handle_file(path), output_format="pdf", api_name="/label_file")


def test_error_shows_neither_markup_nor_the_servers_path(client, upload_directory, tmp_path):
    (tmp_path / "in.csv").write_text("<b>x</b>,y\n1,2\n")
    with pytest.raises(AppError, match=r"&lt;b&gt;x.*the Text column field") as error:
        client.predict(handle_file(tmp_path / "in.csv"), api_name="/label_file")
    assert upload_directory.name not in str(error.value)


def test_uploads_are_limited_unlisted_and_deleted(tmp_path, monkeypatch, repo):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(upload_directory := tmp_path / "uploads"))
    limits = ServiceLimits(max_upload_bytes=10_000, file_retention_seconds=5)
    with closing(interface.build("tamil", limits=limits)) as demo:
        url = interface.launch(demo)
        assert httpx.post(f"{url}gradio_api/upload", files={"files": b"a" * 20_000}).status_code == 413
        with closing(Client(url, verbose=False, download_files=False)) as client:
            output, _ = client.predict(handle_file(repo / "examples/comments.csv"), api_name="/label_file")
            assert httpx.get(output["url"]).status_code == 200
        assert httpx.get(f"{url}gradio_api/file={upload_directory}").status_code == 403
        assert "comments-labelled" not in httpx.get(f"{url}config").text
        for _ in range(300):
            if not (remaining_paths := [path for path in upload_directory.rglob("*") if path.is_file()]):
                break
            time.sleep(0.1)
        response = httpx.get(output["url"])
        assert not remaining_paths and response.is_client_error and "has expired" in response.text


def test_command_serves_the_given_model_and_removes_its_files_on_sigterm(repo, tmp_path):
    checkpoint_directory = repo / "tests/fixtures/format-2/kannada"
    command = [sys.executable, "-u", repo / "space/app.py", "--model", checkpoint_directory]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = next(line for line in process.stdout if "http://" in line).split()[-1] + "/"
            expected = Detector.from_pretrained(checkpoint_directory).predict("semma padam")._asdict()
            assert call_over_http(url, "predict", ["semma padam"])[1] == [pytest.approx(expected, abs=1e-3)]
            assert str(checkpoint_directory) not in httpx.get(f"{url}config").text
            assert list(tmp_path.glob("dravidian-sarcasm-*"))
        finally:
            process.terminate()
    assert not list(tmp_path.glob("dravidian-sarcasm-*"))
