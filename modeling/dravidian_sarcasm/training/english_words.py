"""Recognizes English words and comments, by the vocabulary of the model-written English comments."""

import re
from collections import Counter
from functools import cache

from dravidian_sarcasm_data.corpora.written_comments import WRITTEN_PAIRS

_HANDLE_OR_URL = re.compile(r"@\S+|https?://\S+")
_WORD = re.compile(r"[^\W\d_]+")


@cache
def load_english_words() -> frozenset[str]:
    texts = WRITTEN_PAIRS.load_splits("english", None)["train"].texts
    counts = Counter(word for text in texts for word in _WORD.findall(text.lower()) if word.isascii())
    return frozenset(word for word, count in counts.items() if count >= 2)


def compute_english_fraction(text: str) -> float:
    """Return the fraction of the comment's letters that are in English words; 0 without letters."""
    words, english_words = _WORD.findall(_HANDLE_OR_URL.sub("", text).lower()), load_english_words()
    return sum(len(word) for word in words if word in english_words) / max(1, sum(map(len, words)))
