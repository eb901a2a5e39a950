"""The page's field labels, which error messages name, and the fields that both tabs have."""

from typing import Any

import gradio as gr

from dravidian_sarcasm.hub.notices import FAMILY_DESCRIPTIONS, FAMILY_TITLES
from dravidian_sarcasm.persistence.registry import FAMILY_NAMES, GENERAL
from dravidian_sarcasm.serving.service import AUTO_LANGUAGE, PredictionService
from dravidian_sarcasm_data.errors import InputError

PAGE_ONLY: dict[str, Any] = {"api_visibility": "private"}


def get_field_label(parameter: str) -> str:
    return parameter.replace("_", " ").capitalize()


def format_error(error: InputError) -> str:
    return error.format_message(lambda parameter: f"the {get_field_label(parameter)} field")


def create_model_fields(service: PredictionService) -> tuple[gr.Radio, gr.Radio]:
    """Add the Model and Language fields to the current layout."""
    names = service.model_names
    model = gr.Radio(
        [(FAMILY_TITLES[FAMILY_NAMES[name]] if name in FAMILY_NAMES else name, name) for name in names],
        value=names[0],
        label=get_field_label("model"),
        info=FAMILY_DESCRIPTIONS[GENERAL] if len(names) > 1 else None,
        min_width=280,
    )
    languages = dict.fromkeys(language for name in names for language in service.get_languages(name))
    language = gr.Radio(
        [(name.title(), name) for name in languages],
        value=AUTO_LANGUAGE,
        label=get_field_label("language"),
        min_width=280,
    )
    return model, language
