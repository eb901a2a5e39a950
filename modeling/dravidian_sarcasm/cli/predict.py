"""`dravidian-sarcasm predict`. Arrow and the models are imported after the arguments are validated."""

import argparse
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dravidian_sarcasm.cli.notes import print_notes
from dravidian_sarcasm.cli.options import add_device_option, add_input_options, get_read_options
from dravidian_sarcasm.cli.startup import import_arrow_without_pandas
from dravidian_sarcasm.labeling.options import DATE_ORDERS, PERIODS, REPORT_COMMENT_COUNT, SummaryOptions
from dravidian_sarcasm.persistence.registry import (
    BUNDLED,
    BUNDLED_MODELS,
    FAMILY_NAMES,
    FIRE2024,
    get_family_models,
)
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.filesystem import check_output_file
from dravidian_sarcasm_data.languages import LANGUAGES
from dravidian_sarcasm_data.tables.formats import STANDARD_INPUT, get_output_format

if TYPE_CHECKING:
    from dravidian_sarcasm.inference.detector import Detector
    from dravidian_sarcasm.labeling.pipeline import LabeledBatch, LabelingPipeline
    from dravidian_sarcasm_data.comments.streaming import CommentTable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs = parser.add_argument_group("input")
    add = inputs.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="files, directories or archives; - or none for standard input",
    )
    add("--text", action="append", help="a comment to label instead of a file; may be repeated")
    add_input_options(inputs, context=True)
    model = parser.add_argument_group("model")
    add = model.add_argument
    add("--language", choices=("auto", *LANGUAGES), default="auto", help="default: found for each comment")
    model_names = ", ".join([*FAMILY_NAMES, *BUNDLED_MODELS])
    add("--model", metavar="NAME", help=f"{model_names}, a checkpoint directory or a Hub id")
    add("--revision", help="the branch, tag or commit of a Hub model")
    add_device_option(model)
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="OUT", help="a .csv, .tsv, .xlsx, .jsonl or .parquet file to write")
    add("--verbatim", action="store_true", help="CSV for programs: no formula escapes or byte-order mark")
    add(
        "--submission",
        action="store_true",
        help="write the shared task's ID,Predicted_Label, with its models",
    )
    add = parser.add_argument_group("summary").add_argument
    add(
        "--group-by",
        action="append",
        metavar="COLUMN",
        help="a table by video, author or so; may be repeated",
    )
    add("--period", choices=PERIODS, help="a table by date")
    add("--date-column", metavar="NAME", help="the column of dates (default: found by its name)")
    add("--date-order", choices=DATE_ORDERS, help="for dates such as 01/02/2026 (default: inferred)")
    add("--top", type=int, default=0, metavar="N", help="list the N highest-scoring comments")
    add("--report", type=Path, metavar="OUT.html", help="write a page with charts and the top comments")


def run_command(arguments: argparse.Namespace) -> None:
    if arguments.output == "-":
        arguments.output = None
    _check_arguments(arguments)
    model = _select_model(arguments)
    options = SummaryOptions(
        group_by=arguments.group_by or (),
        period=arguments.period,
        date_column=arguments.date_column,
        date_order=arguments.date_order,
        top=arguments.top or (REPORT_COMMENT_COUNT if arguments.report else 0),
        use_default_groups=bool(arguments.report),
    )
    import_arrow_without_pandas()

    from dravidian_sarcasm.cli import predict_output
    from dravidian_sarcasm.inference.detector import Detector
    from dravidian_sarcasm.labeling.pipeline import LabelingPipeline

    with _open_input(arguments, options) as table:
        pipeline = LabelingPipeline(table, options, submission=arguments.submission)
        predict_output.check_output_size(arguments.output, pipeline)
        detector = Detector.from_pretrained(
            model, revision=arguments.revision, device=arguments.device, lazy=True
        )
        verbatim = arguments.verbatim or arguments.submission
        batches = (
            pipeline.label_batches(detector) if arguments.text else _label_with_progress(pipeline, detector)
        )
        predict_output.write_rows(arguments.output, pipeline, batches, verbatim)
    if arguments.report:
        from dravidian_sarcasm.labeling.report import write_report

        write_report(arguments.report, pipeline, detector, Path(model).name or str(model))
    predict_output.print_summary_tables(
        pipeline.summary,
        sys.stdout if arguments.output or sys.stdout.isatty() else sys.stderr,
        include_top=bool(arguments.top),
    )
    notes = pipeline.notes
    if date_error := pipeline.summary.date_error:
        from dravidian_sarcasm.cli.main import format_flag

        notes.append(f"the report has no time series: {date_error.format_message(format_flag)}")
    if arguments.report:
        notes.append(f"wrote {arguments.report}")
    print_notes([*notes, str(pipeline.summary.total)])


