"""Model-written text: pairs of sarcastic and sincere comments, other languages, and retyped comments."""

from pathlib import Path

import numpy as np

from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.corpora.hashing import split_by_hash
from dravidian_sarcasm_data.corpora.parsing import read_columns
from dravidian_sarcasm_data.corpora.types import SPLITS, CorpusSpec, Examples, LabelSource
from dravidian_sarcasm_data.languages import OTHER_LANGUAGE

WRITTEN_DIRECTORY = Path(__file__).with_name("written")
CREDIT = "this project's model-written comments, which no native speaker has checked"


def _read_written_file(name: str, *column_names: str) -> list[list[str]]:
    path = WRITTEN_DIRECTORY / f"{name}.tsv"
    return read_columns(path, *column_names, delimiter="\t") if path.exists() else [[] for _ in column_names]


def read_spellings(language: str) -> dict[str, list[str]]:
    """Map frequent native-script words to the romanised spellings that people type."""
    words, spellings = _read_written_file(f"spellings/{language}", "native", "romanised")
    return {word: cell.split(",") for word, cell in zip(words, spellings, strict=True)}


def read_retyped_comments(language: str, split: str) -> tuple[list[str], list[str]]:
    """Return the comments of `split` that exist in both scripts: the native texts and the romanised ones."""
    splits, native, romanized = _read_written_file(f"retyped/{language}", "split", "native", "romanised")
    indices = [index for index, name in enumerate(splits) if name == split]
    return [native[index] for index in indices], [romanized[index] for index in indices]


def _load_pair_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    splits, sarcastic_kinds, sincere_kinds, sarcastic_texts, sincere_texts = _read_written_file(
        f"pairs/{language}", "split", "sarcastic_kind", "sincere_kind", "sarcastic", "sincere"
    )
    examples = Examples.create(
        sarcastic_texts + sincere_texts,
        np.repeat([1, 0], len(splits)),
        LabelSource.MODEL_WRITTEN,
        group_ids=[f"{language}-pair-{index}" for index in range(len(splits))] * 2,
        categories=sarcastic_kinds + sincere_kinds,
    )
    return {split: examples.select(np.array(splits * 2) == split) for split in SPLITS}


def _load_other_language_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    languages, texts = _read_written_file("other_languages", "language", "text")
    return split_by_hash(Examples.create(texts, categories=languages))


WRITTEN_PAIRS = CorpusSpec(
    "written_pairs",
    tuple(path.stem for path in sorted(WRITTEN_DIRECTORY.glob("pairs/*.tsv"))),
    LabelSource.MODEL_WRITTEN,
    CREDIT,
    "MIT",
    _load_pair_splits,
)
OTHER_LANGUAGES = CorpusSpec(
    "other_languages", (OTHER_LANGUAGE,), LabelSource.NONE, CREDIT, "MIT", _load_other_language_splits
)
