"""Options that several commands share."""

import argparse
from dataclasses import asdict, fields
from typing import Any

from dravidian_sarcasm_data.comments.options import OPTION_CHOICES, ReadOptions
from dravidian_sarcasm_data.corpora.download import DATA_VARIABLE


def add_data_directory_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--data-dir", metavar="DIR", help=f"default: ${DATA_VARIABLE}, or else a download")


def add_device_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--device", metavar="NAME", help="cpu, cuda or cuda:N (default: cuda if available)")


def add_input_options(
    parser: argparse._ActionsContainer, *, labels: bool = False, context: bool = False
) -> None:
    """Add the flags of `ReadOptions`. The label flags and --context-column are added only on request."""
    add = parser.add_argument
    add("--text-column", metavar="NAME", help="the column of comments (default: found by its name)")
    add("--id-column", metavar="NAME", help="the column of ids (default: found by its name)")
    if context:
        add("--context-column", metavar="NAME", help="the column with the text that each comment replies to")
    if labels:
        add("--label-column", metavar="NAME", help="the column of labels (default: found by its name)")
        add("--positive-label", metavar="VALUE", help="the label that means sarcastic, in any other scheme")
    add("--encoding", default="utf-8", metavar="NAME", help="without a byte-order mark (default: utf-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several")
    for name, description in {
        "format": "the input's format; txt is one comment a line",
        "quoting": "none if quotation marks in CSV or TSV are part of the text",
        "header": "whether the table has a header row",
        "markup": "whether the comments are HTML",
    }.items():
        add(f"--{name}", choices=OPTION_CHOICES[name], help=f"{description} (default: detected)")


def get_read_options(arguments: argparse.Namespace) -> ReadOptions:
    """Return the values of the flags that `add_input_options` added."""
    names = [field.name for field in fields(ReadOptions) if hasattr(arguments, field.name)]
    return ReadOptions(**{name: getattr(arguments, name) for name in names})


def get_labeled_input_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the keyword arguments for `read_comments`."""
    return asdict(get_read_options(arguments))
