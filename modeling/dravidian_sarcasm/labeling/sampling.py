"""Selects the comments that are most worth labelling. It needs only the base install."""

import hashlib
import heapq
import math
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS, compute_deduplication_keys
from dravidian_sarcasm.inference.detector import Detector
from dravidian_sarcasm.inference.predictions import PredictionStatus
from dravidian_sarcasm.labeling.sheets import SampledComment, Selection
from dravidian_sarcasm_data.comments.streaming import CommentTable
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.labels import THRESHOLD

MAX_COUNT = 5_000  # the selection's time is quadratic in the count
POOL_SIZE = 30_000  # a larger input is subsampled uniformly to this many distinct comments
RANDOM_FRACTION = 0.2
CANDIDATES_PER_COMMENT = 4
VECTOR_BITS = 9
NEAR_DUPLICATE_SIMILARITY = 0.85
CHUNK_SIZE = 500


class _Candidate(NamedTuple):
    text: str
    score: float
    language: str
    id: str
    location: str


class Sample(NamedTuple):
    """The selected comments, shuffled so that a partly labelled sheet has both selections."""

    comments: list[SampledComment]
    row_count: int
    unscored_count: int  # rows without words, or in a language that the model does not cover
    excluded_count: int  # rows that repeat an excluded comment


def check_sampling_options(count: int, seed: int) -> None:
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"{PARAMETER} must be from 1 to {MAX_COUNT:,}, got {count:,}", parameter="count")
    if not 0 <= seed < 2**32:
        raise InputError(f"{PARAMETER} must be from 0 to {2**32 - 1}, got {seed}", parameter="seed")


def _collect_pool(
    table: CommentTable, detector: Detector, excluded_keys: set[str], seed: int
) -> tuple[list[_Candidate], int, int, int]:
    """Return a uniform sample of the distinct comments in random order, and the counts of `Sample`."""
    pool: dict[bytes, _Candidate] = {}
    row_count = unscored_count = excluded_count = 0
    salt = seed.to_bytes(4)
    for batch in table.batches:
        texts = [text[:MAX_CHARACTERS] for text in batch.texts.fill_null("").to_pylist()]
        ids = [""] * len(texts) if batch.ids is None else batch.ids.to_pylist()
        predictions, keys = detector.predict_batch(texts), compute_deduplication_keys(texts)
        scored_rows = np.flatnonzero(predictions.statuses == PredictionStatus.SCORED).tolist()
        new_rows = [row for row in scored_rows if keys[row] not in excluded_keys]
        row_count += len(texts)
        unscored_count += len(texts) - len(scored_rows)
        excluded_count += len(scored_rows) - len(new_rows)
        # Bottom-k sampling: duplicates share a hash, so repeating a comment does not raise its chance.
        cutoff = max(pool) if len(pool) == POOL_SIZE else None
        for row in new_rows:
            digest = hashlib.blake2b(keys[row].encode(), digest_size=8, salt=salt).digest()
            if digest not in pool and (cutoff is None or digest < cutoff):
                location = f"{batch.source.name}, {batch.source.position_unit} {batch.positions[row]}"
                score, language = float(predictions.scores[row]), predictions.languages[row]
                pool[digest] = _Candidate(texts[row], score, language, ids[row], location)
        if len(pool) > POOL_SIZE:
            pool = dict(heapq.nsmallest(POOL_SIZE, pool.items()))
    return [pool[digest] for digest in sorted(pool)], row_count, unscored_count, excluded_count


def _embed_texts(texts: Sequence[str]) -> np.ndarray:
    """Return [text, feature]: unit vectors of each text's set of character n-grams, by signed hashing."""
    vectors = np.zeros((len(texts), 1 << VECTOR_BITS), np.float32)
    for start in range(0, len(texts), CHUNK_SIZE):
        words = CURRENT_EXTRACTOR.split_words(texts[start : start + CHUNK_SIZE])
        ngrams = CURRENT_EXTRACTOR.hash_ngrams(words.code_points).take(words.comments.values)
        rows = words.comments.get_row_indices().repeat(ngrams.lengths).astype(np.int64)
        rows, slots = np.divmod(np.unique((rows << 32 | ngrams.values)[ngrams.values != 0]), 1 << 32)
        np.add.at(vectors, (start + rows, slots % (1 << VECTOR_BITS)), 2 * (slots >> VECTOR_BITS & 1) - 1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1)


