import pytest
from tests.loopback_hub import serve_hub


@pytest.fixture
def hub(sample_data, monkeypatch):
    """A Hub on loopback. The dataset is built from the sample data."""
    monkeypatch.setenv("DRAVIDIAN_SARCASM_DATA", str(sample_data))
    with serve_hub() as hub:
        yield hub
