import asyncio
import threading

import pytest

from dravidian_sarcasm import Detector, InputError
from dravidian_sarcasm.serving.batching import BatchQueue, RequestBatcher
from dravidian_sarcasm.serving.service import PredictionService

TEXTS = [" ".join(["semma", "padam", "mokka", "thalaiva"][index % 4 :] * (index + 1)) for index in range(16)]


@pytest.fixture(scope="module")
def detector():
    return Detector.from_pretrained("tamil")


@pytest.fixture
def calls(detector, monkeypatch):
    """The size and the thread of each call to `predict_batch`, which fails for the text `fail`."""
    recorded, predict_batch = [], detector.predict_batch

    def record_call(texts, contexts=None):
        recorded.append((len(texts), threading.current_thread()))
        if "fail" in texts:
            raise RuntimeError("scoring failed")
        return predict_batch(texts, contexts)

    monkeypatch.setattr(detector, "predict_batch", record_call)
    return recorded


def test_batcher_scores_concurrent_requests_in_one_call(detector, calls):
    async def send_requests():
        batcher = RequestBatcher(PredictionService({"tamil": detector}))
        requests = [*([text, ""] for text in TEXTS), [], [7]]
        return await asyncio.gather(*map(batcher.predict_texts, requests), return_exceptions=True)

    *responses, empty, invalid = asyncio.run(send_requests())
    assert [size for size, _ in calls] == [2 * len(TEXTS)]
    assert [first["score"] for first, _ in responses] == pytest.approx(detector.scores(TEXTS), abs=1e-4)
    assert {second["status"] for _, second in responses} == {"empty_text"}
    assert empty == [] and isinstance(invalid, InputError)


def test_batch_queue_continues_after_a_failure_and_a_cancellation(detector, calls):
    async def send_requests():
        queue = BatchQueue(detector)
        with pytest.raises(RuntimeError):
            await queue.submit_texts(["fail"], 5)
        queue.submit_texts(TEXTS[:3], 50).cancel()
        return await queue.submit_texts(TEXTS[3:4], 50)

    (result,) = asyncio.run(send_requests())
    assert result["score"] == pytest.approx(detector.predict(TEXTS[3]).score, abs=1e-4)


@pytest.mark.parametrize(("max_inline_seconds", "expected_inline"), [(0, False), (60, True)])
def test_batch_queue_keeps_a_slow_model_off_the_event_loop(
    detector, calls, max_inline_seconds, expected_inline
):
    async def send_requests():
        queue = BatchQueue(detector, max_inline_seconds)
        for text in TEXTS[:2]:
            await queue.submit_texts([text], len(text))

    asyncio.run(send_requests())
    assert [thread is threading.current_thread() for _, thread in calls] == [False, expected_inline]
