"""The options of every reader of comments. This module imports no Arrow, so that commands start quickly."""

from dataclasses import dataclass

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.tables.formats import INPUT_FORMATS

OPTION_CHOICES = {
    "format": INPUT_FORMATS,
    "quoting": ("standard", "none"),
    "header": ("yes", "no"),
    "markup": ("html", "none"),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read files of comments. A value of None is detected from each file.

    Args:
        text_column: The column of comments.
        id_column: The column of comment ids.
        label_column: The column of labels.
        context_column: The column with the text that each comment replies to. It is never detected.
        positive_label: The label value that means sarcastic. Every other filled label is non-sarcastic.
        encoding: The encoding of text files that have no byte-order mark.
        format: One of `INPUT_FORMATS`.
        sheet: The sheet to read from each workbook.
        quoting: "standard" if quotation marks enclose cells in CSV and TSV, "none" if they are text.
        header: "yes" if the table has a header row, "no" if its first row is a comment.
        markup: "html" if every comment is HTML, "none" to score tags and entities as text.

    Raises:
        InputError: If `format`, `quoting`, `header` or `markup` is not one of its choices.
    """

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    context_column: str | None = None
    positive_label: str | None = None
    encoding: str = "utf-8"
    format: str | None = None
    sheet: str | None = None
    quoting: str | None = None
    header: str | None = None
    markup: str | None = None

    def __post_init__(self) -> None:
        for parameter, choices in OPTION_CHOICES.items():
            if (value := getattr(self, parameter)) not in (None, *choices):
                message = f"{PARAMETER} must be one of {', '.join(choices)}, got {value!r}"
                raise InputError(message, parameter=parameter)