def _check_arguments(arguments: argparse.Namespace) -> None:
    if arguments.files and arguments.text:
        raise InputError("give files or --text, not both")
    if not arguments.files and not arguments.text and sys.stdin.isatty():
        raise InputError("give a file, or a comment with --text, or pipe comments in")
    if arguments.text and arguments.context_column:
        raise InputError("--context-column names a column of a file; it cannot be used with --text")
    if (arguments.date_column or arguments.date_order) and not (arguments.period or arguments.report):
        raise InputError("--date-column and --date-order have no effect alone; add --period or --report")
    if arguments.output:
        get_output_format(arguments.output)
        check_output_file(arguments.output)
    if arguments.report:
        from dravidian_sarcasm.reporting.rendering import check_report_path

        check_report_path(arguments.report)
    for path in () if arguments.text else arguments.files or [STANDARD_INPUT]:
        # This covers shell redirections, which the reader cannot see. It reports a missing input itself.
        with suppress(OSError):
            input_status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else Path(path).stat()
            output_status = (
                Path(arguments.output).stat() if arguments.output else os.fstat(sys.stdout.fileno())
            )
            if stat.S_ISREG(input_status.st_mode) and os.path.samestat(input_status, output_status):
                raise InputError("the output would replace the input; give -o another name")


def _select_model(arguments: argparse.Namespace) -> str | Path:
    name = arguments.model or (FIRE2024 if arguments.submission else "auto")
    if arguments.language == "auto":
        return name
    if name.lower() not in FAMILY_NAMES:
        raise InputError("--model and --language both choose the model; give one of them")
    models = get_family_models(FAMILY_NAMES[name.lower()])
    if arguments.language not in models:
        raise InputError(
            f"the shared task's models cover only {' and '.join(models)}, not {arguments.language}; "
            f"for the general model, give --model {arguments.language} without --language"
        )
    # As a path, this is the bundled model even beside a directory of the same name.
    return BUNDLED / models[arguments.language].name


def _decode_text_argument(argument: str) -> str:
    """Read the argument's bytes as UTF-8 if they are valid, and otherwise in the locale's encoding."""
    with suppress(UnicodeError):
        return os.fsencode(argument).decode()
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise InputError(f"--text {argument[:60]!a} is not valid UTF-8; set the terminal to UTF-8") from None
    return argument


def _open_input(
    arguments: argparse.Namespace, options: SummaryOptions
) -> AbstractContextManager[CommentTable]:
    from dravidian_sarcasm_data.comments.streaming import create_comment_table, open_comment_tables

    if arguments.text:
        return nullcontext(create_comment_table("--text", list(map(_decode_text_argument, arguments.text))))
    return open_comment_tables(
        arguments.files or STANDARD_INPUT,
        get_read_options(arguments),
        extra_columns=options.columns,
        output_paths=[arguments.output, arguments.report],
    )


def _label_with_progress(pipeline: LabelingPipeline, detector: Detector) -> Iterator[LabeledBatch]:
    from tqdm import tqdm

    bar_format = "labelling {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1, bar_format=bar_format, delay=1, leave=False, disable=None) as bar:
        yield from pipeline.label_batches(detector, lambda fraction: bar.update(fraction - bar.n))
