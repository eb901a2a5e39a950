"""Romanised Hindi tweets, used only for language identification."""

from dravidian_sarcasm_data.corpora.download import DataDirectory, resolve_source_files
from dravidian_sarcasm_data.corpora.hashing import split_by_hash
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource
from dravidian_sarcasm_data.languages import OTHER_LANGUAGE


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    (path,) = resolve_source_files("hinglish/", data_dir)
    # Each tweet follows a line with its numeric id.
    lines = map(str.strip, path.read_text("utf-8").splitlines())
    return split_by_hash(Examples.create(line for line in lines if line and not line.isdigit()))


HINGLISH = CorpusSpec(
    "hinglish",
    (OTHER_LANGUAGE,),
    LabelSource.NONE,
    "Hindi-English code-mixed tweets (Swami et al., 2018)",
    "GPL-3.0",
    _load_splits,
)
