"""Adapts a trained model to new comments, with its epochs and learning rate chosen by cross-validation."""

import copy
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import logit
from transformers import set_seed

from dravidian_sarcasm.evaluation.scores import compute_macro_f1
from dravidian_sarcasm.training.adaptation_replay import (
    LinkFunction,
    ReplayModule,
    SelectedInputs,
    create_replay_texts,
)
from dravidian_sarcasm.training.batches import BatchLoader
from dravidian_sarcasm.training.recipes import OptimizerSettings, Recipe
from dravidian_sarcasm.training.splits import HOLDOUT_FOLD_COUNT, assign_folds
from dravidian_sarcasm.training.supervised import FitOptions, FitResult, create_module
from dravidian_sarcasm.training.threshold import fit_calibration, tune_threshold
from dravidian_sarcasm.training.trainer import train_module
from dravidian_sarcasm.training_record import EpochRecord
from dravidian_sarcasm_data.corpora.types import Examples

logger = logging.getLogger(__name__)

FOLD_COUNT = 3
MIN_BATCH_SIZE, MAX_BATCH_SIZE, MIN_STEPS_PER_EPOCH = 4, 32, 8
MIN_SLOPE = 0.2  # the embeddings must move by the inverse of the slope
# The best threshold for macro-F1 lies between the prior and even odds, near the prior for a weak model.
PRIOR_WEIGHT = 0.85
MIN_THRESHOLD_GAIN = 0.02


@dataclass(frozen=True)
class AdaptationSettings:
    max_epochs: int
    learning_rates: tuple[tuple[float, float], ...]  # each of the layers, and of the sparse embeddings
    max_cross_validation_rows: int = 3_000  # with more, one held-out fold is precise enough
    replays_per_row: int = 8
    ngram_dropout: float | None = None


# By recipe name.
ADAPTATION_SETTINGS = {
    # With frozen layers and high dropout, the n-gram rows train like a regularized linear model.
    # Higher rates forget more, which cross-validation on the new comments cannot detect.
    "subword": AdaptationSettings(8, ((0.0, 0.03), (0.0, 0.06)), ngram_dropout=0.7),
    "paper": AdaptationSettings(4, ((3e-4, 0.0), (1e-3, 0.0)), max_cross_validation_rows=1_000),
    "transformer": AdaptationSettings(3, ((2e-5, 0.0), (5e-5, 0.0)), 300, replays_per_row=1),
}


class _Adapter:
    """Trains the initial model on subsets of `examples`. Each call of `train` starts from its weights."""

    def __init__(
        self, examples: Examples, recipe: Recipe, settings: AdaptationSettings, options: FitOptions
    ) -> None:
        self._examples, self._balance, self._options = examples, recipe.balance, options
        # New vocabulary changes the scores slightly, so the targets come from the model without it.
        initial = create_module(recipe, [], options)
        replay_count = settings.replays_per_row * max(len(examples), 100)
        replay_texts = create_replay_texts(initial, options.language, replay_count, options.seed)
        self._replay_logits = initial.predict_logits(initial.encode_texts(replay_texts))
        self.module = initial if recipe.encoder else create_module(recipe, examples.texts, options)
        self._initial_weights = copy.deepcopy(self.module.state_dict())
        self._inputs = self.module.encode_texts(examples.texts + replay_texts)
        self._ngram_dropout = settings.ngram_dropout

        labels = examples.labels
        logits = self.module.predict_logits(SelectedInputs(self._inputs, np.arange(len(examples))))
        calibration = fit_calibration(logits, labels)
        has_prior = recipe.tune_threshold and recipe.balance == "none"
        self.link = LinkFunction(
            slope=min(max(calibration.slope, MIN_SLOPE), 1) if calibration else 0.5,
            intercept=PRIOR_WEIGHT * float(logit(labels.mean())) if has_prior else 0.0,
        )

    def train(
        self, optimizer: OptimizerSettings, is_held_out: np.ndarray, stage: str, state_directory: Path | None
    ) -> tuple[list[EpochRecord], np.ndarray]:
        """Return the learning curves, and the held-out logits as [epoch, row]."""
        rows, held_out_rows = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
        self.module.load_state_dict(self._initial_weights)
        set_seed(self._options.seed)
        module, config = ReplayModule(self.module, self.link), self.module.model.config
        inputs = SelectedInputs(self._inputs, rows, self._replay_logits)
        targets = self._examples.targets[rows]
        tuning = SelectedInputs(self._inputs, held_out_rows), self._examples.labels[held_out_rows]
        if self._ngram_dropout is not None:
            config.ngram_dropout = self._ngram_dropout
        history = train_module(
            module,
            BatchLoader(inputs, targets, optimizer.batch_size, self._options.seed, self._balance),
            optimizer,
            stage=stage,
            tuning=tuning if len(held_out_rows) else None,
            state_directory=state_directory,
            device=self._options.device,
        )
        return history, np.array(module.held_out_logits)


