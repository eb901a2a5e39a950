"""`dravidian-sarcasm bundle`."""

import argparse
from pathlib import Path

from dravidian_sarcasm.cli.options import add_data_directory_option
from dravidian_sarcasm.cli.train import prepare_libraries, print_result
from dravidian_sarcasm.training.recipes import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="replaces an earlier bundle"
    )
    parser.add_argument("--preset", choices=PRESETS, default="long")
    add_data_directory_option(parser)


def run_command(arguments: argparse.Namespace) -> None:
    prepare_libraries()
    from dravidian_sarcasm.training.bundle import build_bundle

    for result in build_bundle(arguments.output, arguments.preset, arguments.data_dir):
        print_result(result)
