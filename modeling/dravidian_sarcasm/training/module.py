"""The interfaces between the training loop and the models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dravidian_sarcasm.training.batches import EncodedTexts


class TrainingModule(nn.Module, ABC):
    """A model and its tokenizer, with the loss that trains them."""

    model: Any
    tokenizer: Any

    @abstractmethod
    def encode_texts(self, texts: Sequence[str]) -> EncodedTexts: ...

    @abstractmethod
    def compute_logits(self, **inputs: Tensor) -> Tensor:
        """Return each comment's log-odds of being sarcastic."""

    def get_sparse_embeddings(self) -> nn.Parameter | None:
        return None

    def compute_loss(self, targets: Tensor, weights: Tensor, **inputs: Tensor) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(self.compute_logits(**inputs), targets, weights)

    def forward(self, **batch: Tensor) -> dict[str, Tensor]:
        batch.pop("num_items_in_batch", None)
        return {"loss": self.compute_loss(**batch)}

    @torch.no_grad()
    def predict_logits(self, inputs: EncodedTexts, batch_size: int = 256) -> np.ndarray:
        self.eval()
        order, device = inputs.lengths.argsort(kind="stable"), self.model.device
        parts = []
        for start in range(0, len(order), batch_size):
            batch = inputs.collate(order[start : start + batch_size])
            parts.append(self.compute_logits(**{name: values.to(device) for name, values in batch.items()}))
        return torch.cat(parts).float().cpu().numpy()[order.argsort()]


class ClassifierModule(TrainingModule):
    """A module that is saved as a checkpoint."""

    @abstractmethod
    def shift_output_bias(self, threshold: float) -> None:
        """Subtract `threshold` from the log-odds, so that a score of 0.5 falls at it."""

    @abstractmethod
    def save(self, checkpoint_directory: Path) -> None: ...
