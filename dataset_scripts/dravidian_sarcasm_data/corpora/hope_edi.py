"""HopeEDI: YouTube comments, used as unlabeled text."""

import csv
from pathlib import Path

from dravidian_sarcasm_data.corpora.download import DataDirectory, resolve_source_files
from dravidian_sarcasm_data.corpora.parsing import translate_layout_errors
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource

# These two have a header and semicolons. The other files have tabs and no header.
TEST_FILE_NAMES = ("tamil_GOLD_set.csv", "malayalam_goldlabels.csv")


def resolve_hope_files(language: str, data_dir: DataDirectory) -> list[Path]:
    return resolve_source_files(f"hope_speech/{language}_", data_dir)


def read_hope_texts(path: Path) -> list[str]:
    has_header = path.name in TEST_FILE_NAMES
    with translate_layout_errors(path), path.open(encoding="utf-8-sig", newline="") as file:
        texts = [row[0] for row in csv.reader(file, delimiter=";" if has_header else "\t") if row]
    return texts[1:] if has_header else texts


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    paths = resolve_hope_files(language, data_dir)
    return {"train": Examples.create(text for path in paths for text in read_hope_texts(path))}


HOPE_EDI = CorpusSpec(
    "hope_speech",
    ("tamil", "malayalam"),
    LabelSource.NONE,
    "HopeEDI (Chakravarthi, 2020)",
    "CC BY 4.0, for research purposes",
    _load_splits,
)
