"""Retypes comments in the other script, so that a model cannot learn the label from the script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from random import Random

from dravidian_sarcasm.bilstm.characters import to_text
from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.training.english_words import load_english_words
from dravidian_sarcasm.training.romanization import Romanizer
from dravidian_sarcasm.training.words import split_corpus
from dravidian_sarcasm_data.corpora.written_comments import read_spellings
from dravidian_sarcasm_data.languages import LANGUAGES

SPELLINGS_PER_WORD = 3
ENGLISH_RETYPING_RATE = 0.6  # the fraction of English words written in native script, given a spelling
_LATIN_WORD = re.compile(r"(?<![@\w])[a-z]{2,}(?!\w|://)", re.IGNORECASE)


def has_native_script(language: str) -> bool:
    return language in LANGUAGES and LANGUAGES[language].script_range is not None


def _compute_phonetic_keys(words: Sequence[str]) -> dict[str, str]:
    """Map each single word to its phonetic form."""
    split = split_corpus(words)
    forms = to_text(CURRENT_EXTRACTOR.to_phonetic_form(split.code_points)).split(" ")[1:-1]
    rows = zip(words, split.comments.starts.tolist(), split.comments.lengths.tolist(), strict=True)
    return {word: forms[split.comments.values[start]] for word, start, length in rows if length == 1}


class ScriptConverter:
    """Converts word by word: by the model-written spellings, then by the corpus, then by rule."""

    def __init__(self, language: str, corpus: Sequence[str], seed: int) -> None:
        block = LANGUAGES[language].script_range
        assert block is not None
        self._native_word = re.compile(f"[{chr(block[0])}-{chr(block[-1])}]+")
        self._generator = Random(seed)
        self._romanizer = Romanizer(language, self._generator)
        self._spellings = read_spellings(language)
        native_counts = Counter(
            word for text in corpus for word in self._native_word.findall(self._clean(text))
        )
        latin_words = sorted({word.lower() for text in corpus for word in _LATIN_WORD.findall(text)})
        # In ascending order of frequency, so that the most frequent native word wins each key.
        native_words = [word for word, _ in reversed(native_counts.most_common())]
        native_by_key = {key: word for word, key in _compute_phonetic_keys(native_words).items()}
        self._listed_native = {
            spelling: word for word, spellings in reversed(self._spellings.items()) for spelling in spellings
        }
        latin_keys = _compute_phonetic_keys(latin_words)
        self._matched_native = {word: native_by_key.get(key) for word, key in latin_keys.items()}
        self._get_spellings = cache(self._list_spellings)
        self._get_native_word = cache(self._choose_native_word)

    @staticmethod
    def _clean(text: str) -> str:
        return unicodedata.normalize("NFC", text).replace("\u200c", "").replace("\u200d", "")

    def _list_spellings(self, word: str) -> list[str]:
        listed = self._spellings.get(word, [])
        return listed * 2 + self._romanizer.romanize_word(word, 1 if listed else SPELLINGS_PER_WORD)

    def _choose_native_word(self, word: str) -> str:
        if word in self._listed_native:
            return self._listed_native[word]
        if word in load_english_words():
            return word
        return self._matched_native.get(word) or self._romanizer.to_native_script(word)

    def _retype_latin_word(self, match: re.Match[str]) -> str:
        word = match[0].lower()
        is_kept = word in load_english_words() and self._generator.random() > ENGLISH_RETYPING_RATE
        return word if is_kept else self._get_native_word(word)

    def romanize_text(self, text: str) -> str:
        choose = self._generator.choice
        return self._native_word.sub(lambda match: choose(self._get_spellings(match[0])), self._clean(text))

    def convert_text(self, text: str) -> str:
        """Romanize a comment that has native script, and write any other in native script."""
        if self._native_word.search(text):
            return self.romanize_text(text)
        return _LATIN_WORD.sub(self._retype_latin_word, text)


def create_script_variants(texts: Sequence[str], language: str, seed: int) -> list[str]:
    return list(map(ScriptConverter(language, texts, seed).convert_text, texts))
