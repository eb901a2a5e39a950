"""Model cards. Every figure and credit comes from the training record and the corpus registry."""

from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from dravidian_sarcasm.evaluation import tables
from dravidian_sarcasm.hub.notices import LICENSE_METADATA
from dravidian_sarcasm.hub.rendering import render_hub_template, write_card_and_license
from dravidian_sarcasm.hub.repositories import Repository, get_model_repository_name
from dravidian_sarcasm.persistence.config import is_bilstm, read_config
from dravidian_sarcasm.persistence.layout import CALIBRATION_FILE
from dravidian_sarcasm.persistence.registry import FIRE2024, GENERAL, get_family_models
from dravidian_sarcasm.reporting.tables import ReportTable
from dravidian_sarcasm.training_record import TrainingRecord
from dravidian_sarcasm_data.corpora.dravidian_codemix import DRAVIDIAN_CODEMIX
from dravidian_sarcasm_data.corpora.hope_edi import HOPE_EDI
from dravidian_sarcasm_data.corpora.registry import CORPORA
from dravidian_sarcasm_data.corpora.types import CorpusSpec, LabelSource
from dravidian_sarcasm_data.languages import LANGUAGES

TAGS = ["sarcasm-detection", "code-mixed"]
# Model-written.
EXAMPLES = {
    "tamil": "padam vera level, thookam nalla vanthuchu",
    "malayalam": "kollam, ithinu oscar urappanu",
    "kannada": "super movie guru, chennagi nidde banthu",
    "english": "Oh great, another remake",
}
METRICS = {"macro_f1": ("f1", "Macro-F1"), "accuracy": ("accuracy", "Accuracy"), "auc": ("roc_auc", "AUC")}
MODEL_LABEL_SOURCES = (LabelSource.MODEL_LABELED, LabelSource.MODEL_WRITTEN)


def _get_dataset_name(record: TrainingRecord) -> str:
    """Return `general`, `fire2024` or `user`. Records before checkpoint format 3 have only a flag."""
    return record["data"].get("dataset", FIRE2024 if record["data"]["shared_task"] else "user")


def get_training_corpora(record: TrainingRecord) -> list[CorpusSpec]:
    """Return the registered corpora that the model was trained on, in registry order."""
    data = record["data"]
    implied_names = [FIRE2024] * data["shared_task"] + [DRAVIDIAN_CODEMIX.name, HOPE_EDI.name] * data[
        "extra_data"
    ]
    return [corpus for name, corpus in CORPORA.items() if name in data.get("corpora", implied_names)]


def _build_result_sections(record: TrainingRecord) -> dict[str, list[ReportTable]]:
    """Group the summary tables by who labelled the rows, so that the two kinds of score stay apart."""
    default_source = LabelSource.SHARED_TASK if record["data"]["shared_task"] else LabelSource.USER
    main_source = record["data"].get("label_source", default_source)
    main_evaluations = record["evaluation"], record["evaluation_without_overlap"], record["test_evaluation"]
    sections: dict[str, list[ReportTable]] = {}
    for source, evaluation in (
        *((main_source, evaluation) for evaluation in main_evaluations if evaluation),
        *record.get("other_evaluations", {}).items(),
    ):
        if source in MODEL_LABEL_SOURCES:
            heading = "On model labels"
        else:
            heading = "On the uploader's labels" if source == LabelSource.USER else "On people's labels"
        table = tables.build_summary_table([evaluation])._replace(
            title=tables.describe_scored_rows(evaluation)
        )
        sections.setdefault(heading, []).append(table)
    return sections


def _build_evaluation_metadata(repository: Repository, record: TrainingRecord) -> dict[str, Any]:
    dataset, evaluation = _get_dataset_name(record), record["evaluation"]
    config_name, split = record["language"], None
    if dataset == GENERAL:
        config_name, split = f"{GENERAL}-{config_name}", "test"
    elif dataset == FIRE2024 and record["settings"]["train_on"] == "train":
        split = "validation"
    dataset_id = None if dataset == "user" else repository.dataset_id
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type=dataset_id or "custom",
            dataset_name=evaluation["rows"],
            dataset_config=config_name,
            dataset_split=split,
            metric_type=metric_type,
            metric_name=metric_name,
            metric_value=round(evaluation[key], 4),
        )
        for key, (metric_type, metric_name) in METRICS.items()
        if evaluation[key] is not None
    ]
    return {"datasets": dataset_id and [dataset_id], "eval_results": results}


def _find_counterpart_id(repository: Repository) -> str | None:
    """Return the repository id of the other family's bundled model for the same language, if any."""
    if not (model := repository.bundled_model):
        return None
    other_models = get_family_models(FIRE2024 if model.family == GENERAL else GENERAL)
    counterpart = other_models.get(model.language)
    return f"{repository.namespace}/{get_model_repository_name(counterpart)}" if counterpart else None


def write_model_card(directory: Path, repository: Repository, record: TrainingRecord | None) -> None:
    """Write the card of the checkpoint in `directory`. Without `record`, it has no results or credits."""
    config = read_config(directory)
    language = record["language"] if record else config.get("language") or ""
    metadata = ModelCardData(
        model_name=repository.name,
        language=[*dict.fromkeys([LANGUAGES[language].iso_code, "en"])] if language in LANGUAGES else None,
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=TAGS,
        **LICENSE_METADATA,
        **(_build_evaluation_metadata(repository, record) if record else {}),
    )
    corpora = get_training_corpora(record) if record else []
    card = render_hub_template(
        "model.md",
        metadata=metadata.to_yaml("\n"),
        repository=repository,
        counterpart_id=_find_counterpart_id(repository),
        language=language,
        example=EXAMPLES.get(language, EXAMPLES["english"]),
        is_bilstm=is_bilstm(config),
        is_calibrated=(directory / CALIBRATION_FILE).is_file(),
        record=record,
        dataset=record and _get_dataset_name(record),
        corpora=corpora,
        has_model_labels=any(corpus.label_source in MODEL_LABEL_SOURCES for corpus in corpora),
        result_sections=record and _build_result_sections(record),
        detail_tables=record
        and [
            tables.build_report_table(record["evaluation"]),
            *tables.build_slice_tables(record["evaluation"]),
            *tables.build_band_tables(record["evaluation"]),
        ],
    )
    write_card_and_license(directory, card, corpora)
