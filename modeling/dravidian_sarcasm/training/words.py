"""Word splitting for corpora that are too large for one batch."""

from collections.abc import Sequence
from itertools import batched

import numpy as np

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR, FeatureExtractor
from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.bilstm.spans import Spans
from dravidian_sarcasm.bilstm.text import Words

CHUNK_SIZE = 10_000


def split_corpus(texts: Sequence[str], extractor: FeatureExtractor = CURRENT_EXTRACTOR) -> Words:
    """Equal to `extractor.split_words(texts)`, with temporary arrays bounded by CHUNK_SIZE comments."""
    if len(texts) <= CHUNK_SIZE:
        return extractor.split_words(texts)
    chunks = [extractor.split_words(chunk) for chunk in batched(texts, CHUNK_SIZE, strict=False)]
    hashes, first_indices = np.unique(np.concatenate([chunk.hashes for chunk in chunks]), return_index=True)
    strings = [word for chunk in chunks for word in chunk.to_strings()]
    values = [hashes.searchsorted(chunk.hashes).astype(np.int32)[chunk.comments.values] for chunk in chunks]
    lengths = np.concatenate([chunk.comments.lengths for chunk in chunks])
    distinct = Spans.from_words([strings[index] for index in first_indices.tolist()])
    return Words(distinct.join_with_spaces(), hashes, Ragged(np.concatenate(values), lengths))
