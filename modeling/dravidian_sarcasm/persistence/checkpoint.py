"""Finds the directory of a bundled model, a local checkpoint or a Hub repository."""

from os import PathLike
from pathlib import Path

from dravidian_sarcasm.persistence.config import is_bilstm, read_config
from dravidian_sarcasm.persistence.integrity import verify_checkpoint
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS
from dravidian_sarcasm_data.errors import InputError

__all__ = ["is_bilstm", "locate_checkpoint", "read_config", "resolve_checkpoint"]


def resolve_checkpoint(
    name: str | PathLike[str], revision: str | None = None, token: str | None = None
) -> Path:
    """Find a checkpoint, download it if necessary, and verify its files.

    Args:
        name: A bundled model's name, a directory or a Hub id.
        revision: The branch, tag or commit of a Hub model.
        token: A Hub access token.

    Returns:
        The checkpoint's directory.

    Raises:
        InputError: The model is unknown, corrupt or cannot be downloaded.
    """
    checkpoint_directory = locate_checkpoint(name, revision, token)
    verify_checkpoint(checkpoint_directory)
    return checkpoint_directory


def locate_checkpoint(name: str | PathLike[str], revision: str | None, token: str | None) -> Path:
    """`resolve_checkpoint` without the verification."""
    directory = Path(name).expanduser()
    if isinstance(name, str) and name.lower() in BUNDLED_MODELS:
        if directory.is_dir():
            raise InputError(
                f"{name} is both a bundled model and a directory here; "
                f"give ./{name} for the directory, or {BUNDLED / name.lower()} for the bundled model"
            )
        return BUNDLED / name.lower()
    if directory.is_dir():
        return directory
    if not isinstance(name, str) or name.count("/") != 1 or name.startswith(("/", ".", "~")):
        raise InputError(
            f"no model {str(name)!r}; give {', '.join(BUNDLED_MODELS)}, a directory, or a Hub id"
        )
    from dravidian_sarcasm.persistence.download import download_checkpoint

    return download_checkpoint(name, revision, token)
