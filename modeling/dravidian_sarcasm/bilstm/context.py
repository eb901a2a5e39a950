"""Joins a comment and the text that it replies to, for a model that is trained with context."""

from collections.abc import Sequence

from .text import MAX_CHARACTERS, normalize_texts
from .vocabulary import MAX_WORDS

USES_CONTEXT_KEY = "uses_context"  # in tokenizer_config.json
# A letter, because a symbol after a run of emoji is dropped. It is removed from the input.
CONTEXT_SEPARATOR = "\N{LATIN LETTER ALVEOLAR CLICK}"
MAX_COMMENT_WORDS, MAX_COMMENT_CHARACTERS = 60, 6000
MAX_CONTEXT_CHARACTERS = MAX_CHARACTERS - MAX_COMMENT_CHARACTERS - len(f" {CONTEXT_SEPARATOR} ")


def _normalize_parts(texts: Sequence[str]) -> list[str]:
    return normalize_texts([text.replace(CONTEXT_SEPARATOR, " ") for text in texts])


def join_context(texts: Sequence[str], contexts: Sequence[str | None] | None = None) -> list[str]:
    """Join each comment to its context, within the limits of what a model reads.

    Args:
        texts: The comments.
        contexts: The text that each comment replies to. None is empty.

    Returns:
        Normalized texts: the comment's first words, CONTEXT_SEPARATOR, and the context's last words.

    Raises:
        ValueError: `texts` and `contexts` differ in length.
    """
    if contexts is None:
        contexts = [None] * len(texts)
    if len(contexts) != len(texts):
        raise ValueError(f"got {len(contexts)} contexts for {len(texts)} texts; pass one for each")
    context_ends = _normalize_parts([(context or "")[-MAX_CONTEXT_CHARACTERS:] for context in contexts])
    joined = []
    for comment, context in zip(_normalize_parts(texts), context_ends, strict=True):
        words = [*comment[:MAX_COMMENT_CHARACTERS].split()[:MAX_COMMENT_WORDS], CONTEXT_SEPARATOR]
        joined.append(" ".join(words + context[-MAX_CONTEXT_CHARACTERS:].split()[len(words) - MAX_WORDS :]))
    return joined
