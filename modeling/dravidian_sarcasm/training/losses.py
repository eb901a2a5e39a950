"""The BiLSTM's losses.

A batch may have two forward passes, each with its own dropout. Penalizing their divergence (R-Drop, Liang
et al., 2021) stops the model from fitting a noisy label through one rare n-gram.
"""

from torch import Tensor
from torch.nn import functional


def _compute_symmetric_kl(probabilities: Tensor, logits: Tensor) -> Tensor:
    """Return the divergence between the first and last pass, averaged over comments."""
    return ((probabilities[0] - probabilities[-1]) * (logits[0] - logits[-1])).sum() / (2 * logits.shape[1])


def compute_label_loss(logits: Tensor, targets: Tensor, weights: Tensor, consistency_weight: float) -> Tensor:
    """`logits` is [pass, comment]."""
    loss = functional.binary_cross_entropy_with_logits(logits, targets.expand_as(logits), weights)
    return loss + consistency_weight * _compute_symmetric_kl(logits.sigmoid(), logits)


def compute_auxiliary_loss(
    logits: Tensor, labels: Tensor, classes: Tensor, consistency_weight: float
) -> Tensor:
    """`logits` is [pass, comment, task, label, class], and `classes` is [comment, task]."""
    pass_count, comment_count = logits.shape[:2]
    pairs = labels.long().unsqueeze(1) * logits.shape[4] + classes
    logits = logits.flatten(3)
    total = functional.cross_entropy(
        logits.flatten(0, 2), pairs.flatten().repeat(pass_count), reduction="sum"
    )
    divergence = _compute_symmetric_kl(logits.softmax(3), logits)
    return total / (pass_count * comment_count) + consistency_weight * divergence


def compute_distillation_loss(logits: Tensor, teacher_probabilities: Tensor) -> Tensor:
    """Squared error in log-odds, so that a teacher's confident scores weigh as much as its uncertain ones."""
    return functional.mse_loss(logits, teacher_probabilities.logit(1e-6))
