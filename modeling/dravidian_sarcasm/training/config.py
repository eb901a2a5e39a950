"""The choices of one training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dravidian_sarcasm.persistence.config import is_bilstm, read_config
from dravidian_sarcasm.training.recipes import Recipe
from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.errors import PARAMETER, InputError


def get_recipe_name(checkpoint_directory: Path) -> str:
    config = read_config(checkpoint_directory)
    if not is_bilstm(config):
        return "transformer"
    return "subword" if config["ngram_count"] else "paper"


@dataclass(frozen=True)
class TrainingConfig:
    language: str
    recipe: Recipe
    output_directory: Path
    seed: int = 0
    dataset: str = "fire2024"  # ignored if `train_file` is set
    data_dir: DataDirectory = None
    train_file: Path | None = None
    validation_file: Path | None = None
    read_options: Mapping[str, Any] = field(default_factory=dict)
    initial_checkpoint: Path | None = None
    device: str | None = None
    adaptation_epochs: int | None = None  # with `initial_checkpoint`; the default is cross-validated

    @property
    def uses_context(self) -> bool:
        return self.read_options.get("context_column") is not None

    def __post_init__(self) -> None:
        is_new_subword_model = self.recipe.name == "subword" and not (
            self.initial_checkpoint or self.recipe.distillation
        )
        if self.uses_context and not (self.train_file and is_new_subword_model):
            message = f"{PARAMETER} needs a train file, and a new subword model with the quick preset"
            raise InputError(message, parameter="context_column")
        if self.train_file is None and (self.validation_file or self.initial_checkpoint):
            raise InputError(
                f"a validation file or an initial model needs {PARAMETER}", parameter="train_file"
            )
        if not 0 <= self.seed < 2**32:
            raise InputError(f"{PARAMETER} must be from 0 to {2**32 - 1}, got {self.seed}", parameter="seed")
