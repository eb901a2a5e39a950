"""iSarcasmEval: English tweets labelled by their authors."""

from dravidian_sarcasm_data.corpora.download import DataDirectory, resolve_source_files
from dravidian_sarcasm_data.corpora.hashing import split_by_hash
from dravidian_sarcasm_data.corpora.parsing import read_columns
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    """Split the tweets. The authors' sincere rephrasings of train tweets are added to train only."""
    (path,) = resolve_source_files("isarcasmeval/", data_dir)
    tweets, labels, rephrasings = read_columns(path, "tweet", "sarcastic", "rephrase")
    source = LabelSource.ISARCASMEVAL
    splits = split_by_hash(Examples.create(tweets, [label == "1" for label in labels], source))
    rephrasing_by_tweet = dict(zip(tweets, rephrasings, strict=True))
    sincere_texts = filter(None, map(rephrasing_by_tweet.get, splits["train"].texts))
    splits["train"] = Examples.concatenate([splits["train"], Examples.create(sincere_texts, 0, source)])
    return splits


ISARCASMEVAL = CorpusSpec(
    "isarcasmeval",
    ("english",),
    LabelSource.ISARCASMEVAL,
    "iSarcasmEval (Abu Farha et al., SemEval-2022), labelled by the tweets' authors",
    "MIT",
    _load_splits,
)
