"""Logs an unexpected exception without its message, which could quote a comment."""

import logging
import traceback
from typing import Any

FAILURE_MESSAGE = "the server could not process this request; its log has the exception's type and location"
# OpenTelemetry records of FastAPI would hold URLs, validation errors and exception messages.
NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
logger = logging.getLogger(__name__)


def log_failure(error: BaseException) -> None:
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("a request failed with %s (message withheld) at:\n%s", type(error).__name__, frames.rstrip())
