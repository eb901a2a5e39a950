"""The registry of corpora, and the general dataset that combines them."""

from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.corpora.dravidian_codemix import DRAVIDIAN_CODEMIX
from dravidian_sarcasm_data.corpora.dravidian_langtech import MALAYALAM_ABUSE, MALAYALAM_NEWS, TAMIL_POLITICAL
from dravidian_sarcasm_data.corpora.fire2024 import FIRE2024
from dravidian_sarcasm_data.corpora.hinglish import HINGLISH
from dravidian_sarcasm_data.corpora.hope_edi import HOPE_EDI
from dravidian_sarcasm_data.corpora.isarcasmeval import ISARCASMEVAL
from dravidian_sarcasm_data.corpora.rated_comments import RATED_COMMENTS
from dravidian_sarcasm_data.corpora.types import SPLITS, CorpusSpec, Examples, LabelSource
from dravidian_sarcasm_data.corpora.written_comments import OTHER_LANGUAGES, WRITTEN_PAIRS
from dravidian_sarcasm_data.corpora.youtube_tamil import YOUTUBE_TAMIL
from dravidian_sarcasm_data.errors import InputError

CORPORA = {
    corpus.name: corpus
    for corpus in (
        RATED_COMMENTS,
        WRITTEN_PAIRS,
        TAMIL_POLITICAL,
        ISARCASMEVAL,
        FIRE2024,
        YOUTUBE_TAMIL,
        MALAYALAM_NEWS,
        MALAYALAM_ABUSE,
        HOPE_EDI,
        DRAVIDIAN_CODEMIX,
        HINGLISH,
        OTHER_LANGUAGES,
    )
}
# The shared task defines sarcasm differently, so its labels are not part of the general dataset.
GENERAL_LABEL_SOURCES = set(LabelSource) - {LabelSource.SHARED_TASK, LabelSource.NONE}


def get_corpora(language: str) -> list[CorpusSpec]:
    return [corpus for corpus in CORPORA.values() if language in corpus.languages]


def load_general_splits(language: str, data_dir: DataDirectory = None) -> dict[str, Examples]:
    """Return the train, validation and test splits of the general dataset in `language`."""
    corpora = [corpus for corpus in get_corpora(language) if corpus.label_source in GENERAL_LABEL_SOURCES]
    if not corpora:
        choices = ", ".join(RATED_COMMENTS.languages)
        raise InputError(f"the general dataset has no language {language!r}; choose one of {choices}")
    loaded = [corpus.load_splits(language, data_dir) for corpus in corpora]
    return {split: Examples.concatenate([splits[split] for splits in loaded]) for split in SPLITS}
