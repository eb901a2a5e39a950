"""Maps native-script and romanised words to one approximate phonetic form.

A saved checkpoint's n-gram ids depend on its scheme, so never edit a released scheme: add another.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .characters import (
    SHORT_TEXT_LENGTH,
    CharacterMap,
    replace_sequences,
    replace_substrings,
    to_code_points,
    to_text,
)

# The tables are in Malayalam. Unicode lays out the other scripts alike, at these offsets.
MALAYALAM_OFFSET, KANNADA_OFFSET, TAMIL_OFFSET = 0, -128, -384
CONSONANTS = {
    "കഖഗഘ": "k", "ങഞണനഩ": "n", "ചഛശഷസ": "s", "ജഝ": "j", "ടഠഡഢതഥദധ": "t", "പബഭ": "p", "ഫ": "f",
    "മ": "m", "യ": "y", "രറ": "r", "ലളഴ": "l", "വ": "v", "ഹ": "h",
}  # fmt: skip
VOWELS = {
    "അആ": "a", "ഇഈ": "i", "ഉഊ": "u", "ഋ": "ri", "എഏ": "e", "ഐ": "ai", "ഒഓ": "o", "ഔ": "au", "ം": "m", "ഃ": "",
}  # fmt: skip
VOWEL_SIGNS = {"ാ": "a", "ിീ": "i", "ുൂ": "u", "ൃ": "ri", "െേ": "e", "ൈ": "ai", "ൗ": "au", "്": ""}
LATIN_LETTERS = {"d": "t", "g": "k", "q": "k", "b": "p", "w": "v", "z": "l", "c": "s", "x": "ks"}
# Applied in order. The o sign decomposes to the e sign and the a sign; ന്റ and റ്റ are pronounced nt and tt.
MERGES = {"eXa": "o", "nAXrA": "ntA", "rAXrA": "tA", "AX": "", "ee": "i", "oo": "u", "sk": "k"}
MARKERS = {"A": "a", "X": "h", "N": "n"}
# Writers add or omit h (th, dh, zh) and doubled letters freely.
INNER_H, REPEATED_LETTER = re.compile("h(?<! h)"), re.compile(r"([^ ])(?=\1)")

_replace_markers = CharacterMap(lambda character: MARKERS.get(character, character), width=1)


def _build_letter_table(*offsets: int) -> dict[str, str]:
    """Input is lower case, so capitals are markers: A is the inherent vowel, and X cancels the one before."""
    templates = ((CONSONANTS, "{}A"), (VOWELS, "{}"), (VOWEL_SIGNS, "X{}"))
    return LATIN_LETTERS | {
        chr(ord(letter) + offset): template.format(phoneme)
        for table, template in templates
        for letters, phoneme in table.items()
        for letter in letters
        for offset in offsets
    }


def _remove_repeats(codes: np.ndarray) -> np.ndarray:
    return np.append(codes[:1], codes[1:].compress((codes[1:] != codes[:-1]) | (codes[1:] == ord(" "))))


@dataclass(frozen=True)
class PhoneticScheme:
    letters: Mapping[str, str]
    merges: Mapping[str, str]
    final_merges: Mapping[str, str]  # applied after h and doubled letters are removed

    @cached_property
    def _romanize(self) -> CharacterMap:
        return CharacterMap(lambda character: self.letters.get(character, character), width=4)

    def to_phonetic_form(self, word_code_points: np.ndarray) -> np.ndarray:
        """Input and output are code points, with a space before and after each word."""
        codes = _replace_markers(replace_sequences(self._romanize(word_code_points), self.merges))
        codes = np.append(codes[:1], codes[1:][(codes[1:] != ord("h")) | (codes[:-1] == ord(" "))])
        return replace_sequences(_remove_repeats(codes), self.final_merges)

    def transliterate_text(self, spaced_words: str) -> str:
        """`to_phonetic_form` for a string."""
        if len(spaced_words) > SHORT_TEXT_LENGTH:
            return to_text(self.to_phonetic_form(to_code_points(spaced_words)))
        text = replace_substrings(spaced_words.translate(self._romanize.translation_table), self.merges)
        text = INNER_H.sub("", replace_substrings(text, MARKERS))
        return replace_substrings(REPEATED_LETTER.sub("", text), self.final_merges)


PHONETIC_SCHEMES = {
    "tamil-malayalam": PhoneticScheme(_build_letter_table(MALAYALAM_OFFSET, TAMIL_OFFSET), MERGES, {}),
    "dravidian": PhoneticScheme(
        {
            letter: phoneme.replace("y", "i").replace("f", "p")
            for letter, phoneme in (
                _build_letter_table(MALAYALAM_OFFSET, TAMIL_OFFSET, KANNADA_OFFSET)
                | {"y": "y", "f": "f"}
                # Kannada's anusvara (n, or m at a word's end), au sign, length marks and nukta.
                | {"ಂ": "N", "ೌ": "Xau", "\u0cd5": "", "\u0cd6": "I", "\u0cbc": ""}
            ).items()
        },
        {"eXu": "o", "eI": "ai", "N ": "m ", **MERGES},
        {"nk": "n", "nj": "n", "ns": "n", "np": "mp", "tr": "t", "u ": " "},
    ),
}
