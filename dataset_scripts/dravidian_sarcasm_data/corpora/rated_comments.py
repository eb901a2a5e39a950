"""Model-labelled real comments: stored hashes and ratings, joined to the text of the pinned sources."""

import logging
from pathlib import Path

import pyarrow.parquet as pq

from dravidian_sarcasm_data.corpora.download import DataDirectory
from dravidian_sarcasm_data.corpora.dravidian_codemix import DRAVIDIAN_CODEMIX
from dravidian_sarcasm_data.corpora.dravidian_langtech import MALAYALAM_ABUSE, MALAYALAM_NEWS
from dravidian_sarcasm_data.corpora.fire2024 import FIRE2024
from dravidian_sarcasm_data.corpora.hashing import compute_text_hash
from dravidian_sarcasm_data.corpora.hope_edi import HOPE_EDI
from dravidian_sarcasm_data.corpora.types import SPLITS, CorpusSpec, Examples, LabelSource
from dravidian_sarcasm_data.corpora.youtube_tamil import YOUTUBE_TAMIL
from dravidian_sarcasm_data.platforms.youtube import convert_html_to_text

logger = logging.getLogger(__name__)

# One file for each language, with the columns sha256, source, split, rating and second_rating.
RATINGS_DIRECTORY = Path(__file__).with_name("ratings")
MAX_RATING = 9
RATED_SOURCES = {
    corpus.name: corpus
    for corpus in (YOUTUBE_TAMIL, MALAYALAM_NEWS, MALAYALAM_ABUSE, HOPE_EDI, FIRE2024, DRAVIDIAN_CODEMIX)
}


def _index_source(name: str, language: str, data_dir: DataDirectory) -> dict[bytes, tuple[str, str]]:
    """Map each source text's hash to the comment and its group id."""
    source = RATED_SOURCES[name].load_splits(language, data_dir)["train"]
    # This source is the Data API's HTML.
    comments = map(convert_html_to_text, source.texts) if name == MALAYALAM_NEWS.name else source.texts
    rows = zip(source.texts, comments, source.group_ids, strict=True)
    return {compute_text_hash(text): (comment, group_id) for text, comment, group_id in rows}


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    """Join the ratings to their texts. A row with two ratings has their mean as its target."""
    rows = pq.read_table(RATINGS_DIRECTORY / f"{language}.parquet").to_pylist()
    indexes = {name: _index_source(name, language, data_dir) for name in {row["source"] for row in rows}}
    matched_rows = [row for row in rows if row["sha256"] in indexes[row["source"]]]
    if unmatched_count := len(rows) - len(matched_rows):
        logger.warning("%d of %d %s ratings match no source text", unmatched_count, len(rows), language)
    splits = {}
    for split in SPLITS:
        split_rows = [row for row in matched_rows if row["split"] == split]
        comments = [indexes[row["source"]][row["sha256"]] for row in split_rows]
        ratings = [
            row["rating"] if row["second_rating"] is None else (row["rating"] + row["second_rating"]) / 2
            for row in split_rows
        ]
        splits[split] = Examples.create(
            (text for text, _ in comments),
            [rating / MAX_RATING for rating in ratings],
            LabelSource.MODEL_LABELED,
            group_ids=[group_id for _, group_id in comments],
        )
    return splits


RATED_COMMENTS = CorpusSpec(
    "rated_comments",
    tuple(path.stem for path in sorted(RATINGS_DIRECTORY.glob("*.parquet"))),
    LabelSource.MODEL_LABELED,
    "this project's model-labelled ratings, which no native speaker has checked",
    "MIT for the ratings; the comments keep their sources' terms",
    _load_splits,
)
