"""The two labels, their accepted spellings, and the threshold."""

import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

LABELS = ("Non-sarcastic", "Sarcastic")
UNLABELED = -1
THRESHOLD = 0.5

_NEGATIVE_SPELLINGS = "nonsarcastic notsarcastic nonsarcasm notsarcasm nosarcasm no n false f label0 0"
_POSITIVE_SPELLINGS = "sarcastic sarcasm yes y true t label1 1"
_SPELLINGS = {
    **dict.fromkeys(_NEGATIVE_SPELLINGS.split(), 0),
    **dict.fromkeys(_POSITIVE_SPELLINGS.split(), 1),
    **dict.fromkeys(("", "-1"), UNLABELED),
}


def normalize_label(spelling: str | None) -> str:
    """Remove case, word separators, fastText's prefix and a zero fraction from a label cell."""
    spelling = (spelling or "").strip().casefold().removeprefix("__label__").replace("\u2212", "-")
    if number := re.fullmatch(r"\+?(-?\d+)(?:[.,]0+)?", spelling):
        return number[1]
    return re.sub(r"(?<=\w)[\s_\-‐‑–]+", "", spelling)


def parse_label(spelling: str | None) -> int | None:
    """Return 0 or 1, UNLABELED for an empty cell or -1, and None for an unknown spelling."""
    return _SPELLINGS.get(normalize_label(spelling))


def apply_threshold(scores: ArrayLike) -> NDArray[np.int8]:
    """Return each score's label id: 1 at or above THRESHOLD, 0 below it, and UNLABELED for NaN."""
    values = np.asarray(scores)
    return (values >= THRESHOLD).astype(np.int8) - np.isnan(values)
