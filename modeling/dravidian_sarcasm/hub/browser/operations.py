"""The static Space's two operations. They return JSON-compatible values, which the page only displays."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from typing import TypedDict

from dravidian_sarcasm.inference.predictions import DECIMALS
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm.serving.results import WordResult, describe_missing_label, describe_truncation
from dravidian_sarcasm.serving.service import AsyncPredictionService, ServiceLimits
from dravidian_sarcasm_data.comments.columns import LABEL_COLUMN, LANGUAGE_COLUMN, SCORE_COLUMN
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import LABELS, THRESHOLD
from dravidian_sarcasm_data.tables.escaping import escape_cell

MAX_LINE_COUNT = 100_000
MAX_INPUT_CHARACTERS = 20_000_000
BATCH_SIZE = 1_000  # the lines between two progress reports
# One long line must not fail a whole paste; the model reads only its start.
LIMITS = ServiceLimits(max_text_characters=MAX_INPUT_CHARACTERS, max_texts=BATCH_SIZE)
MIN_REFERENCE_EFFECT = 0.05  # so that a comment with only weak effects is highlighted faintly


class HighlightedWord(WordResult):
    strength: float  # from 0 to 1, relative to the comment's strongest effect


class CommentResponse(TypedDict):
    label: str | None
    message: str
    words: list[HighlightedWord]


class LinesResponse(TypedDict):
    message: str
    csv: str


async def explain_comment(service: AsyncPredictionService, model: str, text: str) -> CommentResponse:
    (result,) = await service.predict_texts([text], model=model, explain=True)
    if reason := describe_missing_label(result):
        if result["status"] == "unsupported_language":
            reason += " Choose one language's model to score it anyway."
        return CommentResponse(label=None, message=reason, words=[])
    sentences = (
        f"Score {result['score']:.{DECIMALS}f} (sarcastic from {THRESHOLD}).",
        f"Language: {str(result['language']).title()}.",
        describe_truncation(text, result),
    )
    reference_effect = max([MIN_REFERENCE_EFFECT, *(abs(word["effect"]) for word in result["words"])])
    words = [
        HighlightedWord(**word, strength=abs(word["effect"]) / reference_effect) for word in result["words"]
    ]
    return CommentResponse(label=result["label"], message=" ".join(filter(None, sentences)), words=words)


def _split_lines(text: str) -> list[str]:
    if not text.strip():
        raise InputError("Paste at least one comment.")
    if len(text) > MAX_INPUT_CHARACTERS:
        raise InputError(f"Paste at most {MAX_INPUT_CHARACTERS:,} characters; this has {len(text):,}.")
    # A JavaScript string may hold lone surrogates, which UTF-8 cannot encode.
    lines = re.sub("[\ud800-\udfff]", "\ufffd", text).removesuffix("\n").split("\n")
    if len(lines) > MAX_LINE_COUNT:
        raise InputError(f"Paste at most {MAX_LINE_COUNT:,} lines; this has {len(lines):,}.")
    return lines


async def label_lines(
    service: AsyncPredictionService, model: str, text: str, report_progress: Callable[[int, int], object]
) -> LinesResponse:
    """Label each line as one comment. Blank lines keep their rows, to align with a pasted column."""
    lines, output, label_counts = _split_lines(text), io.StringIO(), Counter[str | None]()
    output.write("\ufeff")  # Excel reads a CSV file as UTF-8 only with a byte-order mark
    writer = csv.writer(output)
    writer.writerow(["text", LABEL_COLUMN, SCORE_COLUMN, LANGUAGE_COLUMN])
    for start in range(0, len(lines), BATCH_SIZE):
        report_progress(start, len(lines))
        texts = lines[start : start + BATCH_SIZE]
        for line, result in zip(texts, await service.predict_texts(texts, model=model), strict=True):
            writer.writerow([escape_cell(line), result["label"], result["score"], result["language"]])
            label_counts[result["label"]] += 1
    counts = ", ".join(f"{label_counts[label]:,} {label.lower()}" for label in reversed(LABELS))
    message = f"{format_count(len(lines), 'line')}: {counts}"
    if label_counts[None]:
        message += f", {label_counts[None]:,} without a label (no words, or another language)"
    return LinesResponse(message=f"{message}.", csv=output.getvalue())
