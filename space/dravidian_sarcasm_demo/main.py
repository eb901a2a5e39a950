"""The `dravidian-sarcasm-demo` command."""

import argparse
import os
import signal
import sys
import tempfile
from collections.abc import Sequence

from dravidian_sarcasm_data.errors import InputError, MissingExtraError, require_extra

# Without the second variable, Gradio summarizes all past requests with pandas after each new one.
NO_ANALYTICS = {"GRADIO_ANALYTICS_ENABLED": "False", "GRADIO_ANALYTICS_CACHE_FREQUENCY": str(sys.maxsize)}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="dravidian-sarcasm-demo", description="Serve the web demo.")
    parser.add_argument(
        "--model", help="serve only this bundled model, directory or Hub id (default: both families)"
    )
    parser.add_argument("--host", help="default: $GRADIO_SERVER_NAME, which a Space sets, or else 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: the first free port from 7860")
    arguments = parser.parse_args(argv)
    if not 0 <= (arguments.port or 0) <= 65_535:
        parser.error(f"--port must be between 0 and 65535, got {arguments.port}")
    # SIGTERM and SIGINT both remove the upload directory, which other users cannot read.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        require_extra("demo", "the demo")
        with tempfile.TemporaryDirectory(prefix="dravidian-sarcasm-") as upload_directory:
            os.environ.update(NO_ANALYTICS, GRADIO_TEMP_DIR=upload_directory)
            from dravidian_sarcasm_demo.interface import build, launch

            demo = build(arguments.model)
            launch(demo, arguments.host, arguments.port)
            demo.block_thread()
    except KeyboardInterrupt:
        return 130
    except (InputError, MissingExtraError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
