"""The registry of bundled models and their families."""

from dataclasses import dataclass
from pathlib import Path

from dravidian_sarcasm_data.languages import LANGUAGES

BUNDLED = Path(__file__).parents[1] / "checkpoints"
IDENTIFIER_FILE = "language_identifier.safetensors"
GENERAL, FIRE2024 = "general", "fire2024"


@dataclass(frozen=True)
class ModelSpec:
    name: str  # also its directory in BUNDLED
    family: str  # also the dataset that it is trained on
    language: str


BUNDLED_MODELS = {
    model.name: model
    for model in (
        *(ModelSpec(language, GENERAL, language) for language in LANGUAGES),
        ModelSpec("fire2024-tamil", FIRE2024, "tamil"),
        ModelSpec("fire2024-malayalam", FIRE2024, "malayalam"),
    )
}
# Names that select a whole family, whose model is then chosen by each comment's language.
FAMILY_NAMES = {"auto": GENERAL, "fire2024": FIRE2024}


def get_family_models(family: str) -> dict[str, ModelSpec]:
    """Return the family's bundled models by language."""
    return {model.language: model for model in BUNDLED_MODELS.values() if model.family == family}
