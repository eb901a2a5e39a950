import threading
from contextlib import closing

import pytest
from gradio_client import Client

from dravidian_sarcasm import Detector
from dravidian_sarcasm.serving.service import ServiceLimits
from dravidian_sarcasm_demo import interface
from dravidian_sarcasm_demo.main import NO_ANALYTICS


@pytest.fixture(scope="package")
def upload_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("gradio")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"GRADIO_TEMP_DIR": str(directory), **NO_ANALYTICS}.items():
            patch.setenv(name, value)
        yield directory


@pytest.fixture(scope="package")
def url(upload_directory):
    limits = ServiceLimits(max_rows=3_000, max_upload_bytes=500_000, max_body_bytes=400_000)
    with closing(interface.build(limits=limits)) as demo:
        yield interface.launch(demo)


@pytest.fixture(scope="package")
def client(url, tmp_path_factory):
    with closing(Client(url, verbose=False, download_files=tmp_path_factory.mktemp("downloads"))) as client:
        yield client


@pytest.fixture(scope="package")
def detector():
    return Detector.from_pretrained()


class Gate:
    """Blocks the server's threads until the test opens it."""

    def __init__(self):
        self.arrivals, self.opened = threading.Semaphore(0), threading.Event()

    def block_thread(self):
        self.arrivals.release()
        assert self.opened.wait(60)

    def wait_for_arrival(self):
        assert self.arrivals.acquire(timeout=60)


@pytest.fixture
def gate(monkeypatch):
    """Blocks the scoring of any batch whose first comment starts with `blocked`."""
    gate, predict_batch = Gate(), Detector.predict_batch

    def predict_after_gate(detector, texts, *arguments, **options):
        if (texts[0] or "").startswith("blocked"):
            gate.block_thread()
        return predict_batch(detector, texts, *arguments, **options)

    monkeypatch.setattr(Detector, "predict_batch", predict_after_gate)
    yield gate
    gate.opened.set()
