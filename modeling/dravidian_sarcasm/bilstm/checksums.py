"""The checksum file of a checkpoint. It maps file names to SHA-256 digests."""

import hashlib
import json
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

CHECKSUMS_FILE = "checksums.json"
CALIBRATION_FILE = "calibration.json"
REPAIR_ADVICE = "copy or train the checkpoint again"


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_checksums(checkpoint_directory: Path) -> dict[str, str]:
    """Return the recorded checksums, of which a checkpoint of format 1 or 2 has none."""
    if not (path := checkpoint_directory / CHECKSUMS_FILE).is_file():
        return {}
    try:
        return {name: str(checksum) for name, checksum in json.loads(path.read_bytes()).items()}
    except ValueError, AttributeError:
        raise ValueError(f"{path} is corrupt; {REPAIR_ADVICE}") from None


def save_checksums(checkpoint_directory: Path, checksums: dict[str, str]) -> None:
    content = json.dumps(checksums, indent=1, sort_keys=True) + "\n"
    (checkpoint_directory / CHECKSUMS_FILE).write_text(content, "utf-8")


def forget_checksums(save_directory: str | PathLike[str], names: Collection[str]) -> dict[str, str]:
    """Remove the entries of `names`, and return the earlier checksums."""
    directory = Path(save_directory)
    if checksums := read_checksums(directory):
        save_checksums(directory, {name: value for name, value in checksums.items() if name not in names})
    return checksums


def update_checksums(save_directory: str | PathLike[str], names: Collection[str]) -> dict[str, str]:
    """Record those of `names` that exist, forget the others, and return the new checksums."""
    directory = Path(save_directory)
    checksums = {name: value for name, value in read_checksums(directory).items() if name not in names}
    checksums |= {name: compute_checksum(directory / name) for name in names if (directory / name).is_file()}
    save_checksums(directory, checksums)
    return checksums


def verify_checksums(checkpoint_directory: str | PathLike[str], names: Iterable[str]) -> None:
    """Raise ValueError if one of `names` differs from its recorded checksum. A Hub id records none here."""
    directory = Path(checkpoint_directory)
    checksums = read_checksums(directory)
    paths = [directory / name for name in names if name in checksums]
    for path in paths:
        if not path.is_file():
            raise ValueError(f"{path} is missing; {REPAIR_ADVICE}")
    if changed := [path for path in paths if compute_checksum(path) != checksums[path.name]]:
        listing = " and ".join([str(changed[0]), *(path.name for path in changed[1:])])
        raise ValueError(
            f"wrong checksum for {listing}: corrupt, edited or from another checkpoint; "
            f"{REPAIR_ADVICE}, or delete {CHECKSUMS_FILE} to accept your own edit"
        )
