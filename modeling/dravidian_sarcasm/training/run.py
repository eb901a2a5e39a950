"""The training run that every recipe shares: load the data, fit, save the checkpoint and report."""

import hashlib
import platform
import shutil
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from dravidian_sarcasm.evaluation.html_report import write_html
from dravidian_sarcasm.evaluation.results import Evaluation, evaluate_labels
from dravidian_sarcasm.inference.detector import Detector
from dravidian_sarcasm.inference.devices import resolve_device
from dravidian_sarcasm.training.adaptation_report import (
    AdaptationReport,
    build_adaptation_report,
    compute_tfidf_scores,
)
from dravidian_sarcasm.training.config import TrainingConfig
from dravidian_sarcasm.training.datasets import (
    TrainingData,
    load_general_data,
    load_task_data,
    load_user_data,
)
from dravidian_sarcasm.training.duplicates import compute_exact_groups
from dravidian_sarcasm.training.fitting import fit_model
from dravidian_sarcasm.training.saving import save_checkpoint
from dravidian_sarcasm.training.splits import HOLDOUT_FOLD_COUNT, split_holdout
from dravidian_sarcasm.training.supervised import FitOptions, FitResult
from dravidian_sarcasm.training_record import (
    DataRecord,
    TrainingRecord,
    read_training_record,
    write_training_record,
)
from dravidian_sarcasm.version import __version__
from dravidian_sarcasm_data.comments.predictions import write_submission
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.filesystem import write_directory_atomically
from dravidian_sarcasm_data.labels import UNLABELED

LIBRARIES = ("torch", "transformers", "tokenizers", "datasets", "onnxruntime", "numpy", "scikit-learn")
ADAPTATION_HOLDOUT_FOLD_COUNT = 5  # 10% of a small file is too few rows to compare models on
SOURCE_DESCRIPTIONS = {
    LabelSource.MODEL_LABELED: "the model-labelled comments",
    LabelSource.MODEL_WRITTEN: "the model-written comments",
    LabelSource.TAMIL_POLITICAL: "the political tweets, labelled by people,",
    LabelSource.ISARCASMEVAL: "the iSarcasmEval tweets, labelled by their authors,",
}


@dataclass(frozen=True)
class TrainingResult:
    evaluation: Evaluation
    without_overlap: Evaluation | None  # the same rows, less the comments that also occur in training
    test: Evaluation | None  # only if the shared task's test split has labels
    other_sources: dict[str, Evaluation]  # the general dataset's other label sources
    adaptation: AdaptationReport | None = None  # only with an initial checkpoint


def require_unused_output(output_directory: Path) -> None:
    if output_directory.exists() and (not output_directory.is_dir() or any(output_directory.iterdir())):
        message = f"{output_directory} already exists and is never overwritten; choose another {PARAMETER}"
        raise InputError(message, parameter="output")


def get_mistakes_path(output_directory: Path) -> Path:
    """The report that quotes comments is outside the checkpoint, so that uploading the directory is safe."""
    directory = output_directory.resolve()
    return directory.with_name(f"{directory.name}.mistakes.html")


def load_training_data(config: TrainingConfig) -> TrainingData:
    if config.train_file:
        return load_user_data(config.train_file, config.validation_file, config.read_options)
    if config.dataset == "general":
        return load_general_data(config.language, config.data_dir, config.recipe.extra_data)
    if config.language not in TASK_LANGUAGES:
        raise InputError(
            f"the shared task has no {config.language!r} data; choose {' or '.join(TASK_LANGUAGES)}, "
            f"use the general dataset, or give your own comments with {PARAMETER}",
            parameter="train_file",
        )
    return load_task_data(config.language, config.data_dir, config.recipe.train_on, config.recipe.extra_data)


def create_fit_options(
    config: TrainingConfig, data: TrainingData, state_directory: Path | None
) -> FitOptions:
    return FitOptions(
        config.language,
        config.seed,
        config.initial_checkpoint,
        state_directory,
        config.device,
        data.auxiliary_labels,
        data.unlabeled_texts,
        uses_context=config.uses_context,
        adaptation_epochs=config.adaptation_epochs,
    )


def run_training(config: TrainingConfig) -> TrainingResult:
    require_unused_output(config.output_directory)
    resolve_device(config.device)
    recipe, data = config.recipe, load_training_data(config)
    if data.dataset == "fire2024" and recipe.name == "paper":
        recipe = replace(recipe, min_comment_count=1)  # the paper's vocabulary, on the paper's public data
    initial_record = read_training_record(config.initial_checkpoint) if config.initial_checkpoint else None
    inherited = initial_record["data"] if initial_record else None
    if inherited and set(data.evaluation_hashes) & set(inherited["trained_hashes"]):
        raise InputError(
            f"the initial model was trained on {config.validation_file or config.train_file}, "
            f"so its score there would be inflated; give other comments with {PARAMETER}",
            parameter="validation_file",
        )
    if data.evaluation is None:
        fold_count = ADAPTATION_HOLDOUT_FOLD_COUNT if config.initial_checkpoint else HOLDOUT_FOLD_COUNT
        train, evaluation = split_holdout(data.train, config.seed, fold_count)
        # Rows that select nothing can serve both the learning curves and the report, as in the paper.
        tuning = None if recipe.tune_threshold else evaluation
        evaluation_name = f"{1 / fold_count:.0%} held out of {data.train_name}"
        reported = replace(data, evaluation=evaluation, evaluation_name=evaluation_name)
    else:
        train, tuning, reported = data.train, data.tuning, data

    # Keyed by everything that affects the result, so that a changed command never resumes another's state.
    run_key = hashlib.sha256(repr((config, data.hashes, __version__)).encode()).hexdigest()[:16]
    output_directory = config.output_directory.resolve()
    unfinished_directory = output_directory.with_name(f".{output_directory.name}.unfinished")
    fitted = fit_model(
        train, recipe, create_fit_options(config, data, unfinished_directory / run_key), tuning
    )
    recipe = replace(recipe, optimizer=fitted.optimizer or recipe.optimizer)

    with write_directory_atomically(output_directory) as directory:
        save_checkpoint(fitted.module, fitted.calibration, directory)
        # Scored from the saved files, so that the report describes exactly what users load.
        result = _evaluate_checkpoint(config, reported, train, directory)
        without_texts = replace(result.evaluation, scored=replace(result.evaluation.scored, texts=None))
        write_html(directory / "report.html", [without_texts], history=fitted.history)
        write_training_record(
            directory, _build_record(replace(config, recipe=recipe), reported, inherited, fitted, result)
        )
        require_unused_output(output_directory)
    write_html(get_mistakes_path(output_directory), [result.evaluation], history=fitted.history)
    shutil.rmtree(unfinished_directory)
    return result


