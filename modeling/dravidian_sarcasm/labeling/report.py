"""The HTML report of a labelled table. It needs no gold labels, and it quotes the top comments."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dravidian_sarcasm.inference.predictions import WordEffect
from dravidian_sarcasm.labeling import tables
from dravidian_sarcasm.labeling.groups import MIN_RANKED_COMMENTS
from dravidian_sarcasm.labeling.pipeline import LabelingPipeline
from dravidian_sarcasm.labeling.plots import plot_periods
from dravidian_sarcasm.labeling.summary import RankedComment
from dravidian_sarcasm.reporting.rendering import render_template, write_page
from dravidian_sarcasm.reporting.tables import truncate_text
from dravidian_sarcasm.version import __version__

if TYPE_CHECKING:
    from dravidian_sarcasm.inference.detector import Detector

MAX_GROUPS = 50
MAX_COMMENTS = 1_000
MAX_WORDS = 120
MAX_WORD_CHARACTERS = 200


def write_report(path: str | Path, pipeline: LabelingPipeline, detector: Detector, model_name: str) -> None:
    """Write the report as one file that loads nothing else.

    Args:
        path: The file to write. It is replaced atomically.
        pipeline: A pipeline whose batches have all been consumed.
        detector: The Detector that labelled them, for the word effects.
        model_name: The model's name in the report.

    Raises:
        InputError: `path` cannot be written.
    """
    values = _collect_values(pipeline, detector) | {"model_name": model_name, "version": __version__}
    write_page(path, "dravidian_sarcasm.labeling", "report.html", values)


def render_summary(pipeline: LabelingPipeline, detector: Detector) -> str:
    """Return the report's sections as an HTML fragment. It needs the styles of `shared/components.css`."""
    return render_template(
        "dravidian_sarcasm.labeling", "summary.html", **_collect_values(pipeline, detector)
    )


def _collect_values(pipeline: LabelingPipeline, detector: Detector) -> dict[str, Any]:
    summary = pipeline.summary
    dates, comments = summary.dates, summary.top_comments[:MAX_COMMENTS]
    period_section = None
    if dates is not None and dates.period is not None:
        period_section = {
            "heading": tables.PERIOD_HEADINGS[dates.period],
            "plots": plot_periods(dates.period, dates.periods),
            "periods": dates.periods,
        }
    return {
        "total": summary.total,
        "file_count": len(pipeline.table.sources),
        "notes": pipeline.notes,
        "date_error": summary.date_error and summary.date_error.format_message(_describe_parameter),
        "group_sections": [
            {
                "column": column,
                "count": len(groups),
                "groups": list(islice(groups.iterate_ranked(), MAX_GROUPS)),
            }
            for column, groups in summary.groups.items()
        ],
        "min_ranked_comments": MIN_RANKED_COMMENTS,
        "empty_group_name": tables.EMPTY_GROUP_NAME,
        "period_section": period_section,
        "languages": sorted(summary.languages.iterate_ranked(), key=lambda group: -group.counts.rows),
        "histogram": summary.histogram.tolist(),
        "excluded_rows": tables.build_excluded_rows_table(summary.total),
        "comments": list(zip(comments, _explain_comments(comments, detector), strict=True)),
    }


def _describe_parameter(parameter: str) -> str:
    return "the " + parameter.replace("_", " ")


def _explain_comments(comments: list[RankedComment], detector: Detector) -> list[list[WordEffect]]:
    texts = [comment.scored_text for comment in comments]
    if any(comment.context is not None for comment in comments):
        explanations = detector.explain(texts, contexts=[comment.context for comment in comments])
    else:
        explanations = detector.explain(texts)
    return list(map(_align_word_effects, comments, explanations, strict=True))


def _align_word_effects(comment: RankedComment, word_effects: list[WordEffect]) -> list[WordEffect]:
    """Pair the effects with the displayed words, which may have tags that the scored words lack."""
    words = comment.text.split(maxsplit=MAX_WORDS)
    effects = [word_effect.effect for word_effect in word_effects]
    if len(comment.text.split()) != len(comment.scored_text.split()):
        effects = []
    effects += [0.0] * (len(words) - len(effects))
    if len(words) > MAX_WORDS:
        words[-1], effects[MAX_WORDS] = "…", 0.0
    return list(
        map(WordEffect, (truncate_text(word, MAX_WORD_CHARACTERS) for word in words), effects, strict=False)
    )
