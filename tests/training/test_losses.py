import numpy as np
import pytest
import torch
from scipy.special import expit
from torch.distributions import Bernoulli, Categorical, kl_divergence
from torch.nn import functional
from torch.testing import assert_close

from dravidian_sarcasm.evaluation.scores import compute_macro_f1
from dravidian_sarcasm.training.auxiliary import AuxiliaryHead
from dravidian_sarcasm.training.batches import BatchLoader
from dravidian_sarcasm.training.heads import assign_heads
from dravidian_sarcasm.training.losses import (
    compute_auxiliary_loss,
    compute_distillation_loss,
    compute_label_loss,
)
from dravidian_sarcasm.training.threshold import fit_calibration, tune_threshold


def create_noise(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(0))


def compute_symmetric_kl(first, second):
    return (kl_divergence(first, second) + kl_divergence(second, first)) / 2


def test_label_loss_of_one_pass_is_weighted_cross_entropy():
    logits, labels, weights = create_noise(1, 3), torch.tensor([0.0, 1, 1]), torch.tensor([1.5, 0.75, 0.75])
    expected = functional.binary_cross_entropy_with_logits(logits[0], labels, weights)
    assert_close(compute_label_loss(logits, labels, weights, 3.0), expected)


def test_consistency_loss_penalizes_divergence():
    logits, labels, weights = create_noise(2, 3), torch.tensor([0.0, 1, 1]), torch.ones(3)
    penalty = compute_label_loss(logits, labels, weights, 3.0) - compute_label_loss(
        logits, labels, weights, 0.0
    )
    assert_close(penalty, 3 * compute_symmetric_kl(*(Bernoulli(logits=row) for row in logits)).mean())


def test_auxiliary_loss_scores_each_pair_of_label_and_class():
    logits, labels = create_noise(2, 3, 2, 2, 4), torch.tensor([1.0, 0, 0])
    classes = torch.tensor([[1, 3], [3, 3], [0, 2]])
    losses = -logits.flatten(3).log_softmax(3).mean(0).view(3, 2, 2, 4)
    pairs = [(0, 0, 1, 1), (0, 1, 1, 3), (1, 0, 0, 3), (1, 1, 0, 3), (2, 0, 0, 0), (2, 1, 0, 2)]
    divergence = compute_symmetric_kl(*(Categorical(logits=row.flatten(2)) for row in logits))
    expected = (sum(losses[pair] for pair in pairs) + 2 * divergence.sum()) / 3
    assert_close(compute_auxiliary_loss(logits, labels, classes, 2.0), expected)


def test_auxiliary_head_shifts_every_class_by_output_logit():
    head, hidden, logits = (
        AuxiliaryHead(5, task_count=3, class_count=11),
        create_noise(2, 3, 5),
        create_noise(2, 3),
    )
    shifts = head(hidden, logits) - head(hidden, torch.zeros(2, 3))
    differences = shifts[..., 1, :] - shifts[..., 0, :]
    assert_close(differences, logits[..., None, None].expand(2, 3, 3, 11))


def test_distillation_loss_is_zero_at_teacher_and_finite_at_extremes():
    logits = create_noise(5)
    assert compute_distillation_loss(logits, logits.sigmoid()) < 1e-6
    assert 0 < compute_distillation_loss(logits[:2], torch.tensor([0.0, 1.0])) < torch.inf


def test_heads_separate_label_sources_only_in_a_mixture():
    sources = np.array(["model_labelled", "model_written", "shared_task", "isarcasmeval"])
    assert assign_heads(sources).tolist() == [0, 0, 1, 3]
    assert assign_heads(sources[2:3]).tolist() == [0]


def test_tuned_threshold_and_calibration_generalize():
    generator = np.random.default_rng(0)
    logits = generator.normal(-2.5, 1.5, 60_000)
    labels = (generator.random(len(logits)) < expit(logits)).astype(int)

    def compute_held_out_f1(threshold):
        return compute_macro_f1(labels[2000:], (logits[2000:] >= threshold).astype(int))

    tuned_f1 = compute_held_out_f1(tune_threshold(logits[:2000], labels[:2000]))
    assert tuned_f1 > max(map(compute_held_out_f1, np.linspace(-3, 1, 41))) - 0.005
    assert tuned_f1 > compute_held_out_f1(0) + 0.02
    distorted = 2 * logits + 1
    probabilities = fit_calibration(distorted[:20_000], labels[:20_000]).compute_probabilities(
        expit(distorted)
    )
    assert np.abs(probabilities - expit(logits)).mean() < 0.02


@pytest.mark.parametrize(
    ("mode", "expected_weights"),
    [("none", [30, 10]), ("weights", [20, 20]), ("oversample", [30, 30]), ("undersample", [10, 10])],
)
def test_batch_loader_balances_label_weights(mode, expected_weights):
    class EmptyInputs:
        lengths = np.arange(40)

        def collate(self, rows):
            return {}

    batches = BatchLoader(EmptyInputs(), np.repeat([0, 1], [30, 10]), 8, seed=0, balance=mode)
    targets, weights = (torch.cat([batch[name] for batch in batches]) for name in ("targets", "weights"))
    assert np.bincount(targets.long(), weights) == pytest.approx(expected_weights)
    assert len(list(batches)) == len(batches)
