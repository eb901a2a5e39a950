"""Words as padded arrays of code points, from which the identifier and the models compute their rows."""

from functools import cached_property

import numpy as np

from dravidian_sarcasm.bilstm.characters import to_code_points
from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.bilstm.ngrams import PHONETIC_ORDERS, hash_padded_ngrams
from dravidian_sarcasm.bilstm.spans import Spans, hash_padded_words
from dravidian_sarcasm.inference.batching import bucket_by_length

# In characters of padded words: small enough for the CPU cache, and large enough to amortize the calls.
GROUP_CELLS, GROUP_PADDING = 10_000, 1500
CACHE_LINE_BYTES = 64


def align_matrix(matrix: np.ndarray) -> np.ndarray:
    """Return a float32 copy that starts on a cache line, so that gathering a row reads fewer lines."""
    buffer = np.empty(4 * matrix.size + CACHE_LINE_BYTES, np.uint8)
    aligned = np.ndarray(
        matrix.shape, np.float32, buffer, -buffer.__array_interface__["data"][0] % CACHE_LINE_BYTES
    )
    aligned[...] = matrix
    return aligned


class WordGroup:
    """Words of similar length. A word has two forms, phonetic and as spelled, with a space at both ends.

    Attributes:
        indices: The words' indices in their cache.
        form_lengths: [form, word].
        spelling_codes: The code points of the spellings, as [position, word], padded with zeros.
        hashes: The hashes of the spellings.
    """

    def __init__(
        self,
        indices: np.ndarray,
        codes: np.ndarray,
        starts: np.ndarray,
        lengths: np.ndarray,
    ) -> None:
        """`starts` and `lengths` locate in `codes` every word's phonetic form, then every word's spelling."""
        self.indices, self.form_lengths = indices, lengths.reshape(2, -1)
        positions = np.arange(max(PHONETIC_ORDERS[-1], lengths[lengths.argmax()]))[:, None]
        self._codes = codes.take(positions + starts, mode="clip")
        self._codes *= positions < lengths
        self.spelling_codes = self._codes[:, len(indices) :]
        self.hashes = hash_padded_words(self.spelling_codes)

    @cached_property
    def slots(self) -> np.ndarray:
        """The n-gram slots, as [n-gram, word]."""
        return hash_padded_ngrams(self._codes)


def group_word_strings(indices: np.ndarray, words: list[str], extractor: FeatureExtractor) -> list[WordGroup]:
    spaced_words = f" {' '.join(words)} "
    return _group_forms(
        indices, to_code_points(extractor.transliterate_text(spaced_words) + spaced_words[1:])
    )


def group_word_spans(indices: np.ndarray, words: Spans, extractor: FeatureExtractor) -> list[WordGroup]:
    spaced_words = words.join_with_spaces()
    return _group_forms(indices, np.concatenate([extractor.to_phonetic_form(spaced_words), spaced_words[1:]]))


def _group_forms(indices: np.ndarray, codes: np.ndarray) -> list[WordGroup]:
    """`codes` has every word's phonetic form, then every word's spelling, delimited by spaces."""
    spaces = (codes == ord(" ")).nonzero()[0]
    starts = spaces[:-1]
    lengths = spaces[1:] - starts
    lengths += 1
    if len(indices) * lengths[lengths.argmax()] < len(codes) // 2 + GROUP_PADDING < GROUP_CELLS:
        return [WordGroup(indices, codes, starts, lengths)]
    starts, lengths = starts.reshape(2, -1), lengths.reshape(2, -1)
    return [
        WordGroup(
            indices.take(rows),
            codes,
            starts.take(rows, axis=1).ravel(),
            lengths.take(rows, axis=1).ravel(),
        )
        for rows in bucket_by_length(lengths.max(0), GROUP_CELLS, GROUP_PADDING)
    ]
