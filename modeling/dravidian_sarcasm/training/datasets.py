"""Loads the rows that a run fits, tunes on and reports on, without leakage between them."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dravidian_sarcasm.bilstm.text import compute_deduplication_keys
from dravidian_sarcasm.labeling.sheets import read_random_texts
from dravidian_sarcasm.training.duplicates import compute_exact_groups, find_duplicates
from dravidian_sarcasm.training.english_words import compute_english_fraction
from dravidian_sarcasm.training.heads import assign_heads
from dravidian_sarcasm.training.splits import require_enough_examples
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.reading import read_comments, require_both_labels
from dravidian_sarcasm_data.corpora.download import DataDirectory, MissingSourceError
from dravidian_sarcasm_data.corpora.dravidian_codemix import DRAVIDIAN_CODEMIX
from dravidian_sarcasm_data.corpora.fire2024 import (
    FIRE2024,
    compute_task_hashes,
    convert_to_examples,
    read_task,
)
from dravidian_sarcasm_data.corpora.hope_edi import HOPE_EDI
from dravidian_sarcasm_data.corpora.registry import get_corpora, load_general_splits
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource
from dravidian_sarcasm_data.corpora.written_comments import read_retyped_comments
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.extra import ExtraData, load_extra
from dravidian_sarcasm_data.filesystem import compute_sha256
from dravidian_sarcasm_data.languages import LANGUAGES

logger = logging.getLogger(__name__)

MIN_ENGLISH_FRACTION = 0.6


@dataclass(frozen=True)
class TrainingData:
    dataset: str
    train: Examples
    train_name: str
    evaluation: Examples | None  # None: report on rows held out of `train`
    evaluation_name: str
    hashes: dict[str, str]
    train_hashes: list[str]  # of the files behind `train`
    evaluation_hashes: list[str]  # of the files behind the reported rows
    corpora: list[str] = field(default_factory=list)
    tuning: Examples | None = None
    auxiliary_labels: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    unlabeled_texts: Sequence[str] = ()
    test: Examples | None = None  # the rows of a submission
    test_ids: Sequence[str] = ()

    def __post_init__(self) -> None:
        require_enough_examples(self.train, self.train_name)


def filter_extra_data(
    extra: ExtraData, train_texts: Sequence[str], reserved_texts: Sequence[str]
) -> tuple[dict[str, Sequence[str | None]], list[str]]:
    """Drop the reserved comments. Return the auxiliary labels, and the comments that are not in train."""
    keys, is_reserved = compute_deduplication_keys(extra.texts), find_duplicates(extra.texts, reserved_texts)
    # Of rows with one key the last is kept, and the rows that have labels come last.
    rows = {key: row for row, key in enumerate(keys) if key and not is_reserved[row]}
    train_keys = set(compute_deduplication_keys(train_texts))
    return (
        {key: (extra.sentiment[row], extra.offensive[row]) for key, row in rows.items() if key in train_keys},
        [extra.texts[row] for key, row in rows.items() if key not in train_keys],
    )


def load_task_data(
    language: str, data_dir: DataDirectory = None, train_on: str = "train", extra_data: bool = False
) -> TrainingData:
    splits, hashes = read_task(language, data_dir), compute_task_hashes(language, data_dir)
    train, dev, test = (convert_to_examples(split, LabelSource.SHARED_TASK) for split in splits.values())
    train_hash, dev_hash, _ = hashes.values()
    if includes_dev := train_on == "train+dev":
        train = Examples.concatenate([train, dev])
    auxiliary_labels: dict[str, Sequence[str | None]] = {}
    unlabeled_texts: list[str] = []
    if extra_data:
        try:
            extra = load_extra(language, data_dir)
        except MissingSourceError as error:
            message = f"{str(error).partition(';')[0]}; add the extra data, or pass {PARAMETER}"
            raise InputError(message, parameter="no_extra_data") from None
        auxiliary_labels, unlabeled_texts = filter_extra_data(extra, train.texts, dev.texts + test.texts)
        hashes = hashes | extra.hashes
    return TrainingData(
        dataset="fire2024",
        train=train,
        train_name=f"the {language.title()} {train_on} split",
        evaluation=None if includes_dev else dev,
        evaluation_name=f"the {language.title()} dev split",
        hashes=hashes,
        train_hashes=[train_hash, dev_hash] if includes_dev else [train_hash],
        evaluation_hashes=[train_hash, dev_hash] if includes_dev else [dev_hash],
        corpora=[FIRE2024.name, *([HOPE_EDI.name, DRAVIDIAN_CODEMIX.name] if extra_data else [])],
        auxiliary_labels=auxiliary_labels,
        unlabeled_texts=unlabeled_texts,
        test=test,
        test_ids=splits["test"].ids or (),
    )


def load_reserved_examples(data_dir: DataDirectory) -> Examples:
    """Return every language's validation and test rows, of the general dataset and of the shared task."""
    parts = []
    for language in LANGUAGES:
        datasets = [load_general_splits(language, data_dir)]
        if language in FIRE2024.languages:
            datasets.append(FIRE2024.load_splits(language, data_dir))
        for split in ("validation", "test"):
            parts += [splits[split] for splits in datasets]
            parts += map(Examples.create, read_retyped_comments(language, split))
    return Examples.concatenate(parts)


