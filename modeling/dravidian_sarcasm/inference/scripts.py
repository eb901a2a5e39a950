"""Classifies words by script."""

import unicodedata

import numpy as np

from dravidian_sarcasm.bilstm.characters import CharacterMap
from dravidian_sarcasm.bilstm.spans import Spans
from dravidian_sarcasm.bilstm.text import URL_WORD
from dravidian_sarcasm.inference.batching import TextFeatures
from dravidian_sarcasm.inference.word_groups import WordGroup
from dravidian_sarcasm_data.languages import LANGUAGES

# A word of mixed scripts has the last of them in this order.
SCRIPTS = tuple(
    dict.fromkeys(["NONE", "LATIN", "OTHER", *(language.script for language in LANGUAGES.values())])
)
NO_SCRIPT, LATIN_SCRIPT, OTHER_SCRIPT = range(3)
URL_HASH = Spans.from_words([URL_WORD]).compute_hashes()[0]


def _encode_script(character: str) -> str:
    """Return the index in SCRIPTS, plus one, as a character."""
    if unicodedata.category(character)[0] != "L":
        return chr(NO_SCRIPT + 1)
    script = unicodedata.name(character, "").partition(" ")[0]
    return chr((SCRIPTS.index(script) if script in SCRIPTS else OTHER_SCRIPT) + 1)


_encode_scripts = CharacterMap(_encode_script, width=1)


def _decode_scripts(encoded_scripts: np.ndarray, word_hashes: np.ndarray) -> np.ndarray:
    scripts = encoded_scripts.astype(np.intp) - 1
    scripts[word_hashes == URL_HASH] = NO_SCRIPT
    return scripts


def find_word_scripts(features: TextFeatures) -> np.ndarray:
    """Return each distinct word's index in SCRIPTS."""
    starts = np.flatnonzero(features.code_points[:-1] == ord(" "))
    return _decode_scripts(
        np.maximum.reduceat(_encode_scripts(features.code_points), starts), features.hashes
    )


def find_group_scripts(group: WordGroup) -> np.ndarray:
    """`find_word_scripts` for the words of a group."""
    codes = group.spelling_codes
    return _decode_scripts(
        np.maximum.reduce(_encode_scripts(codes.ravel()).reshape(codes.shape)), group.hashes
    )
