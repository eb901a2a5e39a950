"""Creates a module for a recipe, and trains it on labelled examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from transformers import set_seed

from dravidian_sarcasm.bilstm.context import CONTEXT_SEPARATOR, join_context
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.training.auxiliary import AuxiliaryLabels, encode_auxiliary_labels
from dravidian_sarcasm.training.batches import BatchLoader
from dravidian_sarcasm.training.bilstm_module import BiLstmModule
from dravidian_sarcasm.training.encoder_module import EncoderModule
from dravidian_sarcasm.training.heads import assign_heads
from dravidian_sarcasm.training.module import ClassifierModule
from dravidian_sarcasm.training.recipes import OptimizerSettings, Recipe
from dravidian_sarcasm.training.script_variants import create_script_variants, has_native_script
from dravidian_sarcasm.training.trainer import train_module
from dravidian_sarcasm.training_record import EpochRecord
from dravidian_sarcasm_data.corpora.types import Examples

MIN_STEPS_PER_EPOCH = 50  # a small file gets smaller batches, or there would be too few updates


@dataclass(frozen=True)
class FitOptions:
    """Everything that a fit needs besides its examples and its recipe."""

    language: str
    seed: int = 0
    initial_checkpoint: Path | None = None
    state_directory: Path | None = None  # makes the fit resumable
    device: str | None = None
    auxiliary_labels: AuxiliaryLabels = field(default_factory=dict)
    unlabeled_texts: Sequence[str] = ()
    uses_context: bool = False
    adaptation_epochs: int | None = None  # with `initial_checkpoint`; the default is cross-validated


@dataclass(frozen=True)
class FitResult:
    module: ClassifierModule  # its output bias already includes `threshold`
    history: list[EpochRecord]
    threshold: float
    calibration: Calibration | None
    fitted_count: int
    tuning_count: int
    optimizer: OptimizerSettings | None = None  # if cross-validation replaced the recipe's


def create_module(recipe: Recipe, texts: Sequence[str], options: FitOptions) -> ClassifierModule:
    """Create the untrained or initial module, with a vocabulary fitted to `texts`."""
    set_seed(options.seed)
    checkpoint = options.initial_checkpoint
    if recipe.encoder:
        return EncoderModule(
            str(checkpoint or recipe.encoder), options.language, keep_head=checkpoint is not None
        )
    if checkpoint:
        return BiLstmModule.load(checkpoint, recipe, texts, options.language)
    return BiLstmModule.create(recipe, texts, options.language)


def add_script_variants(
    texts: list[str], recipe: Recipe, options: FitOptions
) -> tuple[list[str], np.ndarray]:
    """Append each text in the other script, if the recipe asks for it. Also return each text's source row."""
    rows = np.arange(len(texts))
    if not (recipe.both_scripts and has_native_script(options.language)):
        return texts, rows
    return texts + create_script_variants(texts, options.language, options.seed), np.tile(rows, 2)


def join_model_inputs(examples: Examples, options: FitOptions) -> list[str]:
    """Return the texts that the model reads: the comments, joined to their contexts if it uses them."""
    return (
        join_context(examples.texts, examples.contexts.tolist()) if options.uses_context else examples.texts
    )


def train_supervised(
    examples: Examples, tuning: Examples, recipe: Recipe, options: FitOptions, stage: str = "model"
) -> tuple[ClassifierModule, list[EpochRecord]]:
    """Train on `examples`. `tuning` is used only for the learning curves."""
    texts, rows = add_script_variants(join_model_inputs(examples, options), recipe, options)
    vocabulary_texts = texts
    if options.uses_context:
        # Joined texts are normalized, which hides addresses from redaction. A shared context counts once.
        vocabulary_texts = [*(f"{text} {CONTEXT_SEPARATOR}" for text in examples.texts), *examples.contexts]
    module = create_module(recipe, vocabulary_texts, options)
    columns = {}
    if isinstance(module, BiLstmModule):
        if (heads := assign_heads(examples.label_sources)).any():
            columns["heads"] = heads[rows]
        if recipe.auxiliary_weight and options.auxiliary_labels:
            columns["auxiliary_classes"] = encode_auxiliary_labels(options.auxiliary_labels, examples.texts)[
                rows
            ]
            module.add_auxiliary_head(columns["auxiliary_classes"])
    batch_size = min(recipe.optimizer.batch_size, max(4, math.ceil(len(texts) / MIN_STEPS_PER_EPOCH)))
    history = train_module(
        module,
        BatchLoader(
            module.encode_texts(texts),
            examples.targets[rows],
            batch_size,
            options.seed,
            recipe.balance,
            columns,
        ),
        recipe.optimizer,
        stage=stage,
        tuning=(module.encode_texts(join_model_inputs(tuning, options)), tuning.labels),
        state_directory=options.state_directory,
        device=options.device,
    )
    return module, history
