import asyncio
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from dravidian_sarcasm import Detector, InputError
from dravidian_sarcasm.inference.async_detector import AsyncDetector
from dravidian_sarcasm.persistence.registry import BUNDLED

TEXTS = ["படம் semma 🔥", "പടം poli", "", "🔥", "बहुत अच्छा", "படம் " * 300, "enna da idhu"]


def create_detector(model, fetched_paths, corrupt_path=None):
    async def fetch_file(path):
        await asyncio.sleep(0)
        fetched_paths.append(path)
        return (BUNDLED / path).read_bytes()[: -1 if path == corrupt_path else None]

    async def create_session(graph):
        session = onnxruntime.InferenceSession(graph)

        async def run_graph(inputs):
            await asyncio.sleep(0)
            assert len(inputs["vectors"]) <= inputs["word_index"].size + 1
            return session.run(["scores"], inputs)[0].tolist()

        return run_graph

    return AsyncDetector(model, fetch_file=fetch_file, create_session=create_session)


@pytest.mark.parametrize("model", ["auto", "fire2024", "kannada"])
def test_async_detector_matches_detector(model):
    async def run_concurrently(detector):
        calls = (
            detector.predict_batch(TEXTS),
            detector.explain(TEXTS),
            detector.count_read_characters(TEXTS[-2]),
        )
        return await asyncio.gather(*calls)

    fetched_paths, expected = [], Detector.from_pretrained(model)
    batch, explanations, read_count = asyncio.run(run_concurrently(create_detector(model, fetched_paths)))
    assert batch.to_predictions() == expected.predict(TEXTS)
    np.testing.assert_array_equal(batch.probabilities, expected.predict_batch(TEXTS).probabilities)
    assert explanations == expected.explain(TEXTS)
    assert read_count == expected.count_read_characters(TEXTS[-2])
    assert len(set(fetched_paths)) == len(fetched_paths)


def test_async_detector_fetches_only_needed_model():
    fetched_paths = []
    asyncio.run(create_detector("auto", fetched_paths).predict_batch(["പടം"]))
    assert {path.partition("/")[0] for path in fetched_paths} == {
        "language_identifier.safetensors",
        "malayalam",
    }


def test_async_detector_refuses_truncated_download():
    with pytest.raises(InputError, match=r"tamil/comments\.onnx"):
        asyncio.run(create_detector("auto", [], "tamil/comments.onnx").predict_batch(["படம்"]))


def test_async_detector_import_needs_only_numpy_and_safetensors():
    program = """
import sys, tracemalloc, numpy, safetensors.numpy
imported = set(sys.modules)
tracemalloc.start()
import dravidian_sarcasm.inference.async_detector, dravidian_sarcasm.inference.detector
packages = {name.partition(".")[0] for name in sys.modules.keys() - imported} - sys.stdlib_module_names
print(tracemalloc.get_traced_memory()[1], *packages)
"""
    peak_bytes, *packages = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert set(packages) <= {"dravidian_sarcasm", "dravidian_sarcasm_data", "numpy", "safetensors"}
    assert int(peak_bytes) < 15_000_000