def _evaluate_checkpoint(
    config: TrainingConfig, data: TrainingData, train: Examples, directory: Path
) -> TrainingResult:
    detector = Detector.from_pretrained(directory, device=config.device)

    def evaluate_examples(examples: Examples, description: str) -> Evaluation:
        batch = detector.predict_batch(examples.texts, examples.contexts if config.uses_context else None)
        predicted = batch.label_ids.clip(min=0)
        return evaluate_labels(
            examples.labels,
            predicted,
            name=config.recipe.name,
            rows=description,
            scores=batch.scores,
            texts=examples.texts,
        )

    test = None
    if data.test:
        predicted = detector.predict_batch(data.test.texts).label_ids.clip(min=0)
        write_submission(directory / "test_predictions.csv", data.test_ids, predicted.tolist())
        if (data.test.labels != UNLABELED).any():
            test = evaluate_examples(data.test, f"the {config.language.title()} test split")
    examples = data.evaluation
    assert examples is not None
    if data.dataset == "general":
        evaluations = {
            source: evaluate_examples(
                examples.select(examples.label_sources == source),
                f"{SOURCE_DESCRIPTIONS.get(source, source)} of {data.evaluation_name}",
            )
            for source in dict.fromkeys(examples.label_sources)
        }
        return TrainingResult(evaluations.pop(examples.label_sources[0]), None, None, evaluations)
    groups = compute_exact_groups(examples.texts + train.texts)
    unseen = examples.select(~np.isin(groups[: len(examples)], groups[len(examples) :]))
    without_overlap = None
    if len(unseen) < len(examples) and len(np.unique(unseen.labels)) == 2:
        without_overlap = evaluate_examples(
            unseen, f"{data.evaluation_name}, less the comments that occur in training"
        )
    adaptation = None
    if config.initial_checkpoint:
        # A comment that was trained on would favour every model but the starting one.
        compared, description = (
            (unseen, without_overlap.rows) if without_overlap else (examples, data.evaluation_name)
        )
        initial = Detector.from_pretrained(config.initial_checkpoint, device=config.device)
        if len(np.unique(compared.labels)) == 2:
            adaptation = build_adaptation_report(
                compared.labels,
                initial.predict_batch(compared.texts).scores,
                detector.predict_batch(compared.texts).scores,
                compute_tfidf_scores(train, compared.texts, config.seed),
                description,
            )
    evaluation = evaluate_examples(examples, data.evaluation_name)
    return TrainingResult(evaluation, without_overlap, test, {}, adaptation)


def _build_record(
    config: TrainingConfig,
    data: TrainingData,
    inherited: DataRecord | None,
    fitted: FitResult,
    result: TrainingResult,
) -> TrainingRecord:
    recipe, is_fine_tuned = config.recipe, config.initial_checkpoint is not None
    has_extra_data = recipe.extra_data and data.dataset != "user"
    settings = recipe.to_settings() | {
        "seed": config.seed,
        "fine_tuned": is_fine_tuned,
        "extra_data": has_extra_data,
    }
    if is_fine_tuned:
        settings["model"] = None  # the layers are the initial model's, as config.json gives them
    if recipe.encoder and (is_fine_tuned or Path(recipe.encoder).exists()):
        settings["encoder"] = "a local directory"
    assert data.evaluation is not None
    return TrainingRecord(
        language=config.language,
        recipe=recipe.name,
        trained_on=data.train_name,
        settings=settings,
        versions={"dravidian-sarcasm": __version__, "python": platform.python_version()}
        | {library: version(library) for library in LIBRARIES},
        data=DataRecord(
            hashes=data.hashes,
            trained_hashes=(inherited["trained_hashes"] if inherited else []) + data.train_hashes,
            rows={
                "fitted": fitted.fitted_count,
                "tuning": fitted.tuning_count,
                "scored": result.evaluation.count,
            },
            shared_task=data.dataset == "fire2024",
            extra_data=has_extra_data,
            dataset=data.dataset,
            corpora=(inherited.get("corpora", []) if inherited else []) + data.corpora,
            label_source=data.evaluation.label_sources[0],
        ),
        decision_point=fitted.threshold,
        history=fitted.history,
        evaluation=result.evaluation.to_dict(),
        evaluation_without_overlap=result.without_overlap and result.without_overlap.to_dict(),
        test_evaluation=result.test and result.test.to_dict(),
        other_evaluations={
            source: evaluation.to_dict() for source, evaluation in result.other_sources.items()
        },
    )
