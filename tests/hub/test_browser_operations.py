"""The static Space's Python, outside the browser."""

import asyncio
import csv
import io

import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dravidian_sarcasm.hub.browser import operations
from dravidian_sarcasm.persistence.registry import BUNDLED
from dravidian_sarcasm.serving.service import AsyncPredictionService
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables.escaping import escape_cell

LINES = st.lists(st.text("ab ,\"'=+@\t\u2028அ🙄\ud83d", max_size=8), max_size=4)


@pytest.fixture(scope="module")
def label_text():
    async def fetch_file(path):
        return (BUNDLED / path).read_bytes()

    async def create_session(graph):
        session = onnxruntime.InferenceSession(graph)

        async def run_graph(inputs):
            return session.run(["scores"], inputs)[0]

        return run_graph

    service = AsyncPredictionService(operations.LIMITS, fetch_file=fetch_file, create_session=create_session)

    def run_label_lines(text, report_progress=lambda *_: None):
        response = asyncio.run(operations.label_lines(service, "english", text, report_progress))
        return response["message"], list(csv.reader(io.StringIO(response["csv"], newline="")))[1:]

    return run_label_lines


@settings(max_examples=30)
@given(LINES)
def test_label_lines_writes_one_escaped_row_for_each_line(label_text, lines):
    lines.append("last")
    _, rows = label_text("\n".join(lines))
    assert [row[0] for row in rows] == [escape_cell(line.replace("\ud83d", "\ufffd")) for line in lines]


def test_label_lines_reports_progress_and_counts_across_batches(label_text):
    reports = []
    message, rows = label_text("great job\n\n" * 600, lambda *report: reports.append(report))
    assert reports == [(0, 1_200), (1_000, 1_200)]
    assert rows == [rows[0], ["", "", "", ""]] * 600
    assert message.startswith("1,200 lines: ")
    assert f" 600 {rows[0][1].lower()}" in message and " 600 without a label" in message


@pytest.mark.parametrize(
    ("text", "count", "expected"),
    [
        (" \n", 1, "at least one"),
        ("a\n", 100_001, "100,000 lines"),
        ("a", 20_000_001, "20,000,000 characters"),
    ],
)
def test_label_lines_refuses_input_outside_the_limits(label_text, text, count, expected):
    with pytest.raises(InputError, match=expected):
        label_text(text * count)
