"""`dravidian-sarcasm dataset`."""

import argparse
from pathlib import Path

from dravidian_sarcasm.cli.options import add_data_directory_option
from dravidian_sarcasm.hub.staging import stage_dataset
from dravidian_sarcasm.reporting.terminal import escape_for_terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the directory to write")
    add_data_directory_option(parser)


def run_command(arguments: argparse.Namespace) -> None:
    config_names = stage_dataset(arguments.output, arguments.data_dir)
    usage = f'datasets.load_dataset("{arguments.output}", "{config_names[0]}")'
    print(escape_for_terminal(f"wrote {arguments.output}; read it with {usage}"))
    print(f"configs: {', '.join(config_names)}")
