"""Fits the WordLevel tokenizers. A vocabulary is published, so it holds no identifier and no rare word."""

import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.bilstm.tokenizer import BiLstmTokenizer
from dravidian_sarcasm.bilstm.vocabulary import PAD, UNKNOWN
from dravidian_sarcasm.training.duplicates import compute_exact_groups
from dravidian_sarcasm.training.privacy import redact_identifiers
from dravidian_sarcasm.training.sparse import build_count_matrix
from dravidian_sarcasm.training.words import split_corpus

# Keras's default filters, and the carriage return, so that every line break is read as a space.
KERAS_FILTERS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n\r'
MIN_NGRAM_COUNT = 2  # n-grams are stored only as hashes
# The shared task's files have had most emoji removed, so these get rows whether or not they occur.
EMOJI = [chr(code) for code in (*range(0x2600, 0x27C0), *range(0x1F300, 0x1F650), *range(0x1F900, 0x1FA00))]


def _redact_and_deduplicate(texts: Sequence[str]) -> list[str]:
    """Keep one copy of each comment, so that repeating a comment does not make its words frequent."""
    redacted = list(map(redact_identifiers, texts))
    first_indices = np.unique(compute_exact_groups(redacted), return_index=True)[1]
    return [redacted[index] for index in first_indices.tolist()]


def fit_keras_tokenizer(texts: Sequence[str], vocab_size: int, min_comment_count: int = 1) -> BiLstmTokenizer:
    """Keep the most frequent words, as Keras's Tokenizer does, of those in `min_comment_count` comments."""

    def fit_backend(corpus: Sequence[str], size: int, min_frequency: int) -> Tokenizer:
        backend = Tokenizer(models.WordLevel(unk_token=UNKNOWN))
        backend.normalizer, backend.pre_tokenizer = normalizer, pre_tokenizer
        trainer = trainers.WordLevelTrainer(
            vocab_size=size, min_frequency=min_frequency, special_tokens=[PAD, UNKNOWN], show_progress=False
        )
        backend.train_from_iterator(corpus, trainer)
        return backend

    filters = Regex(f"[{re.escape(KERAS_FILTERS)}]")
    normalizer = normalizers.Sequence([normalizers.Lowercase(), normalizers.Replace(filters, " ")])
    pre_tokenizer = pre_tokenizers.Split(" ", "removed")
    if min_comment_count > 1:
        word_sets = (
            set(normalizer.normalize_str(text).split(" ")) for text in _redact_and_deduplicate(texts)
        )
        texts = [" ".join(words) for words in word_sets]
    return BiLstmTokenizer(tokenizer_object=fit_backend(texts, vocab_size, min_comment_count))


def _select_most_frequent(counts: np.ndarray, min_count: int, limit: int) -> np.ndarray:
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(-counts[frequent], kind="stable")[:limit]]


def fit_subword_tokenizer(
    texts: Sequence[str],
    vocab_size: int,
    ngram_count: int,
    min_comment_count: int,
    base: BiLstmTokenizer | None = None,
) -> BiLstmTokenizer:
    """Keep the most frequent words and n-grams. Those of `base` come first, in their existing order."""
    extractor = CURRENT_EXTRACTOR if base is None else base.extractor
    words = split_corpus(_redact_and_deduplicate(texts), extractor)
    occurrences = build_count_matrix(words.comments, len(words.hashes))
    comment_counts = np.bincount(occurrences.indices, minlength=len(words.hashes))
    ngrams = extractor.hash_ngrams(words.code_points)
    slot_counts = np.bincount(ngrams.values, comment_counts.repeat(ngrams.lengths), minlength=1)
    slot_counts[0] = 0
    strings = words.to_strings()
    frequent_words = _select_most_frequent(comment_counts, min_comment_count, vocab_size - 2)
    vocabulary = [PAD, UNKNOWN, *(strings[index] for index in frequent_words), *EMOJI]
    slots = _select_most_frequent(slot_counts, MIN_NGRAM_COUNT, ngram_count)
    if not len(slots):
        slots = np.ones(1, int)  # a model without n-gram rows would be taken for a word-level one
    if base is not None and base.ngrams is not None:
        vocabulary = [*base.convert_ids_to_tokens(list(range(base.vocab_size))), *vocabulary]
        slots = np.append(base.ngrams.slots, slots[~np.isin(slots, base.ngrams.slots)])
    ids = {word: index for index, word in enumerate(dict.fromkeys(vocabulary))}
    backend = Tokenizer(models.WordLevel(ids, unk_token=UNKNOWN))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return BiLstmTokenizer(tokenizer_object=backend, ngram_slots=slots, features=extractor.to_dict())
