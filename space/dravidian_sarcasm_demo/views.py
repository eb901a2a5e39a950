"""Renders results as HTML. The templates are autoescaped, so a comment is always text."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS
from dravidian_sarcasm.bilstm.vocabulary import MAX_WORDS
from dravidian_sarcasm.evaluation import tables
from dravidian_sarcasm.evaluation.records import EvaluationRecord
from dravidian_sarcasm.hub import notices
from dravidian_sarcasm.labeling.pipeline import LabelingPipeline
from dravidian_sarcasm.labeling.report import render_summary
from dravidian_sarcasm.persistence.checkpoint import locate_checkpoint
from dravidian_sarcasm.persistence.registry import (
    BUNDLED,
    FAMILY_NAMES,
    GENERAL,
    get_family_models,
)
from dravidian_sarcasm.reporting.rendering import render_template
from dravidian_sarcasm.reporting.tables import ReportTable
from dravidian_sarcasm.serving.results import CommentResult, describe_missing_label, describe_truncation
from dravidian_sarcasm.serving.service import ServiceLimits, get_public_name
from dravidian_sarcasm.training_record import read_training_record
from dravidian_sarcasm_data.corpora.registry import CORPORA
from dravidian_sarcasm_demo.storage import format_retention

if TYPE_CHECKING:
    from dravidian_sarcasm import Detector


class EvaluationSection(NamedTuple):
    description: str
    tables: list[ReportTable]


def _render_view(name: str, **values: Any) -> str:
    return render_template("dravidian_sarcasm_demo", f"{name}.html", **values)


def render_comment(text: str, result: CommentResult | None) -> str:
    """Render the explained `result` of `text`, or a prompt if it is None."""
    if result is None:
        return _render_view("comment", result=None)
    read_word_count = len(text[: result["read_characters"]].split())
    return _render_view(
        "comment",
        result=result,
        words=result["words"][:read_word_count],
        missing_label_reason=describe_missing_label(result),
        truncation=describe_truncation(text, result),
    )


def render_file_summary(pipeline: LabelingPipeline, detector: Detector) -> str:
    return _render_view("file", summary_html=render_summary(pipeline, detector))


def render_notice(message: str) -> str:
    return _render_view("notice", message=message)


def render_upload_help(limits: ServiceLimits) -> str:
    return _render_view("upload_help", limits=limits, retention=format_retention(limits))


def render_about(models: list[str], limits: ServiceLimits) -> str:
    """Render the About tab for `models`, which are names for `Detector.from_pretrained`."""
    directories: dict[str, Path] = {}
    for model in models:
        if family := FAMILY_NAMES.get(model.lower()):
            directories |= {spec.name: BUNDLED / spec.name for spec in get_family_models(family).values()}
        else:
            directories[get_public_name(model)] = locate_checkpoint(model, None, None)
    sections: dict[str, list[EvaluationSection]] = {name: [] for name in directories}
    corpus_names: list[str] = []
    for name, directory in directories.items():
        if record := read_training_record(directory):
            evaluations = [record["evaluation"], *record.get("other_evaluations", {}).values()]
            sections[name] = [_build_evaluation_section(each) for each in evaluations if each]
            corpus_names += record["data"].get("corpora", ())
    return _render_view(
        "about",
        sections=sections,
        corpora=[corpus for name, corpus in CORPORA.items() if name in corpus_names],
        family_description=notices.FAMILY_DESCRIPTIONS[GENERAL],
        notices=notices,
        limits=limits,
        retention=format_retention(limits),
        max_read_words=MAX_WORDS,
        max_read_characters=MAX_CHARACTERS,
    )


def _build_evaluation_section(record: EvaluationRecord) -> EvaluationSection:
    summary = tables.build_summary_table([record | {"name": "this model"}])
    header, *rows = zip(["", *summary.header[1:]], *summary.rows, strict=True)  # transposed, to fit a phone
    shown_tables = [ReportTable("", header, rows), *tables.build_band_tables(record)]
    return EvaluationSection(tables.describe_scored_rows(record), shown_tables)
