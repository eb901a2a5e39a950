"""One comment's result as JSON-compatible values, and the sentences that explain it."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict, cast

from dravidian_sarcasm.inference.predictions import (
    DECIMALS,
    PredictionBatch,
    PredictionStatus,
    WordEffect,
    round_scores,
)
from dravidian_sarcasm_data.languages import OTHER_LANGUAGE

type StatusName = Literal["scored", "empty_text", "no_words", "unsupported_language"]
_STATUS_NAMES = {status.value: cast(StatusName, status.name.lower()) for status in PredictionStatus}


class WordResult(TypedDict):
    """A word, and the comment's score minus its score without that word."""

    word: str
    effect: float


class CommentResult(TypedDict):
    """`label` and `score` are null unless `status` is `scored`. An explanation adds the last two keys."""

    label: str | None
    score: float | None
    probability: float | None
    language: str | None
    status: StatusName
    words: NotRequired[list[WordResult]]
    read_characters: NotRequired[int]


def build_results(batch: PredictionBatch) -> list[CommentResult]:
    """Convert `batch` to one result for each comment, with rounded scores and None in place of NaN."""
    rows = zip(
        batch.labels.tolist(),
        round_scores(batch.scores).tolist(),
        batch.probabilities.astype(float).round(DECIMALS).tolist(),
        batch.languages.tolist(),
        batch.statuses.tolist(),
        strict=True,
    )
    return [
        {
            "label": label,
            "score": score if label else None,
            "probability": probability if probability == probability else None,
            "language": language,
            "status": _STATUS_NAMES[status],
        }
        for label, score, probability, language, status in rows
    ]


def add_explanation(result: CommentResult, effects: Sequence[WordEffect], read_characters: int) -> None:
    # JSON input may hold a lone surrogate, which UTF-8 cannot encode. It becomes "?".
    result["words"] = [
        {"word": word.encode(errors="replace").decode(), "effect": effect} for word, effect in effects
    ]
    result["read_characters"] = read_characters


def describe_missing_label(result: CommentResult) -> str | None:
    """Return a sentence that says why `result` has no label, or None if it has one."""
    match result["status"], result["language"]:
        case "scored", _:
            return None
        case "empty_text", _:
            return "The comment is empty."
        case "no_words", _:
            return (
                "The comment has no words, only emoji, digits, punctuation, handles, links "
                "or a deletion marker."
            )
        case _, str(language) if language != OTHER_LANGUAGE:
            return f"The comment appears to be in {language.title()}, which the selected models do not cover."
    return "The comment appears to be in a language that the models do not cover."


def describe_truncation(text: str, result: CommentResult) -> str | None:
    """Return a sentence that says how much of `text` an explained `result` is based on, or None if all."""
    read_characters = result["read_characters"]
    if not result["label"] or read_characters >= len(text):
        return None
    return f"The model read only the first {read_characters:,} of this comment's {len(text):,} characters."
