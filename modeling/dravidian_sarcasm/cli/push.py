"""`dravidian-sarcasm push`."""

import argparse
import sys
import tempfile
from pathlib import Path

from dravidian_sarcasm.cli.options import add_data_directory_option
from dravidian_sarcasm.hub.repositories import PART_NAMES, STATIC_SPACE, plan_repositories
from dravidian_sarcasm.hub.staging import stage_repositories
from dravidian_sarcasm.hub.upload import require_token, upload_repositories
from dravidian_sarcasm.reporting.terminal import escape_for_terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Otherwise a typing error such as --public-d would publish the dataset.
    parser.allow_abbrev = False
    add = parser.add_argument
    add("--namespace", required=True, metavar="NAME", help="your user or organisation on the Hub")
    add(
        "--only",
        nargs="+",
        action="extend",
        choices=PART_NAMES,
        metavar="PART",
        help=f"any of %(choices)s (default: all but {STATIC_SPACE}, or none with --checkpoint)",
    )
    add("--checkpoint", type=Path, metavar="DIR", help="a model from train or save_pretrained; needs --name")
    add("--name", metavar="REPO", help="the repository for --checkpoint, without the namespace")
    add("--public", action="store_true", help="make the models and the Spaces public (default: private)")
    add(
        "--public-dataset",
        action="store_true",
        help="make the dataset public; several of its sources have no known licence",
    )
    add_data_directory_option(parser)
    add("--dry-run", type=Path, metavar="DIR", help="only write what would be uploaded, under DIR")


def run_command(arguments: argparse.Namespace) -> None:
    repositories = plan_repositories(
        arguments.namespace,
        only=arguments.only,
        checkpoint=arguments.checkpoint,
        name=arguments.name,
        public=arguments.public,
        public_dataset=arguments.public_dataset,
    )
    if arguments.dry_run:
        stage_repositories(repositories, arguments.dry_run, arguments.data_dir)
        for repository in repositories:
            directory = arguments.dry_run / repository.directory_name
            print(escape_for_terminal(f"staged: {repository} ({repository.visibility}) in {directory}"))
        return
    require_token()
    with tempfile.TemporaryDirectory() as staging_directory:
        print(f"staging {', '.join(map(str, repositories))}", file=sys.stderr)
        stage_repositories(repositories, Path(staging_directory), arguments.data_dir)
        for result in upload_repositories(repositories, Path(staging_directory)):
            repository, status = result.repository, "uploaded" if result.changed else "unchanged"
            print(f"{status}: {repository} ({repository.visibility}, revision {result.revision})", flush=True)