def _select_greedily(
    vectors: np.ndarray, similarities: np.ndarray, priorities: np.ndarray, count: int, diversity_weight: float
) -> list[int]:
    """Select by maximal marginal relevance. `similarities` is each row's maximum to earlier selections."""
    selected: list[int] = []
    while len(selected) < count and (is_available := similarities < NEAR_DUPLICATE_SIMILARITY).any():
        index = int(np.where(is_available, priorities - diversity_weight * similarities, -np.inf).argmax())
        selected.append(index)
        similarities = np.maximum(similarities, vectors @ vectors[index])
        similarities[index] = 1
    return selected


def _select_from_ranking(
    vectors: np.ndarray, ranking: np.ndarray, count: int, taken: np.ndarray, diversity_weight: float
) -> list[int]:
    """Select `count` rows from the start of `ranking`, none a near-duplicate of another or of `taken`."""
    selected: list[int] = []
    window_size = max(CHUNK_SIZE, CANDIDATES_PER_COMMENT * count)
    for start in range(0, len(ranking), window_size):
        if len(selected) == count:
            break
        window = ranking[start : start + window_size]
        candidates, similarities = vectors[window], np.zeros(len(window), np.float32)
        for chunk in batched(np.concatenate([taken, vectors[selected]]), CHUNK_SIZE, strict=False):
            similarities = np.maximum(similarities, (np.array(chunk) @ candidates.T).max(0))
        priorities = -np.arange(len(window)) / len(window)
        indices = _select_greedily(
            candidates, similarities, priorities, count - len(selected), diversity_weight
        )
        selected += window[indices].tolist()
    return selected


def sample_comments(
    table: CommentTable, detector: Detector, count: int, *, excluded_texts: Sequence[str] = (), seed: int = 0
) -> Sample:
    """Select comments to label: a random part for evaluation, and uncertain, varied ones for training.

    Args:
        table: The unlabelled comments.
        detector: The model whose scores near the threshold mark a comment as uncertain.
        count: The number of comments, from 1 to MAX_COUNT.
        excluded_texts: Comments that are already labelled. Their near-duplicates are skipped too.
        seed: The seed of the random part and of the order.

    Returns:
        The sample. It has fewer than `count` comments only if no other distinct comment remains.

    Raises:
        InputError: `count` or `seed` is out of range, or `table` is malformed.
    """
    check_sampling_options(count, seed)
    pool, *counts = _collect_pool(table, detector, set(compute_deduplication_keys(excluded_texts)), seed)
    vectors, taken = _embed_texts([candidate.text for candidate in pool]), _embed_texts(excluded_texts)
    # The random part is drawn first: the rows that remain after the uncertain ones would be too easy.
    random_count = math.floor(RANDOM_FRACTION * min(count, len(pool)))
    random_rows = _select_from_ranking(vectors, np.arange(len(pool)), random_count, taken, 0)
    ranking = np.argsort([abs(candidate.score - THRESHOLD) for candidate in pool], kind="stable")
    uncertain_rows = _select_from_ranking(
        vectors,
        ranking[~np.isin(ranking, random_rows)],
        count - len(random_rows),
        np.concatenate([taken, vectors[random_rows]]),
        diversity_weight=1,
    )
    comments = [
        SampledComment(pool[row].text, selection, pool[row].language, pool[row].id, pool[row].location)
        for selection, rows in ((Selection.RANDOM, random_rows), (Selection.UNCERTAIN, uncertain_rows))
        for row in rows
    ]
    order = np.random.default_rng(seed).permutation(len(comments))
    return Sample([comments[index] for index in order], *counts)
