"""The text handling that a checkpoint was trained with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .ngrams import hash_word_ngrams
from .ragged import Ragged
from .text import NORMALIZATIONS, Words, normalize_texts, split_tokens, split_words
from .transliteration import PHONETIC_SCHEMES

FEATURES_KEY = "features"  # in tokenizer_config.json


@dataclass(frozen=True)
class FeatureExtractor:
    """Turns comments into words and n-gram slots. The defaults are those of checkpoint formats 1 and 2."""

    normalization: str = "basic"
    phonetic_scheme: str = "tamil-malayalam"

    def __post_init__(self) -> None:
        if self.normalization not in NORMALIZATIONS or self.phonetic_scheme not in PHONETIC_SCHEMES:
            raise ValueError(f"unknown text features {self.to_dict()}; upgrade dravidian-sarcasm")

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any] | None) -> Self:
        return cls(stored["normalization"], stored["phonetic_scheme"]) if stored else cls()

    def to_dict(self) -> dict[str, str]:
        return {"normalization": self.normalization, "phonetic_scheme": self.phonetic_scheme}

    def normalize_texts(self, texts: Sequence[str]) -> list[str]:
        return normalize_texts(texts, self.normalization)

    def split_words(self, texts: Sequence[str]) -> Words:
        return split_words(texts, self.normalization)

    def split_tokens(self, tokens: Sequence[str]) -> list[str]:
        return split_tokens(tokens, self.normalization)

    def transliterate_text(self, spaced_words: str) -> str:
        return PHONETIC_SCHEMES[self.phonetic_scheme].transliterate_text(spaced_words)

    def to_phonetic_form(self, word_code_points: np.ndarray) -> np.ndarray:
        return PHONETIC_SCHEMES[self.phonetic_scheme].to_phonetic_form(word_code_points)

    def hash_ngrams(self, word_code_points: np.ndarray) -> Ragged:
        """Return each word's n-gram slots: those of its phonetic form, then those of its spelling."""
        return hash_word_ngrams(self.to_phonetic_form(word_code_points), word_code_points)


CURRENT_EXTRACTOR = FeatureExtractor("visual", "dravidian")  # for newly trained models
