"""A Detector for Pyodide, where files are fetched and the ONNX graph is run by asynchronous callbacks."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS
from dravidian_sarcasm.inference.batching import iterate_text_batches, partition_by_length
from dravidian_sarcasm.inference.bilstm_scorer import BiLstmFrontEnd, GraphInputs
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.inference.explanations import (
    LeaveOneOut,
    count_read_characters,
    estimate_explanation_lengths,
)
from dravidian_sarcasm.inference.language_identifier import LanguageIdentifier
from dravidian_sarcasm.inference.predictions import PredictionBatch, WordEffect
from dravidian_sarcasm.inference.routing import Router
from dravidian_sarcasm.inference.text_batch import TextBatch, WordCaches
from dravidian_sarcasm.persistence import layout
from dravidian_sarcasm.persistence.integrity import verify_checkpoint
from dravidian_sarcasm.persistence.registry import (
    BUNDLED_MODELS,
    FAMILY_NAMES,
    IDENTIFIER_FILE,
    get_family_models,
)
from dravidian_sarcasm_data.errors import PARAMETER, InputError

MODEL_FILE_NAMES = (
    *(layout.CONFIG_FILE, layout.WEIGHTS_FILE, layout.GRAPH_FILE, layout.TOKENIZER_FILE),
    *(layout.TOKENIZER_CONFIG_FILE, layout.NGRAM_FILE, layout.CALIBRATION_FILE, layout.CHECKSUMS_FILE),
)

type RunGraph = Callable[[GraphInputs], Awaitable[ArrayLike]]


class _AsyncModel(NamedTuple):
    front_end: BiLstmFrontEnd
    run_graph: RunGraph

    async def compute_scores(self, batch: TextBatch, rows: np.ndarray) -> np.ndarray:
        scores = np.empty(len(rows), np.float32)
        for group, inputs in self.front_end.iterate_graph_inputs(batch, rows):
            # The runtime copies its inputs, so it gets only row 0 and the vectors that these comments use.
            used_rows = np.union1d(inputs["word_index"], [0])
            word_index = used_rows.searchsorted(inputs["word_index"]).astype(np.int32)
            scores[group] = await self.run_graph(
                {"vectors": inputs["vectors"][used_rows], "word_index": word_index}
            )
        return scores


class AsyncDetector:
    """Gives the Detector's results with only NumPy and safetensors. A model is fetched when first needed.

    Args:
        model: `auto`, `fire2024` or a bundled model's name.
        fetch_file: Returns the content at a path relative to `BUNDLED`, or raises FileNotFoundError.
        create_session: Takes a serialized graph. Returns a function from its inputs to its `scores` output.

    Raises:
        InputError: `model` is unknown.
    """

    def __init__(
        self,
        model: str = "auto",
        *,
        fetch_file: Callable[[str], Awaitable[bytes]],
        create_session: Callable[[bytes], Awaitable[RunGraph]],
    ) -> None:
        if model not in FAMILY_NAMES | BUNDLED_MODELS:
            choices = ", ".join(FAMILY_NAMES | BUNDLED_MODELS)
            raise InputError(f"{PARAMETER} must be one of {choices}, got {model!r}", parameter="model")
        self._is_family = model in FAMILY_NAMES
        specs = (
            get_family_models(FAMILY_NAMES[model]).values() if self._is_family else [BUNDLED_MODELS[model]]
        )
        self._directory_names = {spec.language: spec.name for spec in specs}
        self._fetch_file, self._create_session = fetch_file, create_session
        self._router: Router | None = None
        self._models: dict[str, _AsyncModel] = {}
        self._calibrations: list[tuple[str, Calibration]] = []
        self._caches: WordCaches = {}
        self._lock = asyncio.Lock()

    async def predict_batch(self, texts: Iterable[Any]) -> PredictionBatch:
        """As `Detector.predict_batch`."""
        scores, routes = [np.empty(0, np.float32)], [np.empty(0, np.intp)]
        async with self._acquire_router() as router:
            for block in iterate_text_batches(texts):
                for partition in partition_by_length(np.clip(list(map(len, block)), 1, MAX_CHARACTERS), 1):
                    batch = TextBatch(block[partition], self._caches)
                    routes.append(router.compute_routes(batch))
                    scores.append(np.full(len(batch.texts), np.nan, np.float32))
                    for language, rows in router.group_rows(routes[-1]):
                        scores[-1][rows] = await (await self._get_model(language)).compute_scores(batch, rows)
        return router.create_predictions(np.concatenate(scores), np.concatenate(routes), self._calibrations)

    async def explain(self, texts: Iterable[Any]) -> list[list[WordEffect]]:
        """As `Detector.explain` for several comments."""
        explanations: list[list[WordEffect]] = []
        async with self._acquire_router() as router:
            for block in iterate_text_batches(texts):
                for partition in partition_by_length(estimate_explanation_lengths(block), 1):
                    explanations += await self._explain_batch(
                        router, TextBatch(block[partition], self._caches)
                    )
        return explanations

    async def count_read_characters(self, text: str) -> int:
        """As `Detector.count_read_characters`."""
        async with self._acquire_router() as router:
            for language, _ in router.group_rows(router.compute_routes(TextBatch([text], self._caches))):
                return count_read_characters(text, (await self._get_model(language)).front_end.tokenize_text)
        return min(len(text), MAX_CHARACTERS)

    async def _explain_batch(self, router: Router, batch: TextBatch) -> list[list[WordEffect]]:
        explanations: dict[int, list[WordEffect]] = {}
        for language, rows in router.group_rows(router.compute_routes(batch)):
            model = await self._get_model(language)
            ablation = LeaveOneOut(batch, rows, model.front_end.tokenize_text)
            scores = await model.compute_scores(ablation.variants, np.arange(len(ablation.variants.texts)))
            explanations.update(zip(rows.tolist(), ablation.compute_effects(scores), strict=True))
        return [explanations.get(row, []) for row in range(len(batch.texts))]

    @asynccontextmanager
    async def _acquire_router(self) -> AsyncIterator[Router]:
        """Calls run one at a time, because they share the caches and must not fetch a model twice."""
        async with self._lock:
            self._router = self._router or await self._create_router()
            yield self._router

    async def _create_router(self) -> Router:
        if not self._is_family:
            model = await self._get_model(*self._directory_names)
            return Router(self._directory_names, model.front_end.extractor, None)
        with tempfile.TemporaryDirectory() as directory:
            (path := Path(directory, IDENTIFIER_FILE)).write_bytes(await self._fetch_file(IDENTIFIER_FILE))
            identifier = LanguageIdentifier.load(path)
        return Router(self._directory_names, identifier.extractor, identifier)

    async def _get_model(self, language: str) -> _AsyncModel:
        if language not in self._models:
            with tempfile.TemporaryDirectory() as temp_directory:
                (directory := Path(temp_directory, self._directory_names[language])).mkdir()
                for name in MODEL_FILE_NAMES:
                    with suppress(FileNotFoundError):  # verify_checkpoint reports a required file
                        (directory / name).write_bytes(await self._fetch_file(f"{directory.name}/{name}"))
                verify_checkpoint(directory)
                front_end, calibration = (
                    BiLstmFrontEnd.load(directory, has_ngrams=True),
                    Calibration.load(directory),
                )
            self._models[language] = _AsyncModel(front_end, await self._create_session(front_end.graph))
            if calibration:
                self._calibrations.append((language, calibration))
        return self._models[language]
