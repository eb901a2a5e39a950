"""Trains a small BiLSTM student on teachers' scores of real and spliced comments."""

import logging
import os
from dataclasses import replace
from itertools import compress

import numpy as np
from joblib import Parallel, delayed
from scipy.special import expit
from threadpoolctl import threadpool_limits

from dravidian_sarcasm.training.augmentation import SPLICE_CATEGORY
from dravidian_sarcasm.training.batches import BatchLoader
from dravidian_sarcasm.training.bilstm_module import BiLstmModule
from dravidian_sarcasm.training.heads import PEOPLE_LABELED_SOURCES, SECONDARY_SOURCES, assign_heads
from dravidian_sarcasm.training.linear_teacher import compute_linear_logits
from dravidian_sarcasm.training.module import ClassifierModule
from dravidian_sarcasm.training.recipes import Recipe
from dravidian_sarcasm.training.soft_labels import fit_soft_logistic
from dravidian_sarcasm.training.splits import assign_folds
from dravidian_sarcasm.training.supervised import (
    FitOptions,
    add_script_variants,
    create_module,
    train_supervised,
)
from dravidian_sarcasm.training.trainer import train_module
from dravidian_sarcasm.training_record import EpochRecord
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource

logger = logging.getLogger(__name__)

MIN_PARALLEL_ROWS = 5_000  # with fewer, starting a process takes longer than training a teacher
MAX_WORKERS = 4  # each takes about 1 GB


def _score_with_fold_teacher(
    fold: int,
    folds: np.ndarray,
    examples: Examples,
    transfer_set: Examples,
    recipe: Recipe,
    options: FitOptions,
) -> np.ndarray:
    options = replace(options, seed=(options.seed * (folds.max().item() + 1) + fold) % 2**32)
    with threadpool_limits(recipe.optimizer.threads):
        fitted, held_out = examples.select(folds != fold), examples.select(folds == fold)
        teacher, _ = train_supervised(fitted, held_out, recipe, options, f"teacher-{fold + 1}")
        logits = teacher.predict_logits(teacher.encode_texts(transfer_set.texts))
        # People's labels follow a similar definition, so on their texts their head counts for half.
        for source in PEOPLE_LABELED_SOURCES:
            if (is_source := transfer_set.label_sources == source).any():
                assert isinstance(teacher, BiLstmModule)
                head, output = SECONDARY_SOURCES.index(source), teacher.model.output
                output.weight.data[0], output.bias.data[0] = (
                    teacher.secondary_heads.weight.data[head],
                    teacher.secondary_heads.bias.data[head],
                )
                source_logits = teacher.predict_logits(
                    teacher.encode_texts(transfer_set.select(is_source).texts)
                )
                logits[is_source] = (logits[is_source] + source_logits) / 2
        return logits


def compute_ensemble_logits(
    examples: Examples, transfer_set: Examples, recipe: Recipe, options: FitOptions
) -> tuple[np.ndarray, np.ndarray]:
    """Return the blended teachers' log-odds for `transfer_set`, and their out-of-fold ones for `examples`.

    Each BiLSTM and linear teacher leaves out one fold.
    """
    assert recipe.distillation
    folds = assign_folds(examples, recipe.distillation.fold_count, options.seed)
    teacher_recipe = replace(
        recipe.distillation.teacher, balance=recipe.balance, min_comment_count=2
    )  # a teacher's vocabulary is never published
    worker_count = min(MAX_WORKERS, os.process_cpu_count() or 1) if len(examples) >= MIN_PARALLEL_ROWS else 1
    jobs = (
        delayed(_score_with_fold_teacher)(fold, folds, examples, transfer_set, teacher_recipe, options)
        for fold in range(folds.max() + 1)
    )
    bilstm_logits = []
    for fold_logits in Parallel(worker_count, return_as="generator")(jobs):
        bilstm_logits.append(fold_logits)
        logger.info("trained teacher %d of %d", len(bilstm_logits), folds.max() + 1)
    # The linear teacher has one head, so it leaves out the shared task's labels in a mixture.
    is_primary = assign_heads(examples.label_sources) == 0
    is_used = is_primary | (examples.label_sources != LabelSource.SHARED_TASK)
    teachers = [
        np.array(bilstm_logits),
        compute_linear_logits(transfer_set.texts, examples.targets, folds, is_used),
    ]
    logits = np.dstack(teachers)  # [fold, text, teacher]
    out_of_fold = logits[folds, np.arange(len(examples))]
    blend = fit_soft_logistic(out_of_fold[is_primary], examples.targets[is_primary])
    return blend.decision_function(logits.mean(0)), blend.decision_function(out_of_fold)


def train_student(
    transfer_set: Examples, teacher_logits: np.ndarray, recipe: Recipe, options: FitOptions
) -> tuple[ClassifierModule, list[EpochRecord]]:
    """Fit a new model to `teacher_logits`. A script variant has the target of its original."""
    texts, rows = add_script_variants(transfer_set.texts, recipe, options)
    # A splice repeats its sources' words, so only real comments count toward the vocabulary.
    is_real = transfer_set.categories[rows] != SPLICE_CATEGORY
    student = create_module(recipe, list(compress(texts, is_real)), options)
    targets = expit(teacher_logits[rows])
    history = train_module(
        student,
        BatchLoader(student.encode_texts(texts), targets, recipe.optimizer.batch_size, options.seed),
        recipe.optimizer,
        stage="student",
        state_directory=options.state_directory,
        device=options.device,
    )
    return student, history
