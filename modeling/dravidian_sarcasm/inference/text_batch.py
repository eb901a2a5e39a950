"""A batch of comments whose words are found once, and shared by the identifier and the models."""

from typing import NamedTuple

import numpy as np

from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.inference.word_cache import HashCache, TokenCache, WordCache

MAX_TOKEN_CACHE_COMMENTS = 100

type WordCaches = dict[tuple[type[WordCache], FeatureExtractor], WordCache]


class EncodedTexts(NamedTuple):
    cache: WordCache
    word_indices: np.ndarray  # of all comments, with 0 after each comment's
    starts: np.ndarray  # of each comment in `word_indices`
    lengths: np.ndarray  # of each comment, in words


_FIRST_START = np.zeros(1, np.intp)


class TextBatch:
    def __init__(
        self,
        texts: list[str],
        caches: WordCaches,
        contexts: list[str] | None = None,
        *,
        has_repeated_tokens: bool = False,
    ) -> None:
        self.texts, self.caches, self.contexts = texts, caches, contexts
        is_small = len(texts) <= MAX_TOKEN_CACHE_COMMENTS
        self._cache_type = TokenCache if is_small or has_repeated_tokens else HashCache
        self._encodings: dict[FeatureExtractor, EncodedTexts] = {}

    def encode_texts(self, extractor: FeatureExtractor) -> EncodedTexts:
        if encoded := self._encodings.get(extractor):
            return encoded
        key = self._cache_type, extractor
        if (cache := self.caches.get(key)) is None or cache.is_full():
            cache = self.caches[key] = self._cache_type(extractor)
        word_indices = cache.encode_texts(self.texts)
        if len(self.texts) == 1:
            starts, lengths = _FIRST_START, np.array([len(word_indices) - 1])
        else:
            ends = (word_indices == 0).nonzero()[0]
            starts = np.concatenate([_FIRST_START, ends[:-1] + 1])
            lengths = ends - starts
        encoded = self._encodings[extractor] = EncodedTexts(cache, word_indices, starts, lengths)
        return encoded
