"""Three shared tasks of the DravidianLangTech workshops."""

from functools import partial

from dravidian_sarcasm_data.corpora.download import DataDirectory, resolve_source_files
from dravidian_sarcasm_data.corpora.hashing import split_by_hash
from dravidian_sarcasm_data.corpora.parsing import read_columns
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource


def _load_texts(prefix: str, column: str, language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    paths = resolve_source_files(prefix, data_dir)
    return {"train": Examples.create(text for path in paths for text in read_columns(path, column)[0])}


def _load_political_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    (path,) = resolve_source_files("tamil_political/", data_dir)
    texts, classes = read_columns(path, "content", "labels")
    targets = [name == "Sarcastic" for name in classes]
    return split_by_hash(Examples.create(texts, targets, LabelSource.TAMIL_POLITICAL))


MALAYALAM_NEWS = CorpusSpec(
    "malayalam_news",
    ("malayalam",),
    LabelSource.NONE,
    "the fake-news task of DravidianLangTech 2024",
    "none found",
    partial(_load_texts, "malayalam_news/", "text"),
)
MALAYALAM_ABUSE = CorpusSpec(
    "malayalam_abuse",
    ("malayalam",),
    LabelSource.NONE,
    "the abusive-text task of DravidianLangTech 2025",
    "none found",
    partial(_load_texts, "malayalam_abuse/", "Text"),
)
TAMIL_POLITICAL = CorpusSpec(
    "tamil_political",
    ("tamil",),
    LabelSource.TAMIL_POLITICAL,
    "the political sentiment task of DravidianLangTech 2025 (Chakravarthi et al.), labelled by people",
    "none found",
    _load_political_splits,
)
