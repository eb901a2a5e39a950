"""AdamW for the layers, and row-wise Adagrad for embeddings that have sparse gradients."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

from dravidian_sarcasm.training.recipes import OptimizerSettings

KERAS_EPSILON = 1e-7


class SparseEmbeddingAdamW(torch.optim.AdamW):
    """A step updates only the embedding rows that occur in the batch, a few percent of them."""

    def __init__(
        self, layers: Iterable[nn.Parameter], embeddings: nn.Parameter | None, settings: OptimizerSettings
    ) -> None:
        super().__init__(
            layers, settings.learning_rate, eps=KERAS_EPSILON, weight_decay=settings.weight_decay, fused=True
        )
        if embeddings is not None:
            self.add_param_group(
                {"params": [embeddings], "lr": settings.embedding_learning_rate, "fused": False}
            )

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups[1:]:
            (embeddings,) = group["params"]
            sparse_gradient, embeddings.grad = embeddings.grad, None
            # The model gathers each row once, so there are no duplicate indices to coalesce.
            rows, gradients = sparse_gradient._indices()[0], sparse_gradient._values()
            state = self.state[embeddings]
            if not state:
                state.update(step=torch.tensor(0.0), squares=torch.full_like(embeddings[:, 0], 1e-10))
            state["squares"].index_add_(0, rows, gradients.square().mean(1))
            updates = gradients * (group["lr"] * state["squares"][rows].rsqrt()).unsqueeze(1)
            embeddings.index_copy_(0, rows, embeddings.index_select(0, rows) - updates)
        super().step(closure)
