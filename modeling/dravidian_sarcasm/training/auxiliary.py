"""Auxiliary sentiment and offence labels, and the unsaved head that predicts them jointly with sarcasm."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dravidian_sarcasm.bilstm.text import compute_deduplication_keys

NO_CLASS = 0

# Maps a comment's deduplication key to its class name in each task.
type AuxiliaryLabels = Mapping[str, Sequence[str | None]]


def encode_auxiliary_labels(labels: AuxiliaryLabels, texts: Sequence[str]) -> np.ndarray:
    """Return [comment, task] class ids. A comment without a label in a task has NO_CLASS."""
    missing = [None] * len(next(iter(labels.values())))
    tasks = zip(*(labels.get(key, missing) for key in compute_deduplication_keys(texts)), strict=True)
    columns = []
    for names in tasks:
        ids = {name: index for index, name in enumerate(sorted(set(filter(None, names))), NO_CLASS + 1)}
        columns.append([ids.get(name, NO_CLASS) for name in names])
    return np.array(columns).T


class AuxiliaryHead(nn.Module):
    """Mock praise and mock abuse use different words, so each pair of a label and a class has a logit."""

    def __init__(self, input_size: int, task_count: int, class_count: int) -> None:
        super().__init__()
        self._shape = task_count, -1, class_count
        self.classes = nn.Linear(input_size, task_count * class_count)
        self.pairs = nn.Linear(input_size, task_count * 2 * class_count)

    def forward(self, hidden: Tensor, logits: Tensor) -> Tensor:
        """Return [..., task, label, class]. Each pair's logit includes its class's and its label's."""
        labels = torch.stack([-logits, logits], -1)[..., None, :, None] / 2
        return labels + sum(layer(hidden).unflatten(-1, self._shape) for layer in (self.classes, self.pairs))