@contextmanager
def _suppress_epoch_logs() -> Iterator[None]:
    trainer_logger = logging.getLogger(train_module.__module__)
    level = trainer_logger.level
    trainer_logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        trainer_logger.setLevel(level)


def _select_threshold(logits: np.ndarray, labels: np.ndarray) -> float:
    """Keep the initial threshold unless another is clearly better: a shift applies to the old domain too."""
    threshold = tune_threshold(logits, labels)
    gain = compute_macro_f1(labels, logits >= threshold) - compute_macro_f1(labels, logits >= 0)
    return threshold if gain > max(MIN_THRESHOLD_GAIN, len(labels) ** -0.5) else 0.0


def adapt_model(examples: Examples, recipe: Recipe, options: FitOptions) -> FitResult:
    """Fit `options.initial_checkpoint` to all of `examples`.

    The epochs, the learning rate, the threshold and the calibration all come from out-of-fold scores.
    """
    settings = ADAPTATION_SETTINGS[recipe.name]
    is_small = len(examples) <= settings.max_cross_validation_rows
    folds = assign_folds(examples, FOLD_COUNT if is_small else HOLDOUT_FOLD_COUNT, options.seed)
    # A fold is usable if the other folds have both labels.
    held_out_masks = [
        folds == fold
        for fold in range(FOLD_COUNT if is_small else 1)
        if fold in folds and len(set(examples.labels[folds != fold])) == 2
    ]
    labels = np.concatenate([examples.labels[mask] for mask in held_out_masks])
    batch_size = min(MAX_BATCH_SIZE, max(MIN_BATCH_SIZE, math.ceil(len(examples) / MIN_STEPS_PER_EPOCH)))
    # With a constant rate, one run of max_epochs also gives the result of every shorter run.
    candidates = [
        replace(
            recipe.optimizer,
            epochs=options.adaptation_epochs or settings.max_epochs,
            batch_size=batch_size,
            learning_rate=learning_rate,
            embedding_learning_rate=embedding_learning_rate,
            schedule="constant",
            warmup_fraction=0.0,
        )
        for learning_rate, embedding_learning_rate in settings.learning_rates
    ]
    adapter = _Adapter(examples, recipe, settings, options)
    candidate_logits = []
    for index, candidate in enumerate(candidates, 1):
        stage = f"cross-validation-{index}"
        logger.info("cross-validating learning rate %d of %d", index, len(candidates))
        with _suppress_epoch_logs():
            fold_logits = [adapter.train(candidate, mask, stage, None)[1] for mask in held_out_masks]
        candidate_logits.append(np.hstack(fold_logits))
    logits = np.array(candidate_logits)  # [candidate, epoch, row]
    # Balanced training has no prior, so its loss is compared with equal class weights.
    weights = None if recipe.balance == "none" else 1 / np.bincount(labels)[labels]
    losses = np.average(adapter.link.compute_losses(logits, labels), axis=2, weights=weights)
    first_epoch = (options.adaptation_epochs or 1) - 1
    best_index, best_epoch = divmod(int(losses[:, first_epoch:].argmin()), losses.shape[1] - first_epoch)
    optimizer = replace(candidates[best_index], epochs=first_epoch + best_epoch + 1)
    logger.info(
        "cross-validation chose %d epoch(s) at a learning rate of %g",
        optimizer.epochs,
        optimizer.embedding_learning_rate or optimizer.learning_rate,
    )

    history, _ = adapter.train(optimizer, np.zeros(len(examples), bool), "model", options.state_directory)
    for record, loss, epoch_logits in zip(history, losses[best_index], logits[best_index], strict=False):
        record["tuning_loss"] = float(loss)
        record["tuning_macro_f1"] = compute_macro_f1(labels, epoch_logits >= 0)
    best_logits = logits[best_index, optimizer.epochs - 1]
    threshold = _select_threshold(best_logits, labels) if recipe.tune_threshold else 0.0
    adapter.module.shift_output_bias(threshold)
    calibration = fit_calibration(best_logits - threshold, labels)
    return FitResult(adapter.module, history, threshold, calibration, len(examples), len(labels), optimizer)
