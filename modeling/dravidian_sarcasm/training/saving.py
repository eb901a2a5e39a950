"""Writes a fitted model as a checkpoint."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.persistence.integrity import write_checksums
from dravidian_sarcasm.persistence.layout import CONFIG_FILE
from dravidian_sarcasm.training.module import ClassifierModule


@contextmanager
def translate_write_errors(directory: Path) -> Iterator[None]:
    """safetensors and torch report a full disk with their own exception types."""
    try:
        yield
    except (SafetensorError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "inline_container" not in str(error):
            raise
        cause = str(error).splitlines()[0]
        raise OSError(f"cannot write to {directory} ({cause}); check the free disk space") from None


def save_checkpoint(module: ClassifierModule, calibration: Calibration | None, directory: Path) -> None:
    with translate_write_errors(directory):
        module.save(directory)
    # safetensors ignores the umask, and creates its files with mode 600.
    for path in directory.glob("*.safetensors"):
        shutil.copymode(directory / CONFIG_FILE, path)
    if calibration:
        calibration.save(directory)
    write_checksums(directory)
