"""The Detector, which scores comments with one model or with a family of models."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any, Self, overload

import numpy as np

from dravidian_sarcasm.bilstm.context import MAX_CONTEXT_CHARACTERS
from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS
from dravidian_sarcasm.inference.batching import (
    MIN_THREAD_CHARACTERS,
    coerce_text,
    is_single_text,
    iterate_context_batches,
    partition_by_length,
    retain_freed_memory,
)
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.inference.explanations import (
    LeaveOneOut,
    count_read_characters,
    estimate_explanation_lengths,
)
from dravidian_sarcasm.inference.language_identifier import LanguageIdentifier
from dravidian_sarcasm.inference.loading import LoadedModel, Scorer, load_model
from dravidian_sarcasm.inference.predictions import Prediction, PredictionBatch, WordEffect
from dravidian_sarcasm.inference.routing import Router
from dravidian_sarcasm.inference.text_batch import TextBatch, WordCaches
from dravidian_sarcasm.persistence.checkpoint import locate_checkpoint
from dravidian_sarcasm.persistence.registry import BUNDLED, FAMILY_NAMES, IDENTIFIER_FILE, get_family_models
from dravidian_sarcasm_data.errors import PARAMETER, InputError

MAX_THREADS = 4  # further threads only wait for the interpreter lock


class Detector:
    """Scores comments for sarcasm. An instance is thread-safe, and pickles with its weights."""

    def __init__(
        self, models: Mapping[str, LoadedModel | Path], router: Router, threads: int | None = None
    ) -> None:
        """`models` maps each language to its model, or to a directory that is loaded when first needed."""
        if threads is not None and threads < 1:
            raise InputError(f"{PARAMETER} must be at least 1, got {threads}", parameter="threads")
        self._models, self._router, self._threads = dict(models), router, threads
        self._calibrations: list[tuple[str, Calibration]] = [
            (language, model.calibration)
            for language, model in models.items()
            if isinstance(model, LoadedModel) and model.calibration
        ]
        self._loading_lock = threading.Lock()
        # A thread removes a cache while it uses it. That needs no lock, so the Detector survives a fork.
        self._idle_caches: list[WordCaches] = []

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the caches, which hold the words of scored comments.
        models = {language: self._get_model(language) for language in self._models}
        return type(self), (models, self._router, self._threads)

    @classmethod
    def from_pretrained(
        cls,
        model: str | PathLike[str] = "auto",
        *,
        revision: str | None = None,
        token: str | None = None,
        threads: int | None = None,
        device: str | None = None,
        lazy: bool = False,
    ) -> Self:
        """Load a model, or a family of models with the language identifier.

        Args:
            model: `auto` or `fire2024` for a family; or a bundled model's name, a directory or a Hub id.
            revision: The branch, tag or commit of a Hub model.
            token: A Hub access token.
            threads: The number of scoring threads. The default is the available CPUs, up to four.
            device: The torch device of a transformer checkpoint. BiLSTM checkpoints use the CPU.
            lazy: Load each model of a family when a comment first needs it, for a faster start.

        Returns:
            The Detector.

        Raises:
            InputError: The model is unknown, corrupt or cannot be downloaded.
        """
        if isinstance(model, str) and (family := FAMILY_NAMES.get(model.lower())):
            directories = {
                language: BUNDLED / spec.name for language, spec in get_family_models(family).items()
            }
            models = {language: path if lazy else load_model(path) for language, path in directories.items()}
            identifier = LanguageIdentifier.load(BUNDLED / IDENTIFIER_FILE)
            return cls(models, Router(models, identifier.extractor, identifier), threads)
        return cls._from_model(load_model(locate_checkpoint(model, revision, token), device), threads)

    @property
    def thread_count(self) -> int:
        """The number of threads that score a large input."""
        return self._threads or min(MAX_THREADS, os.process_cpu_count() or 1)

    @property
    def uses_context(self) -> bool:
        """Whether the model was trained with context, and so accepts `contexts`."""
        return all(
            isinstance(model, LoadedModel) and model.scorer.uses_context for model in self._models.values()
        )

    def predict_batch(self, texts: Iterable[Any], contexts: Iterable[Any] | None = None) -> PredictionBatch:
        """Score comments.

        Args:
            texts: A string, or an iterable, pandas column or Arrow column of strings. None is empty text.
            contexts: The text that each comment replies to, for a model trained with context.

        Returns:
            The scores, probabilities, labels, languages and statuses, in the order of `texts`.

        Raises:
            TypeError: `texts` is a table, a mapping or bytes, or holds something other than text.
            InputError: `contexts` is given to a model that was trained without context, or its length
                differs from that of `texts`.
        """
        self._check_contexts(contexts)
        results = [self._score_block(*block) for block in iterate_context_batches(texts, contexts)]
        if len(results) == 1:
            scores, routes = results[0]
        else:
            no_rows = np.empty(0, np.float32), np.empty(0, np.intp)
            scores, routes = map(np.concatenate, zip(no_rows, *results, strict=True))
        return self._router.create_predictions(scores, routes, self._calibrations)

    @overload
    def predict(self, texts: str | None, contexts: str | None = None) -> Prediction: ...

    @overload
    def predict(self, texts: Iterable[Any], contexts: Iterable[Any] | None = None) -> list[Prediction]: ...

    def predict(self, texts: Any, contexts: Any = None) -> Prediction | list[Prediction]:
        """Label one comment or several.

        Args:
            texts: As for `predict_batch`.
            contexts: As for `predict_batch`.

        Returns:
            A `Prediction` for a single comment, and otherwise a list of them.

        Raises:
            TypeError: As for `predict_batch`.
            InputError: As for `predict_batch`.
        """
        is_single = is_single_text(texts)
        predictions = self.predict_batch([texts] if is_single else texts, contexts).to_predictions()
        return predictions[0] if is_single else predictions

    def scores(self, texts: Iterable[Any], contexts: Iterable[Any] | None = None) -> np.ndarray:
        """Score comments.

        Args:
            texts: As for `predict_batch`.
            contexts: As for `predict_batch`.

        Returns:
            float32 scores from 0 to 1, with NaN for comments that are not scored.

        Raises:
            TypeError: As for `predict_batch`.
            InputError: As for `predict_batch`.
        """
        return self.predict_batch(texts, contexts).scores

    def score_batch(
        self, texts: Iterable[Any], contexts: Iterable[Any] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Score comments and identify their languages.

        Args:
            texts: As for `predict_batch`.
            contexts: As for `predict_batch`.

        Returns:
            The array of scores and the array of languages.

        Raises:
            TypeError: As for `predict_batch`.
            InputError: As for `predict_batch`.
        """
        batch = self.predict_batch(texts, contexts)
        return batch.scores, batch.languages

    @overload
    def explain(self, text: str | None, contexts: Any = None) -> list[WordEffect]: ...

    @overload
    def explain(self, text: Iterable[Any], contexts: Any = None) -> list[list[WordEffect]]: ...

    def explain(self, text: Any, contexts: Any = None) -> list[WordEffect] | list[list[WordEffect]]:
        """Measure each word's effect on the score, by leaving it out.

        Args:
            text: One comment, or several as for `predict_batch`.
            contexts: As for `predict_batch`.

        Returns:
            For one comment, a `WordEffect` for each word, or an empty list if the comment is not scored.
            For several comments, a list of those lists.

        Raises:
            TypeError: As for `predict_batch`.
            InputError: As for `predict_batch`.
        """
        self._check_contexts(contexts)
        is_single = is_single_text(text)
        explanations: list[list[WordEffect]] = []
        for block, block_contexts in iterate_context_batches([text] if is_single else text, contexts):
            lengths = estimate_explanation_lengths(block, block_contexts)
            for partition in self._map_partitions(self._explain_batch, block, block_contexts, lengths):
                explanations += partition
        return explanations[0] if is_single else explanations

    def count_read_characters(self, text: str | None) -> int:
        """Find how much of a comment its model reads.

        Args:
            text: One comment.

        Returns:
            The length of the prefix that is read, which is `len(text)` unless the comment is truncated.

        Raises:
            TypeError: `text` is not text.
        """
        text = coerce_text(text)
        for language, _ in self._router.group_rows(
            self._run_with_caches(self._router.compute_routes, [text])
        ):
            return count_read_characters(text, self._get_scorer(language).tokenize_text)
        return min(len(text), MAX_CHARACTERS)

    def split_by_language(self) -> dict[str, Self]:
        """Create Detectors that share this one's models and skip language identification.

        Returns:
            A Detector for each language that has a model.

        Raises:
            CheckpointError: A model that was not loaded yet is corrupt.
        """
        return {
            language: self._from_model(self._get_model(language), self._threads) for language in self._models
        }

    def clear_cache(self) -> None:
        """Discard the cached words of earlier comments. Scores do not depend on the cache."""
        self._idle_caches = []

    @classmethod
    def _from_model(cls, model: LoadedModel, threads: int | None) -> Self:
        return cls({model.language: model}, Router([model.language], model.scorer.extractor, None), threads)

    def _check_contexts(self, contexts: Any) -> None:
        if contexts is not None and not self.uses_context:
            raise InputError(
                f"this model was trained without context; omit {PARAMETER}", parameter="contexts"
            )

    def _get_model(self, language: str) -> LoadedModel:
        if isinstance(model := self._models[language], LoadedModel):
            return model
        with self._loading_lock:  # or each thread would load and keep its own copy
            if isinstance(model := self._models[language], Path):
                model = load_model(model)
                if model.calibration:
                    self._calibrations.append((language, model.calibration))
                self._models[language] = model
            return model

    def _get_scorer(self, language: str) -> Scorer:
        return self._get_model(language).scorer

    def _run_with_caches[T](
        self, process: Callable[[TextBatch], T], texts: list[str], contexts: list[str] | None = None
    ) -> T:
        idle_caches = self._idle_caches
        try:
            caches = idle_caches.pop()
        except IndexError:
            caches = {}
        # After an exception the caches may be inconsistent, so they are not returned.
        result = process(TextBatch(texts, caches, contexts))
        if len(idle_caches) < MAX_THREADS:
            idle_caches.append(caches)
        return result

    def _map_partitions[T](
        self,
        process: Callable[[TextBatch], T],
        texts: list[str],
        contexts: list[str] | None,
        lengths: np.ndarray,
    ) -> list[T]:
        retain_freed_memory()
        thread_count = self.thread_count
        partitions = partition_by_length(lengths, thread_count)

        def process_rows(rows: slice) -> T:
            return self._run_with_caches(process, texts[rows], contexts and contexts[rows])

        if len(partitions) == 1 or thread_count == 1:
            return list(map(process_rows, partitions))
        # A pool for each call, because a persistent one would not survive a fork.
        with ThreadPoolExecutor(thread_count) as pool:
            return list(pool.map(process_rows, partitions))

    def _score_block(self, texts: list[str], contexts: list[str] | None) -> tuple[np.ndarray, np.ndarray]:
        if not contexts and sum(map(len, texts)) + len(texts) < MIN_THREAD_CHARACTERS:
            return self._run_with_caches(self._score_batch, texts)
        # ASCII comments have a faster path, and threads that get different scripts repeat fewer words.
        order = np.fromiter(map(str.isascii, texts), bool, len(texts)).argsort(kind="stable")
        texts = list(map(texts.__getitem__, order.tolist()))
        lengths = np.fromiter(map(len, texts), np.intp, len(texts)).clip(1, MAX_CHARACTERS)
        if contexts:
            contexts = list(map(contexts.__getitem__, order.tolist()))
            lengths += np.fromiter(map(len, contexts), np.intp, len(texts)).clip(0, MAX_CONTEXT_CHARACTERS)
        results = self._map_partitions(self._score_batch, texts, contexts, lengths)
        scores, routes = map(np.concatenate, zip(*results, strict=True))
        inverse_order = order.argsort(kind="stable")
        return scores[inverse_order], routes[inverse_order]

    def _score_batch(self, batch: TextBatch) -> tuple[np.ndarray, np.ndarray]:
        routes = self._router.compute_routes(batch)
        scores = np.empty(len(routes), np.float32)
        scores.fill(np.nan)
        for language, rows in self._router.group_rows(routes):
            scores[rows] = self._get_scorer(language).compute_scores(batch, rows)
        return scores, routes

    def _explain_batch(self, batch: TextBatch) -> list[list[WordEffect]]:
        explanations: list[list[WordEffect]] = [[] for _ in batch.texts]
        for language, rows in self._router.group_rows(self._router.compute_routes(batch)):
            scorer = self._get_scorer(language)
            ablation = LeaveOneOut(batch, rows, scorer.tokenize_text)
            variants = ablation.variants
            effects = ablation.compute_effects(
                scorer.compute_scores(variants, np.arange(len(variants.texts)))
            )
            for row, explanation in zip(rows, effects, strict=True):
                explanations[row] = explanation
        return explanations
