"""Row masks by script and by length."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dravidian_sarcasm_data.languages import LANGUAGES

# Stored slice names, by whether the text has (a native-script letter, a Latin letter).
SCRIPT_SLICES = {
    "native script": (True, False),
    "romanised": (False, True),  # includes English
    "mixed": (True, True),
    "other": (False, False),
}
MAX_WORD_COUNTS = {"up to 5 words": 5, "6-10 words": 10, "11-20 words": 20, "over 20 words": np.inf}

_NATIVE_BLOCKS = [block for language in LANGUAGES.values() if (block := language.script_range)]
_NATIVE_LETTER = re.compile(f"[{''.join(f'{block[0]:c}-{block[-1]:c}' for block in _NATIVE_BLOCKS)}]")
_LATIN_LETTER = re.compile("[A-Za-z]")


def slice_by_script(texts: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
    """Return a mask for each of `SCRIPT_SLICES`. The native scripts are those of the language registry."""
    # NFKD maps styled and accented Latin letters to ASCII.
    decomposed = (unicodedata.normalize("NFKD", text) for text in texts)
    flags = [(bool(_NATIVE_LETTER.search(text)), bool(_LATIN_LETTER.search(text))) for text in decomposed]
    flag_array = np.array(flags, bool).reshape(-1, 2)
    return {name: (flag_array == expected).all(axis=1) for name, expected in SCRIPT_SLICES.items()}


def slice_by_length(texts: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
    slice_indices = np.searchsorted(list(MAX_WORD_COUNTS.values()), count_words(texts))
    return {name: slice_indices == index for index, name in enumerate(MAX_WORD_COUNTS)}


def count_words(texts: Sequence[str]) -> list[int]:
    return [len(text.split()) for text in texts]
