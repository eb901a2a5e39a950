"""The in-memory form of training data, and the description of a corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.labels import apply_threshold

SPLITS = ("train", "validation", "test")


class LabelSource(StrEnum):
    """Who labelled a row, and by which definition of sarcasm."""

    MODEL_LABELED = "model_labelled"
    MODEL_WRITTEN = "model_written"
    SHARED_TASK = "shared_task"
    TAMIL_POLITICAL = "tamil_political"
    ISARCASMEVAL = "isarcasmeval"
    USER = "user"
    NONE = "none"


@dataclass(frozen=True)
class Examples:
    """Comments and their attributes, as parallel sequences."""

    texts: list[str]
    targets: np.ndarray  # from 0 to 1: a binary label or a scaled rating; NaN where unlabeled
    label_sources: np.ndarray
    group_ids: np.ndarray  # rows that share a non-empty id, such as a video's, stay in one split
    categories: np.ndarray  # a model-written row's kind, such as "mock_praise"; otherwise empty
    contexts: np.ndarray  # the text that each comment replies to, or empty

    @classmethod
    def create(
        cls,
        texts: Iterable[str],
        targets: ArrayLike = np.nan,
        label_source: LabelSource = LabelSource.NONE,
        *,
        group_ids: ArrayLike = "",
        categories: ArrayLike = "",
        contexts: ArrayLike = "",
    ) -> Self:
        """Build examples. A scalar argument applies to every row."""
        texts = list(texts)

        def broadcast(values: Any, dtype: type) -> np.ndarray:
            return np.broadcast_to(np.asarray(values, dtype), len(texts))

        columns = (
            broadcast(values, object) for values in (label_source.value, group_ids, categories, contexts)
        )
        return cls(texts, broadcast(targets, np.float32), *columns)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        parts = parts or [cls.create([])]
        arrays = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)[1:])
        return cls([text for part in parts for text in part.texts], *arrays)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def labels(self) -> np.ndarray:
        return apply_threshold(self.targets).astype(np.int64)

    def select(self, rows: np.ndarray) -> Self:
        """Return the rows given by a boolean mask or an index array."""
        indices = np.arange(len(self))[rows]
        arrays = (getattr(self, field.name)[indices] for field in fields(self)[1:])
        return type(self)([self.texts[index] for index in indices.tolist()], *arrays)


@dataclass(frozen=True)
class CorpusSpec:
    name: str
    languages: tuple[str, ...]
    label_source: LabelSource
    credit: str
    license: str
    # Takes a language and a data directory. Unlabeled corpora have only a train split.
    load_splits: Callable[[str, DataDirectory], dict[str, Examples]]
