"""Errors with a one-line message that names the cause and the fix. Commands print it and exit 2."""

from collections.abc import Callable
from importlib.util import find_spec

EXTRA_MODULES = {
    "train": ("torch", "transformers", "datasets", "evaluate", "accelerate", "onnx", "sklearn"),
    "demo": ("gradio",),
    "serve": ("fastapi", "uvicorn"),
}
# Marks the position in a message where each front end inserts its own name for `parameter`.
PARAMETER = "\0parameter\0"


class InputError(ValueError):
    """Invalid input that the caller can correct.

    Args:
        message: The cause and the fix. It may contain the `PARAMETER` placeholder.
        parameter: The Python name of the parameter that corrects the error, such as `text_column`.
    """

    def __init__(self, message: str, *, parameter: str | None = None) -> None:
        self.parameter = parameter
        self._template = message
        super().__init__(self.format_message(str))

    def format_message(self, get_display_name: Callable[[str], str]) -> str:
        """Render the message for a front end.

        Args:
            get_display_name: Maps `parameter` to a command-line flag, a field label or a JSON key.

        Returns:
            The message with the placeholder replaced.
        """
        if self.parameter is None:
            return self._template
        return self._template.replace(PARAMETER, get_display_name(self.parameter))


class CheckpointError(InputError):
    """A checkpoint is missing, incomplete, corrupt or of an unsupported format."""


class DownloadError(InputError):
    """A data file or a model could not be downloaded."""


class UploadError(InputError):
    """The Hub rejected an upload, or was unreachable."""


class MissingExtraError(ImportError):
    """A feature's optional dependencies are not installed."""


def require_extra(extra: str, feature: str) -> None:
    """Raise MissingExtraError, with the install command, unless the modules of `extra` are installed."""
    if any(find_spec(module) is None for module in EXTRA_MODULES[extra]):
        raise MissingExtraError(
            f"{feature} needs the {extra} extra: run pip install '.[{extra}]' in a clone of dravidian-sarcasm"
        )
