"""Runs an ASGI application on uvicorn."""

import gc
import logging
import signal
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from dravidian_sarcasm_data.errors import PARAMETER, InputError

SHUTDOWN_TIMEOUT_SECONDS = 30
logger = logging.getLogger(__name__)


def create_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket. Port 0 selects a free port."""
    if not 0 <= port <= 65_535:
        raise InputError(f"{PARAMETER} must be between 0 and 65535, got {port}", parameter="port")
    if not host:  # which would listen on every interface
        raise InputError(f"{PARAMETER} must not be empty", parameter="host")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host} port {port}: {error.strerror}; select another host or {PARAMETER}",
            parameter="port",
        ) from None


def run_server(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until SIGTERM or SIGINT, and then finish the open requests."""
    # The access log is off, because a URL's query could hold a comment.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
    )
    gc.freeze()  # collections then skip the libraries and the models
    # After its shutdown, uvicorn raises the signal again for the handler that it replaced.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    host, port = listener.getsockname()[:2]
    with suppress(KeyboardInterrupt):
        logger.info("serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        uvicorn.Server(config).run([listener])
