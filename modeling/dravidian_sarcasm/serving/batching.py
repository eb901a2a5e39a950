"""Scores concurrent requests together."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from dravidian_sarcasm.serving.results import CommentResult, build_results
from dravidian_sarcasm.serving.service import PredictionService

if TYPE_CHECKING:
    from dravidian_sarcasm.inference.detector import Detector

MAX_BATCHED_CHARACTERS = 4_000  # a longer request is scored separately, so that short ones do not wait for it
MAX_BATCH_CHARACTERS = 32_000
MAX_INLINE_SECONDS = 0.02
LONG_REQUEST_THREADS = 2


class _PendingRequest(NamedTuple):
    texts: list[str]
    character_count: int
    future: asyncio.Future[list[CommentResult]]


class BatchQueue:
    """Scores the requests that arrived during the previous batch as one batch. It adds no timed delay.

    A batch is scored on the event loop's thread if the previous one took less than `max_inline_seconds`
    of CPU time: a worker thread would wait for the interpreter lock after each array operation.
    """

    def __init__(self, detector: Detector, max_inline_seconds: float = MAX_INLINE_SECONDS) -> None:
        self._detector, self._max_inline_seconds = detector, max_inline_seconds
        self._pending: asyncio.Queue[_PendingRequest] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        self._is_inline = False

    def submit_texts(self, texts: list[str], character_count: int) -> asyncio.Future[list[CommentResult]]:
        future = asyncio.get_running_loop().create_future()
        self._pending.put_nowait(_PendingRequest(texts, character_count, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain_queue())
        return future

    async def _drain_queue(self) -> None:
        while not self._pending.empty():
            await asyncio.sleep(0)  # requests that are already readable join this batch
            requests = self._take_requests()
            texts = [text for request in requests for text in request.texts]
            try:
                results = iter(
                    self._score_texts(texts)
                    if self._is_inline
                    else await asyncio.to_thread(self._score_texts, texts)
                )
            except Exception as error:
                for request in requests:
                    if not request.future.cancelled():
                        request.future.set_exception(error)
                continue
            for request in requests:
                request_results = list(islice(results, len(request.texts)))
                if not request.future.cancelled():
                    request.future.set_result(request_results)

    def _take_requests(self) -> list[_PendingRequest]:
        requests, character_count = [], 0
        while character_count < MAX_BATCH_CHARACTERS and not self._pending.empty():
            requests.append(self._pending.get_nowait())
            character_count += requests[-1].character_count
        return requests

    def _score_texts(self, texts: list[str]) -> list[CommentResult]:
        start = time.thread_time()
        results = build_results(self._detector.predict_batch(texts))
        self._is_inline = time.thread_time() - start < self._max_inline_seconds
        return results


class RequestBatcher:
    """`PredictionService.predict_texts` for the coroutines of one event loop."""

    def __init__(self, service: PredictionService) -> None:
        self._service = service
        self._queues: dict[Detector, BatchQueue] = {}
        self._executor = ThreadPoolExecutor(LONG_REQUEST_THREADS)

    async def predict_texts(
        self,
        texts: list[object],
        *,
        model: str | None = None,
        language: str | None = None,
        explain: bool = False,
    ) -> list[CommentResult]:
        # Validation precedes batching, so that one request's error does not reach another.
        detector = self._service.get_detector(model, language)
        strings = self._service.limits.validate_texts(texts, explain=explain)
        character_count = sum(map(len, strings)) + len(strings)
        if explain or character_count > MAX_BATCHED_CHARACTERS:
            job = partial(
                self._service.predict_texts, strings, model=model, language=language, explain=explain
            )
            return await asyncio.get_running_loop().run_in_executor(self._executor, job)
        if detector not in self._queues:
            self._queues[detector] = BatchQueue(detector)
        return await self._queues[detector].submit_texts(strings, character_count)
