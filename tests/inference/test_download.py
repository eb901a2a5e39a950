import shutil

import numpy as np
import pytest
from huggingface_hub import constants
from tests.loopback_hub import TRUNCATED, Fault, StoredRepo, serve_hub

from dravidian_sarcasm import Detector
from dravidian_sarcasm.bilstm.model import BiLstmForSequenceClassification
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.persistence.integrity import write_checksums
from dravidian_sarcasm_data.errors import DownloadError

REPO_ID = "lab/model"


@pytest.fixture
def checkpoint(repo):
    return repo / "tests" / "fixtures" / "format-2" / "subword"


@pytest.fixture
def hub(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("time.sleep", lambda _: None)  # the client's delay between retries
    with serve_hub() as hub:
        hub.repos["model", REPO_ID] = stored = StoredRepo(private=False)
        stored.commit({path.name: path.read_bytes() for path in checkpoint.iterdir()})
        yield hub


def test_from_pretrained_downloads_hub_model(hub, checkpoint):
    assert Detector.from_pretrained(REPO_ID).predict("mass") == Detector.from_pretrained(checkpoint).predict(
        "mass"
    )


@pytest.mark.parametrize(
    ("pattern", "fault", "expected"),
    [
        ("/api/", Fault(403, "Access to this model is gated"), "HTTP 403.*is gated"),
        ("resolve", Fault(403, "", {"X-Error-Message": "Storage limit reached"}), "HTTP 403.*Storage limit"),
        (
            "/api/",
            Fault(429, "Slow down", {"Retry-After": 42}),
            "HTTP 429.*Slow down; retry after 42 seconds",
        ),
        ("/api/", Fault(429, "Slow down", {"RateLimit": '"api";r=0;t=55'}), "retry after 55 seconds"),
        ("/api/", Fault(404, "No such\nrepository"), "HTTP 404.*No such repository"),
        ("GET .*model.safetensors", TRUNCATED, "closed connection"),
        ("/api/", None, "disconnected"),
    ],
)
def test_download_error_keeps_reason_in_one_line(hub, pattern, fault, expected):
    hub.faults[pattern] = fault
    with pytest.raises(DownloadError, match=f"^{REPO_ID} .*{expected}") as error:
        Detector.from_pretrained(REPO_ID)
    assert "\n" not in str(error.value)


def test_stock_push_over_checkpoint_loads_without_old_calibration(hub, checkpoint, tmp_path):
    directory = shutil.copytree(checkpoint, tmp_path / "model")
    Calibration(1.5, -1).save(directory)
    write_checksums(directory)
    old_files = {path.name: path.read_bytes() for path in directory.iterdir()}
    old_batch = Detector.from_pretrained(directory).predict_batch("mass")
    model = BiLstmForSequenceClassification.from_pretrained(directory)
    model.output.bias.data += 1
    model.save_pretrained(directory, push_to_hub=True, repo_id="lab/pushed")
    stored = hub.repos["model", "lab/pushed"]
    stored.commit(old_files | stored.commits[stored.head])  # as if the checkpoint had been there before
    new_batch = Detector.from_pretrained("lab/pushed").predict_batch("mass")
    assert new_batch.scores > old_batch.scores
    assert np.isfinite(old_batch.probabilities) and np.isnan(new_batch.probabilities)
