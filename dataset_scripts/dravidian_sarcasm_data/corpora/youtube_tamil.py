"""Comments on Tamil news, phone and general videos, with their video ids."""

import pyarrow.parquet as pq

from dravidian_sarcasm_data.corpora.download import DataDirectory, resolve_source_files
from dravidian_sarcasm_data.corpora.parsing import translate_layout_errors
from dravidian_sarcasm_data.corpora.types import CorpusSpec, Examples, LabelSource


def _load_splits(language: str, data_dir: DataDirectory) -> dict[str, Examples]:
    parts = []
    for path in resolve_source_files("youtube_tamil/", data_dir):
        with translate_layout_errors(path):
            columns = pq.read_table(path, columns=["text", "video_id"]).drop_null().to_pydict()
        parts.append(Examples.create(columns["text"], group_ids=columns["video_id"]))
    return {"train": Examples.concatenate(parts)}


YOUTUBE_TAMIL = CorpusSpec(
    "youtube_tamil",
    ("tamil", "english"),  # about one comment in seven is plain English
    LabelSource.NONE,
    "Tamil YouTube comments collected by kamalaak (kamalaak/youtube_comments on GitHub)",
    "MIT for the repository; none from the commenters",
    _load_splits,
)
