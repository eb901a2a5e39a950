"""The names of the text, id, label and score columns. This module imports no Arrow."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables import names
from dravidian_sarcasm_data.tables.names import format_names

LABEL_COLUMN = "sarcasm_label"
SCORE_COLUMN = "sarcasm_score"
LANGUAGE_COLUMN = "sarcasm_language"
ADDED_COLUMNS = (LABEL_COLUMN, SCORE_COLUMN, LANGUAGE_COLUMN)
SOURCE_COLUMN = "source_file"


def normalize_column_name(name: str) -> str:
    """Remove case, spacing, a repeated name's suffix, and the path of a flattened YouTube Data API field."""
    return names.normalize_column_name(re.sub(r"(?i)^snippet\.(.*\.)?", "", name))


class ColumnRole(NamedTuple):
    """A kind of column. A name in an earlier tier has priority; two columns in one tier are ambiguous."""

    noun: str
    tiers: tuple[str, ...]

    @property
    def names(self) -> frozenset[str]:
        return frozenset(" ".join(self.tiers).split())

    @property
    def parameter(self) -> str:
        return f"{self.noun}_column"


TEXT = ColumnRole(
    "text",
    (
        "fulltext",
        "text comment commenttext commentbody commentcontent content body message sentence tweet review"
        " tweettext reviewtext messagetext rawcontent",
        "textoriginal",
        "textdisplay",
        "texts comments tweets sentences",
    ),
)
ID = ColumnRole("id", ("id", "commentid cid textid", "ids tweetid idstr"))
GENERIC_LABEL_NAMES = ("class", "category", "target", "annotation")
_LABEL_TIERS = ("label labels", "sarcasm sarcastic issarcastic", " ".join(GENERIC_LABEL_NAMES))
GOLD_LABEL = ColumnRole("label", ("gold goldlabel goldlabels truelabel truelabels", *_LABEL_TIERS))
PREDICTED_LABEL = ColumnRole(
    "label",
    (
        "sarcasmlabel",
        "predictedlabel predictedlabels predictedclass prediction predictions predicted pred preds predlabel",
        *_LABEL_TIERS,
    ),
)
SCORE = ColumnRole("score", ("sarcasmscore", "probability", "prob", "score"))

_ROLE_BY_NAME = {name: role.noun for role in (TEXT, ID, GOLD_LABEL, PREDICTED_LABEL) for name in role.names}
_TEXT_WORDS = {
    "text",
    "comment",
    "comments",
    "tweet",
    "message",
    "sentence",
    "review",
    "caption",
    "utterance",
}
# Beside a text word, these name metadata, or the text of something other than the comment.
_QUALIFIER_WORDS = {
    *("id", "ids", "count", "number", "num", "no", "n", "total", "length", "url", "link", "date", "time"),
    *("timestamp", "at", "author", "user", "likes", "type", "language", "lang", "label", "status"),
    *("parent", "post", "video", "quoted", "context", "translated", "translation", "clean", "cleaned"),
    *("annotator", "reviewer", "rater"),
}


def get_name_role(name: str) -> str | None:
    """Return "text", "id" or "label" for a known name, "text-like" for "Tamil comment", else None."""
    if role := _ROLE_BY_NAME.get(normalize_column_name(name)):
        return role
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:100])}
    is_text_like = len(words) <= 3 and words & _TEXT_WORDS and not words & _QUALIFIER_WORDS
    return "text-like" if is_text_like else None


class ColumnError(InputError):
    """A column is missing or ambiguous."""


def create_ambiguity_error(file: str, candidates: Sequence[str], role: ColumnRole) -> ColumnError:
    return ColumnError(
        f"{file} has several columns that could be the {role.noun}: {format_names(candidates)}; "
        + ("keep one of them" if role is SCORE else f"select one with {PARAMETER}"),
        parameter=None if role is SCORE else role.parameter,
    )


def create_missing_column_error(file: str, columns: Sequence[str], role: ColumnRole) -> ColumnError:
    return ColumnError(
        f"{file} has no {role.noun} column among {format_names(columns)}; select one with {PARAMETER}",
        parameter=role.parameter,
    )


def get_named_column(file: str, columns: Sequence[str], name: str, parameter: str) -> str:
    """Return the column that `name`, the value of `parameter`, means in any case or spacing.

    Raises:
        ColumnError: If no column, or more than one, matches.
    """
    key = normalize_column_name(name)
    matches = [name] if name in columns else [each for each in columns if normalize_column_name(each) == key]
    if len(matches) != 1:
        message = f"{file} has no column {name!r}; set {PARAMETER} to one of {format_names(columns)}"
        raise ColumnError(message, parameter=parameter)
    return matches[0]


def find_column(file: str, columns: Sequence[str], role: ColumnRole, name: str | None = None) -> str | None:
    """Return the column called `name`, else the one with a known name of `role`, else None.

    Raises:
        ColumnError: If there is no column `name`, or several columns have equal priority.
    """
    if name is not None:
        return get_named_column(file, columns, name, role.parameter)
    keys = [normalize_column_name(column) for column in columns]
    for tier in role.tiers:
        matches = [column for column, key in zip(columns, keys, strict=True) if key in tier.split()]
        if len(matches) > 1:
            raise create_ambiguity_error(file, matches, role)
        if matches:
            return matches[0]
    return None