def drop_reserved_examples(examples: Examples, reserved: Examples) -> Examples:
    """Drop the duplicates and near-duplicates of `reserved`, and the other comments on its videos."""
    reserved_groups = set(reserved.group_ids) - {""}
    is_in_reserved_group = np.array([group_id in reserved_groups for group_id in examples.group_ids], bool)
    return examples.select(~(is_in_reserved_group | find_duplicates(examples.texts, reserved.texts)))


def load_general_data(language: str, data_dir: DataDirectory = None, extra_data: bool = True) -> TrainingData:
    """Load the general dataset. The extra data is the shared task's train split and the unlabeled corpora."""
    splits = load_general_splits(language, data_dir)
    corpora = get_corpora(language)
    parts = [splits["train"]]
    if extra_data:
        extra_sources = (LabelSource.SHARED_TASK, LabelSource.NONE)
        extra_corpora = [corpus for corpus in corpora if corpus.label_source in extra_sources]
        parts += [corpus.load_splits(language, data_dir)["train"] for corpus in extra_corpora]
    examples = drop_reserved_examples(Examples.concatenate(parts), load_reserved_examples(data_dir))
    is_labeled = np.isfinite(examples.targets)
    # Labelled rows come first, so an unlabeled duplicate of one is never a group's first row.
    first_rows = np.unique(compute_exact_groups(examples.texts), return_index=True)[1]
    unlabeled_texts = examples.select(first_rows[~is_labeled[first_rows]]).texts
    if language == "english":
        unlabeled_texts = [
            text for text in unlabeled_texts if compute_english_fraction(text) >= MIN_ENGLISH_FRACTION
        ]
    train, validation = examples.select(is_labeled), splits["validation"]
    digest = _compute_examples_hash(train)
    return TrainingData(
        dataset="general",
        train=train,
        train_name=f"the general {language.title()} train split",
        evaluation=splits["test"],
        evaluation_name=f"the general {language.title()} test split",
        hashes={"general train split": digest},
        train_hashes=[digest],
        evaluation_hashes=[],
        corpora=[corpus.name for corpus in corpora],
        tuning=validation.select(assign_heads(validation.label_sources) == 0),
        unlabeled_texts=unlabeled_texts,
    )


def _read_labeled_file(path: Path, read_options: Mapping[str, Any]) -> Examples:
    """Read the rows that have a label."""
    comments = read_comments(path, require=("text", "label"), **read_options)
    require_both_labels(comments)
    examples = convert_to_examples(comments, LabelSource.USER)
    if unlabeled_count := np.isnan(examples.targets).sum():
        logger.info("%s: skipped %d of %d rows, which have no label", path, unlabeled_count, len(examples))
        examples = examples.select(np.isfinite(examples.targets))
    if not any(text.strip() for text in examples.texts):
        message = f"{comments.file} has no text in any row; select the text column with {PARAMETER}"
        raise InputError(message, parameter="text_column")
    return examples


def _compute_examples_hash(examples: Examples) -> str:
    return hashlib.sha256("\0".join(examples.texts).encode() + examples.targets.tobytes()).hexdigest()


def _split_random_part(examples: Examples, random_texts: set[str]) -> tuple[Examples, Examples | None]:
    """Hold out the random part of the sheets from `sample`, if it can be evaluated on."""
    random_part = examples.select(np.array([text in random_texts for text in examples.texts], bool))
    if len(np.unique(random_part.labels)) == 2:
        return examples.select(~find_duplicates(examples.texts, random_part.texts)), random_part
    if random_texts:
        logger.warning("the sheet's random part lacks one of the labels, so other rows are held out instead")
    return examples, None


def load_user_data(
    train_file: Path, validation_file: Path | None, read_options: Mapping[str, Any]
) -> TrainingData:
    """Load files or directories of labelled comments."""
    train = _read_labeled_file(train_file, read_options)
    validation = _read_labeled_file(validation_file, read_options) if validation_file else None
    if validation and find_duplicates(validation.texts, train.texts).mean() > 0.5:
        raise InputError(
            f"most comments in {validation_file} are also in {train_file}, so its score would be inflated; "
            f"give other comments, or omit {PARAMETER}",
            parameter="validation_file",
        )
    # File names are omitted, because metrics.json is published with the model.
    hashes = {
        role: compute_sha256(path) if path.is_file() else _compute_examples_hash(examples)
        for role, path, examples in (
            ("train file", train_file, train),
            ("validation file", validation_file, validation),
        )
        if path and examples
    }
    evaluation_name = "the validation file"
    if validation is None:
        random_texts = read_random_texts(train_file, ReadOptions(**read_options))
        train, validation = _split_random_part(train, random_texts)
        evaluation_name = "the random part of the train file"
    return TrainingData(
        dataset="user",
        train=train,
        train_name="the train file",
        evaluation=validation,
        evaluation_name=evaluation_name,
        hashes=hashes,
        train_hashes=[hashes["train file"]],
        evaluation_hashes=[hashes["validation file" if validation_file else "train file"]],
    )
