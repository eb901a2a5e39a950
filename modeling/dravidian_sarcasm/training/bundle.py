"""Rebuilds the models and the language identifier that ship in the package."""

import tempfile
from pathlib import Path

from dravidian_sarcasm.inference.language_identifier import LanguageIdentifier
from dravidian_sarcasm.persistence.layout import copy_model_files
from dravidian_sarcasm.persistence.registry import (
    BUNDLED_MODELS,
    IDENTIFIER_FILE,
    ModelSpec,
)
from dravidian_sarcasm.training.config import TrainingConfig
from dravidian_sarcasm.training.datasets import load_general_data
from dravidian_sarcasm.training.finalization import finalize_bundled_checkpoint
from dravidian_sarcasm.training.language_identifier import fit_language_identifier
from dravidian_sarcasm.training.recipes import SUBWORD_RECIPES
from dravidian_sarcasm.training.run import TrainingResult, run_training
from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.corpora.registry import get_corpora
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.filesystem import write_directory_atomically
from dravidian_sarcasm_data.languages import LANGUAGES, OTHER_LANGUAGE


def create_model_config(
    model: ModelSpec, preset: str, output_directory: Path, data_dir: DataDirectory
) -> TrainingConfig:
    recipe = SUBWORD_RECIPES[model.family][preset]
    return TrainingConfig(
        model.language, recipe, output_directory, dataset=model.family, data_dir=data_dir, device="cpu"
    )


def build_language_identifier(data_dir: DataDirectory) -> LanguageIdentifier:
    texts_by_language = {}
    for language in LANGUAGES:
        data = load_general_data(language, data_dir)
        # Tamil has far more unlabeled comments than labelled ones, and they are less varied.
        texts_by_language[language] = [
            *data.train.texts,
            *data.unlabeled_texts[:: 1 + len(data.unlabeled_texts) // 20_000],
        ]
    texts_by_language[OTHER_LANGUAGE] = [
        text
        for corpus in get_corpora(OTHER_LANGUAGE)
        for text in corpus.load_splits(OTHER_LANGUAGE, data_dir)["train"].texts
    ]
    return fit_language_identifier(texts_by_language)


def _require_replaceable(output_directory: Path) -> None:
    names = {path.name for path in output_directory.glob("*")}
    # An earlier bundle lacks the models of newly added languages.
    if names and not (IDENTIFIER_FILE in names and names <= {*BUNDLED_MODELS, IDENTIFIER_FILE}):
        message = f"{output_directory} holds unrelated files; choose another {PARAMETER}"
        raise InputError(message, parameter="output")


def build_bundle(output_directory: Path, preset: str, data_dir: DataDirectory) -> list[TrainingResult]:
    _require_replaceable(output_directory)
    results = []
    with (
        write_directory_atomically(output_directory) as directory,
        tempfile.TemporaryDirectory() as runs_directory,
    ):
        build_language_identifier(data_dir).save(directory / IDENTIFIER_FILE)
        for name, model in BUNDLED_MODELS.items():
            results.append(
                run_training(create_model_config(model, preset, Path(runs_directory, name), data_dir))
            )
            copy_model_files(Path(runs_directory, name), directory / name)
            finalize_bundled_checkpoint(directory / name)
    return results
