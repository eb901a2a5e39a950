"""`dravidian-sarcasm evaluate`."""

import argparse
import json
from pathlib import Path

from dravidian_sarcasm.cli.notes import defer_reader_notes, print_notes
from dravidian_sarcasm.cli.options import add_input_options, get_read_options
from dravidian_sarcasm.evaluation import evaluate_files, format_report, write_html
from dravidian_sarcasm.evaluation.resampling import RESAMPLES
from dravidian_sarcasm.evaluation.text_report import format_comparison
from dravidian_sarcasm.reporting.rendering import check_report_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD", help="a file with the gold labels")
    add("predictions", nargs="+", metavar="PREDICTIONS", help="later files are tested against the first")
    add("--json", action="store_true", help="print a list with one object for each predictions file")
    add("--report", type=Path, metavar="FILE.html", help="also write a page with plots and mistakes")
    add("--resamples", type=int, default=RESAMPLES, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="for intervals and tests (default: 0)")
    inputs = parser.add_argument_group(
        "input", "--text-column applies to GOLD, and --id-column and --label-column to PREDICTIONS."
    )
    add_input_options(inputs, labels=True)
    inputs.add_argument("--gold-id-column", metavar="NAME", help="the column of ids in GOLD")
    inputs.add_argument("--gold-label-column", metavar="NAME", help="the column of labels in GOLD")
    inputs.add_argument("--gold-sheet", metavar="NAME", help="the sheet of GOLD (default: --sheet)")


def run_command(arguments: argparse.Namespace) -> None:
    if arguments.report:
        check_report_path(arguments.report, [arguments.gold, *arguments.predictions])
    with defer_reader_notes():
        evaluations = evaluate_files(
            arguments.gold,
            *arguments.predictions,
            options=get_read_options(arguments),
            gold_id_column=arguments.gold_id_column,
            gold_label_column=arguments.gold_label_column,
            gold_sheet=arguments.gold_sheet,
            resamples=arguments.resamples,
            seed=arguments.seed,
        )
        if arguments.report:
            write_html(arguments.report, evaluations)
    if arguments.report:
        print_notes([f"wrote {arguments.report}"])
    if arguments.json:
        print(json.dumps([evaluation.to_dict() for evaluation in evaluations], indent=2))
        return
    print(*map(format_report, evaluations), sep="\n\n\n")
    if len(evaluations) > 1:
        print(f"\n\n{format_comparison(evaluations)}")
