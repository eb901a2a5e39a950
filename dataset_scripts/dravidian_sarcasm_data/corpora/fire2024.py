"""The sarcasm task of DravidianCodeMix@FIRE-2024."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from dravidian_sarcasm_data.comments.reading import (
    Comments,
    read_comments,
    require_both_labels,
    require_every_label,
)
from dravidian_sarcasm_data.corpora.download import (
    DataDirectory,
    MissingSourceError,
    compute_file_hashes,
    download_file,
    read_pinned_files,
    resolve_data_directory,
)
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.filesystem import compute_sha256
from dravidian_sarcasm_data.labels import UNLABELED

TASK_LANGUAGES = ("tamil", "malayalam")
TASK_DIRECTORY = "fire2024"
# Each split's suffix in the pinned files, and the patterns accepted in a data directory, by priority.
SPLIT_FILES = {
    "train": ("train", ["train"]),
    "validation": ("dev", ["dev|validation"]),
    "test": ("test_without_labels", ["test_with_labels?", "test", "test_without_labels?"]),
}


def _find_split_file(directory: Path, language: str, split: str) -> Path:
    pinned_suffix, suffix_patterns = SPLIT_FILES[split]
    paths = sorted([*directory.glob("*"), *directory.glob(f"{TASK_DIRECTORY}/*")])
    for suffix_pattern in suffix_patterns:
        pattern = rf"(sarcasm_)?({language}|{language[:3]})_({suffix_pattern})\.(csv|tsv|xlsx)"
        matches = [path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE)]
        if len({compute_sha256(path) for path in matches}) > 1:
            raise InputError(f"{matches[0]} and {matches[-1]} could both be the {split} split; remove one")
        if matches:
            return matches[0]
    raise MissingSourceError(
        f"{directory} has no {language} {split} file; add {TASK_DIRECTORY}/{language}_{pinned_suffix}.csv "
        f"or sarcasm_{language[:3]}_{pinned_suffix}.csv, or check {PARAMETER}",
        parameter="data_dir",
    )


def resolve_task_files(language: str, data_dir: DataDirectory = None) -> dict[str, Path]:
    """Return the file of each split."""
    if language not in TASK_LANGUAGES:
        choices = " or ".join(TASK_LANGUAGES)
        raise InputError(f"the shared task has no language {language!r}; choose {choices}")
    if directory := resolve_data_directory(data_dir):
        return {split: _find_split_file(directory, language, split) for split in SPLIT_FILES}
    return {
        split: download_file(read_pinned_files()[f"{TASK_DIRECTORY}/{language}_{suffix}.csv"])
        for split, (suffix, _) in SPLIT_FILES.items()
    }


def _read_split(split: str, path: Path) -> Comments:
    comments = read_comments(
        path, require=("text",) if split == "test" else ("text", "label"), repair_text=False
    )
    labels = np.full(len(comments), UNLABELED) if comments.labels is None else comments.labels
    if split != "test":
        require_every_label(comments)
    if (labels != UNLABELED).any():
        require_both_labels(comments)
    # The organisers number the test comments Id_01, Id_02 and so on, and give the others no ids.
    prefix = "Id" if split == "test" else split
    ids = comments.ids or [f"{prefix}_{number:02}" for number in range(1, len(comments) + 1)]
    first_indices: dict[str, int] = {}
    for index, identifier in enumerate(ids):
        if first_indices.setdefault(identifier, index) != index:
            location = comments.describe_row(index)
            raise InputError(f"{location}: the id {identifier!r} is repeated; make ids unique")
    return replace(comments, ids=ids, labels=labels)


def read_task(language: str, data_dir: DataDirectory = None) -> dict[str, Comments]:
    """Return the train, validation and test splits, each with ids, texts and labels."""
    return {split: _read_split(split, path) for split, path in resolve_task_files(language, data_dir).items()}


def compute_task_hashes(language: str, data_dir: DataDirectory = None) -> dict[str, str]:
    return compute_file_hashes(resolve_task_files(language, data_dir).values())


def convert_to_examples(comments: Comments, label_source: LabelSource) -> Examples:
    assert comments.texts is not None and comments.labels is not None
    targets = np.where(comments.labels == UNLABELED, np.nan, comments.labels)
    return Examples.create(comments.texts, targets, label_source, contexts=comments.contexts or "")


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    splits = read_task(language, data_dir)
    return {name: convert_to_examples(split, LabelSource.SHARED_TASK) for name, split in splits.items()}


FIRE2024 = CorpusSpec(
    "fire2024",
    TASK_LANGUAGES,
    LabelSource.SHARED_TASK,
    "DravidianCodeMix@FIRE-2024 (Chakravarthi et al., 2024), labelled by the organisers' annotators",
    "none found",
    _load_splits,
)
