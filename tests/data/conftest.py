import pytest
from tests.data.helpers import StreamedInput, write_file


@pytest.fixture
def stream_content(tmp_path):
    def stream_content(content, name="in.csv", **options):
        return StreamedInput(write_file(tmp_path / name, content), **options)

    return stream_content
