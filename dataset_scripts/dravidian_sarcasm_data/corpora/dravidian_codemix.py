"""DravidianCodeMix: YouTube comments with sentiment and offensive-language labels."""

import csv
import io
import zipfile
from pathlib import Path

from dravidian_sarcasm_data.corpora.download import DataDirectory, resolve_source_files
from dravidian_sarcasm_data.corpora.parsing import translate_layout_errors
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource

CODEMIX_ARCHIVE = "dravidian_codemix/datasets.zip"


def read_codemix_rows(path: Path, language: str) -> list[tuple[str, str, str]]:
    """Return each row's comment, sentiment label and offensive-language label."""
    with translate_layout_errors(path), zipfile.ZipFile(path) as archive:
        content = archive.read(f"{language.title()}.csv").decode("utf-8-sig")
        return [(row["comment"], row["sent"], row["off"]) for row in csv.DictReader(io.StringIO(content, ""))]


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    (path,) = resolve_source_files(CODEMIX_ARCHIVE, data_dir)
    return {"train": Examples.create(text for text, _, _ in read_codemix_rows(path, language))}


DRAVIDIAN_CODEMIX = CorpusSpec(
    "dravidian_codemix",
    ("tamil", "malayalam", "kannada"),
    LabelSource.NONE,
    "DravidianCodeMix (Chakravarthi et al., 2022), with its volunteer annotators' labels",
    "CC BY 4.0 for the offensive-language set; unknown for the sentiment set",
    _load_splits,
)
