"""The `dravidian-sarcasm` command: dispatch, logging and error rendering."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from dravidian_sarcasm.reporting.terminal import escape_for_terminal
from dravidian_sarcasm.version import __version__
from dravidian_sarcasm_data.errors import InputError, MissingExtraError

# Each is a module of this package, with add_arguments(parser) and run_command(arguments).
COMMANDS = {
    "predict": "label files of comments, or comments given with --text",
    "serve": "serve a model over HTTP, in the Hub's text-classification format",
    "sample": "select the comments that are most worth labelling",
    "train": "train a model and report on it",
    "evaluate": "score and compare predictions against gold labels",
    "audit": "describe a dataset: balance, scripts, duplicates and overlap",
    "dataset": "write the datasets as Parquet for load_dataset",
    "push": "upload the dataset, the models and the Spaces to the Hugging Face Hub",
    "bundle": "rebuild the models and the language identifier that ship in the package",
}
LOGGED_PACKAGES = ("dravidian_sarcasm", "dravidian_sarcasm_data")


class _EscapingFormatter(logging.Formatter):
    """Messages name users' files, columns and sheets, which may hold control characters."""

    def format(self, record: logging.LogRecord) -> str:
        return escape_for_terminal(super().format(record))


class _SingleLineParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = _SingleLineParser(
        prog="dravidian-sarcasm",
        description="Sarcasm detection for Tamil, Malayalam, Kannada and English comments.",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the selected command is imported, to keep start-up fast.
        if name in argv[:1]:
            module = import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run_command=module.run_command)
    return parser.parse_args(argv)


def format_flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its encoding may lack a file name's script
    handler, loggers = logging.StreamHandler(), [logging.getLogger(name) for name in LOGGED_PACKAGES]
    handler.setFormatter(_EscapingFormatter())
    for logger in loggers:
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        arguments.run_command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except (InputError, MissingExtraError, OSError) as error:
        message = error.format_message(format_flag) if isinstance(error, InputError) else error
        print(escape_for_terminal(f"error: {message}"), file=sys.stderr)
        return 2
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
    return 0
