"""The batch sampler: seeded, optionally balanced, and grouped by length."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import torch

from dravidian_sarcasm_data.labels import apply_threshold

LENGTH_JITTER = 0.3  # so that batches differ between epochs


class EncodedTexts(Protocol):
    """Comments encoded for one model."""

    lengths: np.ndarray

    def collate(self, rows: np.ndarray) -> dict[str, torch.Tensor]: ...


@dataclass
class BatchLoader:
    """Replaces the Trainer's DataLoader, whose per-row fetching would take longer than a training step."""

    inputs: EncodedTexts
    targets: np.ndarray  # from 0 to 1: a label, a scaled rating or a teacher's probability
    batch_size: int
    seed: int
    balance: str = "none"
    columns: dict[str, np.ndarray] = field(default_factory=dict)  # further per-row arguments of the loss
    epoch: int = 0

    def __post_init__(self) -> None:
        labels = apply_threshold(self.targets)
        self._class_rows = sorted((np.flatnonzero(labels == label) for label in (0, 1)), key=len)
        weights = np.ones(len(labels))
        if self.balance == "weights":
            weights = len(labels) / (2 * np.bincount(labels)[labels])
        self._columns = {"targets": self.targets.astype(np.float32), "weights": weights.astype(np.float32)}
        self._columns |= self.columns

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def _sample_rows(self, generator: np.random.Generator) -> np.ndarray:
        minority, majority = self._class_rows
        if self.balance == "oversample":
            minority = np.resize(generator.permutation(minority), len(majority))
        elif self.balance == "undersample":
            majority = generator.permutation(majority)[: len(minority)]
        return np.append(minority, majority)

    def __len__(self) -> int:
        return -(-len(self._sample_rows(np.random.default_rng(0))) // self.batch_size)

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        generator = np.random.default_rng([self.seed, self.epoch])
        rows = self._sample_rows(generator)
        jittered_lengths = (self.inputs.lengths[rows] + 1) * (1 + LENGTH_JITTER * generator.random(len(rows)))
        rows = rows[jittered_lengths.argsort()]
        for start in generator.permutation(np.arange(0, len(rows), self.batch_size)):
            batch_rows = rows[start : start + self.batch_size]
            columns = {name: torch.from_numpy(values[batch_rows]) for name, values in self._columns.items()}
            yield self.inputs.collate(batch_rows) | columns
