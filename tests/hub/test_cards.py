"""The content of model cards."""

import json
import shutil

import pytest
from huggingface_hub import ModelCard
from tests.hub.helpers import DATASET, RELEASED_CHECKPOINT, run_push

from dravidian_sarcasm.hub.notices import FAMILY_DESCRIPTIONS, LICENSE_METADATA, LICENSE_STATEMENT
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS
from dravidian_sarcasm.reporting.rendering import escape_markdown
from dravidian_sarcasm.training_record import read_training_record, write_training_record
from dravidian_sarcasm_data.corpora.registry import CORPORA

LANGUAGE_CODES = {
    "tamil": ["ta", "en"],
    "malayalam": ["ml", "en"],
    "kannada": ["kn", "en"],
    "english": ["en"],
}


@pytest.fixture
def render_card(tmp_path):
    """Return the card of the 0.5.0 checkpoint, after updating sections of its record."""

    def stage_card(**changes):
        checkpoint_directory = shutil.copytree(RELEASED_CHECKPOINT, tmp_path / "run", dirs_exist_ok=True)
        record = read_training_record(checkpoint_directory)
        for key, value in changes.items():
            record[key] = record.get(key, {}) | value if isinstance(value, dict) else value
        write_training_record(checkpoint_directory, record)
        assert run_push("--checkpoint", checkpoint_directory, "--name", "mine", "--dry-run", tmp_path) == 0
        return ModelCard.load(tmp_path / "model-custom/README.md")

    return stage_card


def find_credited_corpora(text):
    # The two model-written corpora share one credit.
    corpora = (corpus for corpus in CORPORA.values() if corpus.name != "other_languages")
    return {corpus.name for corpus in corpora if f"| {escape_markdown(corpus.credit)} |" in text}


@pytest.mark.parametrize("model", BUNDLED_MODELS.values(), ids=BUNDLED_MODELS)
def test_bundled_card_has_valid_metadata_and_its_own_figures(model, tmp_path):
    assert run_push("--only", model.name, "--dry-run", tmp_path) == 0
    directory = tmp_path / f"model-{model.name}"
    card = ModelCard.load(directory / "README.md")
    evaluation = json.loads((BUNDLED / model.name / "metrics.json").read_bytes())["evaluation"]
    assert (card.data.language, card.data.datasets) == (LANGUAGE_CODES[model.language], [DATASET[1]])
    assert LICENSE_METADATA.items() <= card.data.to_dict().items()
    license_text = (directory / card.data.license_link).read_text("utf-8")
    assert LICENSE_STATEMENT in license_text and "Permission is hereby granted" in license_text
    assert find_credited_corpora(license_text) == find_credited_corpora(card.text) != set()
    result = card.data.eval_results[0]
    assert result.metric_value == pytest.approx(evaluation["macro_f1"], abs=1e-4)
    is_general = model.family == "general"
    assert result.dataset_config == f"{'general-' * is_general}{model.language}"
    interval = "{:.3f} to {:.3f}".format(*evaluation["macro_f1_ci"])
    for phrase in (interval, "really sarcastic", "Not for automatic action", LICENSE_STATEMENT):
        assert phrase in card.text
    assert FAMILY_DESCRIPTIONS[model.family] in card.text
    assert (
        ("no native speaker has checked" in card.text) == ("### On model labels" in card.text) == is_general
    )
    assert ("film trailers" in card.text) != is_general
    assert ("0.5.0 published under this repository's name" in card.text) == (
        model.name in ("tamil", "malayalam")
    )


def test_card_separates_model_labels_from_peoples_labels(render_card):
    evaluation = read_training_record(RELEASED_CHECKPOINT)["evaluation"]
    card = render_card(
        data={"dataset": "general", "label_source": "model_labelled", "corpora": ["rated_comments"]},
        evaluation={"rows": "rated rows"},
        other_evaluations={
            "tamil_political": evaluation | {"rows": "tweet rows"},
            "model_written": evaluation | {"rows": "written rows"},
        },
    )
    markers = (
        "### On model labels",
        "on rated rows",
        "on written rows",
        "### On people's labels",
        "on tweet rows",
    )
    assert sorted(markers, key=card.text.index) == list(markers)
    assert {result.dataset_name for result in card.data.eval_results} == {"rated rows"}


@pytest.mark.parametrize(("dataset", "splice_count"), [("general", 0), ("general", 4), ("user", 4)])
def test_card_mentions_distillation_only_for_a_student(render_card, dataset, splice_count):
    card = render_card(data={"dataset": dataset}, settings={"spliced_per_comment": splice_count})
    assert ("distilled" in card.text) == (splice_count > 0)


@pytest.mark.parametrize(
    ("data", "expected_names"),
    [
        ({"shared_task": False, "extra_data": False}, set()),
        ({"shared_task": True, "extra_data": False}, {"fire2024"}),
        ({"shared_task": True, "extra_data": True}, {"fire2024", "hope_speech", "dravidian_codemix"}),
        (
            {"dataset": "user", "corpora": ["isarcasmeval", "rated_comments"]},
            {"isarcasmeval", "rated_comments"},
        ),
    ],
)
def test_card_credits_the_corpora_of_old_and_new_records(render_card, data, expected_names):
    text = render_card(data=data).text
    assert find_credited_corpora(text) == expected_names
    assert ("no native speaker" in text) == ("rated_comments" in expected_names)
    assert ("uploader's own files" in text) != data.get("shared_task", False)


def test_card_escapes_a_users_language_name(render_card):
    card = render_card(language="<b>tulu</b>")
    assert "\\<b\\>tulu" in card.text and "<b>" not in card.text and card.data.language is None
