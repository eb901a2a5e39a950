"""Evaluates predictions files against a gold file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dravidian_sarcasm.evaluation.comparison import compare
from dravidian_sarcasm.evaluation.joining import align_rows
from dravidian_sarcasm.evaluation.resampling import RESAMPLES
from dravidian_sarcasm.evaluation.results import Evaluation, evaluate_labels
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.predictions import read_predictions
from dravidian_sarcasm_data.comments.reading import Comments, read_comments
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, UNLABELED


def get_display_names(paths: Sequence[str | Path]) -> list[str]:
    """Return the base names, or the paths if two base names are equal."""
    names = [Path(path).name or str(path) for path in paths]
    return names if len(set(names)) == len(names) else list(map(str, paths))


def evaluate_files(
    gold: str | Path,
    *predictions: str | Path,
    options: ReadOptions | None = None,
    gold_id_column: str | None = None,
    gold_label_column: str | None = None,
    gold_sheet: str | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    **option_overrides: Any,
) -> list[Evaluation]:
    """Evaluate each predictions file, and test the later ones against the first.

    Args:
        gold: The file of gold labels.
        *predictions: One file for each system.
        options: How to read the files. `text_column` applies only to `gold`, and `id_column` and
            `label_column` only to `predictions`.
        gold_id_column: The id column of `gold`.
        gold_label_column: The label column of `gold`.
        gold_sheet: The sheet of `gold`, if it differs from `options.sheet`.
        resamples: The number of resamples of each interval and test, from 100 to 1,000,000.
        seed: The non-negative seed of the resampling.
        **option_overrides: Fields of `ReadOptions`, which replace those of `options`.

    Returns:
        One evaluation for each predictions file, in order.

    Raises:
        InputError: A file is unreadable or ambiguous, or its rows do not match those of `gold`.
    """
    if not predictions:
        raise InputError("there is nothing to score; give a predictions file after the gold file")
    options = replace(options or ReadOptions(), **option_overrides)
    # A named id column rules out a join by order.
    required = ("label", "id") if options.id_column or gold_id_column else ("label",)
    gold_options = replace(
        options, id_column=gold_id_column, label_column=gold_label_column, sheet=gold_sheet or options.sheet
    )
    try:
        gold_comments = read_comments(gold, gold_options, require=required)
    except InputError as error:
        if error.parameter in ("id_column", "label_column") or (error.parameter == "sheet" and gold_sheet):
            error.parameter = f"gold_{error.parameter}"
            error.args = (error.format_message(str),)
        raise
    [gold_name] = get_display_names([gold])
    evaluations = []
    for path, name in zip(predictions, get_display_names(predictions), strict=True):
        system = read_predictions(path, options, require=required, text_column=None)
        evaluations.append(_evaluate_system(gold_comments, system, name, gold_name, resamples, seed))
    return compare(evaluations, resamples=resamples, seed=seed)


def _evaluate_system(
    gold: Comments, system: Comments, name: str, gold_name: str, resamples: int, seed: int
) -> Evaluation:
    assert gold.labels is not None and system.labels is not None
    gold_indices = np.flatnonzero(gold.labels != UNLABELED)
    if not len(gold_indices):
        raise InputError(f"{gold.file} has no labelled row; give a file with gold labels first")
    system_indices = align_rows(gold, system, gold_indices)
    predicted = system.labels[system_indices]
    scores = None if system.scores is None else system.scores[system_indices]
    has_no_label = predicted == UNLABELED
    # `predict` leaves both the label and the score empty on a row that it does not score.
    if (is_invalid := has_no_label if scores is None else has_no_label & ~np.isnan(scores)).any():
        raise InputError(
            f"{system.describe_row(system_indices[is_invalid][0])}: the predicted label is missing "
            f"({is_invalid.sum():,} in all); use {LABELS[1]} or {LABELS[0]}"
        )
    notes = []
    if gold.ids is None or system.ids is None:
        notes.append(f"rows were joined by order, as {gold_name if gold.ids is None else name} has no ids")
    if has_no_label.any():
        notes.append(
            f"rows with neither label nor score count as {LABELS[0]}: {has_no_label.sum():,} of them"
        )
    if scores is not None and (unscored_count := (np.isnan(scores) & ~has_no_label).sum()):
        notes.append(f"rows with a label but no score rank last: {unscored_count:,} of them")
    if np.array_equal(predicted, gold.labels[gold_indices]):
        notes.append("every label equals the gold one; check which label column was read as the predictions")
    source, text_indices = (system, system_indices) if gold.texts is None else (gold, gold_indices)
    texts, display_texts = (
        column and [column[index] for index in text_indices]
        for column in (source.texts, source.display_texts)
    )
    evaluation = evaluate_labels(
        gold.labels[gold_indices],
        np.where(has_no_label, 0, predicted),
        name=name,
        rows=gold_name,
        scores=scores,
        texts=texts,
        resamples=resamples,
        seed=seed,
    )
    # The slices use the scored texts, and the report quotes them as they were typed.
    scored = replace(evaluation.scored, texts=display_texts or texts)
    return replace(evaluation, scored=scored, unlabelled=len(gold) - len(gold_indices), notes=notes)
