"""Fits a model, its threshold and its calibration to examples in memory."""

from threadpoolctl import threadpool_limits

from dravidian_sarcasm.training.adaptation import adapt_model
from dravidian_sarcasm.training.augmentation import build_transfer_set
from dravidian_sarcasm.training.distillation import (
    compute_ensemble_logits,
    train_student,
)
from dravidian_sarcasm.training.recipes import Recipe
from dravidian_sarcasm.training.splits import split_holdout
from dravidian_sarcasm.training.supervised import FitOptions, FitResult, join_model_inputs, train_supervised
from dravidian_sarcasm.training.threshold import fit_calibration, tune_threshold
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource


def fit_model(
    examples: Examples, recipe: Recipe, options: FitOptions, tuning: Examples | None = None
) -> FitResult:
    """Train a model.

    Args:
        examples: The labelled comments.
        recipe: The model and its training settings.
        options: The language, the seed, the initial checkpoint and any extra data.
        tuning: Held-out rows for the threshold and the calibration. The default is 10% of `examples`,
            or for an ensemble, its out-of-fold scores. An initial checkpoint always uses out-of-fold scores.

    Returns:
        The trained module, whose score is 0.5 at the tuned threshold.

    Raises:
        InputError: The encoder cannot be loaded.
    """
    with threadpool_limits(recipe.optimizer.threads):
        if options.initial_checkpoint:
            return adapt_model(examples, recipe, options)
        if recipe.distillation:
            transfer_set = build_transfer_set(examples, options.unlabeled_texts, recipe.distillation)
            teacher_logits, logits = compute_ensemble_logits(examples, transfer_set, recipe, options)
            module, history = train_student(transfer_set, teacher_logits, recipe, options)
        else:
            if tuning is None:
                examples, tuning = split_holdout(examples, options.seed)
            module, history = train_supervised(examples, tuning, recipe, options)
        if tuning is not None:
            logits = module.predict_logits(module.encode_texts(join_model_inputs(tuning, options)))
    scored = examples if tuning is None else tuning
    labels = scored.labels
    threshold = tune_threshold(logits, labels) if recipe.tune_threshold else 0.0
    module.shift_output_bias(threshold)
    if options.uses_context:
        module.tokenizer.uses_context = True
    is_real = scored.label_sources != LabelSource.MODEL_WRITTEN  # written rows are half sarcastic by design
    calibration = fit_calibration(logits[is_real] - threshold, labels[is_real])
    return FitResult(module, history, threshold, calibration, len(examples), len(tuning or ()))
