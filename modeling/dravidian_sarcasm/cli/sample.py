"""`dravidian-sarcasm sample`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dravidian_sarcasm.cli.notes import defer_reader_notes, print_notes
from dravidian_sarcasm.cli.options import add_device_option, add_input_options, get_read_options
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.labels import UNLABELED
from dravidian_sarcasm_data.tables.formats import get_output_format

if TYPE_CHECKING:
    from dravidian_sarcasm.labeling.sampling import Sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="files, directories or archives; - for standard input")
    add("--count", required=True, type=int, metavar="N", help="how many comments to select")
    add("-o", "--output", required=True, type=Path, metavar="OUT", help="a new file; .xlsx has a drop-down")
    add("--model", default="auto", metavar="NAME", help="the model that you will adapt (default: auto)")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="LABELLED_FILE",
        help="skip the comments that have a label in this file or directory; may be repeated",
    )
    add("--seed", type=int, default=0, metavar="N")
    add_device_option(parser)
    add_input_options(parser.add_argument_group("input"), labels=True)


def _read_labeled_texts(path: str, options: ReadOptions) -> list[str]:
    """Return the comments that have a label, or all of them if there is no label column."""
    from dravidian_sarcasm_data.comments.columns import ColumnError
    from dravidian_sarcasm_data.comments.reading import read_comments

    try:
        comments = read_comments(
            path, label_column=options.label_column, positive_label=options.positive_label
        )
    except InputError as error:
        # A sheet needs no options, but a labelled copy of the input needs the input's.
        if not isinstance(error, ColumnError) and options.encoding == ReadOptions().encoding:
            raise
        comments = read_comments(path, options)
    assert comments.texts is not None
    if comments.labels is None:
        return comments.texts
    return [text for text, label in zip(comments.texts, comments.labels, strict=True) if label != UNLABELED]


def _describe_skipped_rows(sample: Sample) -> str:
    return (
        f"of {format_count(sample.row_count, 'row')}, {sample.excluded_count:,} already had a label, "
        f"and {sample.unscored_count:,} had no words or an unsupported language"
    )


def run_command(arguments: argparse.Namespace) -> None:
    get_output_format(arguments.output)
    if arguments.output.exists():
        raise InputError(f"{arguments.output} already exists and may hold labels; give -o another name")

    from dravidian_sarcasm.inference.detector import Detector
    from dravidian_sarcasm.labeling.sampling import check_sampling_options, sample_comments
    from dravidian_sarcasm.labeling.sheets import Selection, write_sheet
    from dravidian_sarcasm_data.comments.streaming import open_comment_tables

    check_sampling_options(arguments.count, arguments.seed)
    options = get_read_options(arguments)
    with defer_reader_notes():
        excluded_texts = [text for path in arguments.exclude for text in _read_labeled_texts(path, options)]
        detector = Detector.from_pretrained(arguments.model, device=arguments.device, lazy=True)
        input_options = replace(options, label_column=None, positive_label=None)
        with open_comment_tables(arguments.files, input_options) as table:
            sample = sample_comments(
                table, detector, arguments.count, excluded_texts=excluded_texts, seed=arguments.seed
            )
        if not sample.comments:
            raise InputError(
                f"no comment is left to label: {_describe_skipped_rows(sample)}; add other files"
            )
        write_sheet(arguments.output, sample.comments)
    count = len(sample.comments)
    random_count = sum(comment.selection == Selection.RANDOM for comment in sample.comments)
    notes = [*table.notes, _describe_skipped_rows(sample)]
    if count < arguments.count:
        notes.append(f"--count is {arguments.count:,}, but no other distinct comment is left")
    summary = f"{count - random_count:,} uncertain, and {random_count:,} random for evaluation"
    print_notes([*notes, f"wrote {format_count(count, 'comment')} to {arguments.output}: {summary}"])
