"""`dravidian-sarcasm audit`."""

import argparse
import json

from dravidian_sarcasm.cli.notes import defer_reader_notes
from dravidian_sarcasm.cli.options import add_data_directory_option, add_input_options, get_read_options
from dravidian_sarcasm.evaluation import audit_files, audit_task, format_audit
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES
from dravidian_sarcasm_data.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the statistics as JSON")
    shared_task = parser.add_argument_group("the shared task")
    shared_task.add_argument("--language", choices=TASK_LANGUAGES, help="default: both")
    add_data_directory_option(shared_task)
    inputs = parser.add_argument_group("your own files")
    inputs.add_argument(
        "files", nargs="*", metavar="FILE", help="one for each split, the training file first"
    )
    add_input_options(inputs, labels=True)


def run_command(arguments: argparse.Namespace) -> None:
    if arguments.files and (arguments.language or arguments.data_dir):
        raise InputError("--language and --data-dir choose the shared task; give them or files, not both")
    if arguments.files:
        with defer_reader_notes():
            audits = {"files": audit_files(*arguments.files, options=get_read_options(arguments))}
    else:
        languages = [arguments.language] if arguments.language else TASK_LANGUAGES
        audits = {language: audit_task(language, arguments.data_dir) for language in languages}
    if arguments.json:
        print(json.dumps(audits, indent=2))
    else:
        print(*(f"== {name} ==\n\n{format_audit(audit)}" for name, audit in audits.items()), sep="\n\n")
