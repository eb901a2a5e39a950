"""Leave-one-out explanations, and the extent of a comment that a model reads."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from dravidian_sarcasm.bilstm.text import LETTER, MAX_CHARACTERS, get_character_kind
from dravidian_sarcasm.bilstm.vocabulary import MAX_WORDS
from dravidian_sarcasm.inference.predictions import WordEffect
from dravidian_sarcasm.inference.text_batch import TextBatch

MAX_VARIANTS = 2 * MAX_WORDS  # of one comment; tokens that a model drops do not count toward MAX_WORDS

type Tokenize = Callable[[str], Sequence[object]]


def count_read_characters(text: str, tokenize: Tokenize) -> int:
    """Return the length of the prefix that is read. `tokenize` returns a model's input, after truncation."""
    prefix = text[:MAX_CHARACTERS]
    tokens = tokenize(prefix)
    # A final word shows whether the model's limit was reached.
    if len(prefix) < MAX_CHARACTERS - 2 and tokenize(f"{prefix} a") != tokens:
        return len(text)
    count = bisect_left(range(len(prefix)), True, key=lambda length: tokenize(prefix[:length]) == tokens)
    # An unknown word has the same id as its prefixes.
    while 0 < count < len(prefix) and set(map(get_character_kind, prefix[count - 1 : count + 1])) == {LETTER}:
        count += 1
    return count if text[count:].strip() else len(text)


def estimate_explanation_lengths(texts: list[str], contexts: list[str] | None = None) -> np.ndarray:
    """Return about the total length of each comment's variants."""
    counts = np.minimum([len(text[:MAX_CHARACTERS].split()) for text in texts], MAX_VARIANTS)
    lengths = np.add(list(map(len, texts)), list(map(len, contexts or [])) or 0)
    return np.minimum(lengths, MAX_CHARACTERS) * counts + 1


class LeaveOneOut:
    """The variants of comments that each lack one token, and the effects that their scores imply.

    Attributes:
        variants: For each comment, its whole text and then each variant.
    """

    def __init__(self, batch: TextBatch, rows: np.ndarray, tokenize: Tokenize) -> None:
        variants: list[str] = []
        contexts: list[str] = []
        self._comments: list[tuple[list[str], Sequence[int]]] = []
        for row in rows.tolist():
            text = batch.texts[row]
            tokens = text[:MAX_CHARACTERS].split()
            indices = range(len(tokens)) if len(tokens) <= MAX_WORDS else _select_tokens(text, tokenize)
            self._comments.append((tokens, indices))
            variants.append(" ".join(tokens))
            variants += [" ".join(tokens[:index] + tokens[index + 1 :]) for index in indices]
            if batch.contexts:
                contexts += [batch.contexts[row]] * (len(indices) + 1)
        self.variants = TextBatch(variants, batch.caches, contexts or None, has_repeated_tokens=True)

    def compute_effects(self, variant_scores: np.ndarray) -> list[list[WordEffect]]:
        scores, explanations = iter(variant_scores.tolist()), []
        for tokens, indices in self._comments:
            whole_score, effects = next(scores), [0.0] * len(tokens)
            for index, score in zip(indices, islice(scores, len(indices)), strict=True):
                effects[index] = whole_score - score
            explanations.append(list(map(WordEffect, tokens, effects, strict=True)))
        return explanations


def _select_tokens(text: str, tokenize: Tokenize) -> list[int]:
    """Return the indices of the tokens that are read. Past MAX_VARIANTS, those with letters come first."""
    tokens = text[: count_read_characters(text, tokenize)].split()
    return sorted(range(len(tokens)), key=lambda index: not any(map(str.isalnum, tokens[index])))[
        :MAX_VARIANTS
    ]
