"""The `serve` command."""

import argparse
import os

from dravidian_sarcasm_data.errors import require_extra

TOKEN_VARIABLE = "DRAVIDIAN_SARCASM_SERVE_TOKEN"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default="auto", help="auto (default), fire2024, a bundled model, a directory or a Hub id")
    add("--revision", help="the branch, tag or commit of a Hub model")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 selects a free port (default: %(default)s)")
    add("--token", help=f"the bearer token that clients must send (default: ${TOKEN_VARIABLE}, or else none)")


def run_command(arguments: argparse.Namespace) -> None:
    require_extra("serve", "serve")
    from dravidian_sarcasm.serving.rest import check_token, create_app
    from dravidian_sarcasm.serving.server import create_listener, run_server
    from dravidian_sarcasm.serving.service import PredictionService

    if arguments.token is not None:
        check_token(token := arguments.token)
    else:
        check_token(token := os.environ.get(TOKEN_VARIABLE), f"${TOKEN_VARIABLE}")
    with create_listener(arguments.host, arguments.port) as listener:
        service = PredictionService.from_pretrained(arguments.model, revision=arguments.revision)
        run_server(create_app(service, token), listener)
