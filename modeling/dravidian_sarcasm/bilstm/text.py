"""Normalization of native-script and romanised comments, and their split into words."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import repeat
from operator import contains
from typing import NamedTuple

import numpy as np

from .characters import (
    SHORT_TEXT_LENGTH,
    CharacterMap,
    TranslationTable,
    replace_sequences,
    replace_substrings,
    to_code_points,
    to_text,
)
from .ragged import Ragged
from .spans import HASH_BASE, Spans

MAX_CHARACTERS = 10_000  # YouTube's own limit for a comment
END = "\x01"  # ends each comment in a joined batch; one in a user's text is first made a space
URL_WORD = "http"

# A chillu letter is also written consonant + virama + ZWJ, and joiners are stripped.
CHILLU_SPELLINGS = {"ൺ": "ണ്", "ൻ": "ന്", "ർ": "ര്", "ൽ": "ല്", "ൾ": "ള്", "ൿ": "ക്", "ൎ": "ര്"}
# After decomposition: a chillu with its own virama (ൻ്റ), and the two-part Malayalam au sign.
VOWEL_SPELLINGS = {"\u0d4d\u0d4d": "\u0d4d", "\u0d46\u0d57": "\u0d57"}
# One pattern each: a literal prefix lets the regex engine skip ahead.
PLACEHOLDERS = {
    re.compile(f"https?://[^ {END}]+"): f" {URL_WORD} ",
    re.compile(rf"www\.(?<![a-z]www\.)(?!\.)[^ {END}]+"): f" {URL_WORD} ",  # but not wowww...
    re.compile(r"@[\w.\-\u0300-\u036f\u0900-\u0dff]+"): " @ ",
}
STYLED_LETTER = re.compile(r"(?:NEGATIVE \w+ LATIN CAPITAL LETTER|LATIN LETTER SMALL CAPITAL) (\w)")
EMOJI_MODIFIER = re.compile("[\ufe00-\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")
# Code points, and decomposed sequences, that render like another one. Many are from Unicode's DoNotEmit.txt.
LOOKALIKE_CHARACTERS = {"೦": "ಂ", "൪": "ര്", "൯": "ന്", "\ufffd": ""}
LOOKALIKE_SEQUENCES = {
    # Malayalam
    "\u0d46\u0d46": "ൈ", "ഇ\u0d57": "ഈ", "ഉ\u0d57": "ഊ", "എ\u0d46": "ഐ", "ഒ\u0d3e": "ഓ", "ഒ\u0d57": "ഔ",
    "\u0d3e\u0d46": "\u0d46\u0d3e", "\u0d3e\u0d47": "\u0d47\u0d3e", "\u0d57\u0d46": "\u0d57",
    # Tamil: the au length mark has the glyph of ள, and the aa sign that of a legless ர.
    "ஶ்ர": "ஸ்ர", "அ\u0bc2": "ஆ", "\u0bbe\u0bc6": "\u0bc6\u0bbe", "\u0bbe\u0bc7": "\u0bc7\u0bbe",
    "\u0bd7\u0bc6": "\u0bc6ள", "\u0bc6\u0bd7": "\u0bc6ள", "ஒ\u0bd7": "ஒள", "\u0bcd\u0bcd": "\u0bcd",
    "\u0bbe\u0bcd": "ர்", "\u0bbe\u0bbf": "ரி", "\u0bbe\u0bc0": "ரீ",
    # Kannada
    "ಉ\u0cbe": "ಊ", "ಒ\u0ccc": "ಔ", "ಋ\u0cbe": "ೠ", "\u0cc2\u0cc6": "\u0cc6\u0cc2", "\u0ccd\u0ccd": "\u0ccd",
}  # fmt: skip
STRETCHED_CHARACTER = re.compile(rf"([^{END}])\1\1+")
SPACE, LETTER, PUNCTUATION, SYMBOL = " ", "a", ".", "*"


class Words(NamedTuple):
    """The words of a batch of comments, with each distinct word stored once."""

    code_points: np.ndarray  # the distinct words' code points, with a space before and after each
    hashes: np.ndarray  # of the distinct words
    comments: Ragged  # each comment's words, as indices into the distinct words

    def to_strings(self) -> list[str]:
        return to_text(self.code_points).split()


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cf", "Cs") or EMOJI_MODIFIER.match(character):
        return ""
    if category == "Cc" or character.isspace():
        return " "
    if styled := STYLED_LETTER.fullmatch(unicodedata.name(character, "")):
        return styled[1].lower()
    plain = unicodedata.normalize("NFKD", CHILLU_SPELLINGS.get(character, character))
    return unicodedata.normalize("NFKD", plain.casefold())


def get_character_kind(character: str) -> str:
    category = unicodedata.category(character)
    if character == " ":
        return SPACE
    if category[0] in "LMN":
        return LETTER
    return PUNCTUATION if category[0] == "P" or category == "Sm" else SYMBOL


class Normalization(NamedTuple):
    fold_characters: CharacterMap
    sequences: dict[str, str]
    sequence_pattern: re.Pattern[str]  # matches any key of `sequences`
    max_symbol_run: int | None  # further consecutive emoji are dropped, so they cannot fill the word limit


def _create_normalization(
    overrides: dict[str, str], sequences: dict[str, str], max_symbol_run: int | None
) -> Normalization:
    # END is kept, because it separates the comments.
    overrides = overrides | {END: END}
    fold_characters = CharacterMap(lambda character: overrides.get(character, _fold_character(character)), 4)
    return Normalization(fold_characters, sequences, re.compile("|".join(sequences)), max_symbol_run)


def _delimit_character(character: str) -> str:
    """Surround a symbol with spaces, and punctuation with a tab and a line feed, which cancel in a run."""
    kind = get_character_kind(character)
    return {SYMBOL: f" {character} ", PUNCTUATION: f"\t{character}\n"}.get(kind, character)


# A saved checkpoint's ids depend on its normalization, so never edit a released one: add another.
NORMALIZATIONS = {
    "basic": _create_normalization({}, VOWEL_SPELLINGS, None),
    "visual": _create_normalization(LOOKALIKE_CHARACTERS, VOWEL_SPELLINGS | LOOKALIKE_SEQUENCES, 6),
}
CHARACTER_KINDS = CharacterMap(get_character_kind, width=1)
_DELIMITERS = TranslationTable(_delimit_character)


def _join_texts(texts: Sequence[str]) -> str:
    if max(map(len, texts), default=0) > MAX_CHARACTERS or any(map(contains, texts, repeat(END))):
        texts = [text[:MAX_CHARACTERS].replace(END, " ") for text in texts]
    return END.join([*texts, ""])


def _insert_placeholders(text: str) -> str:
    for pattern, placeholder in PLACEHOLDERS.items():
        text = pattern.sub(placeholder, text)
    return text


def _find_all_words(joined: str, rules: Normalization) -> tuple[Spans, np.ndarray]:
    """Return the normalized words, of which END is one, and their kinds."""
    if joined.isascii():  # str.translate has a fast path for ASCII, to which no sequence applies
        joined = joined.translate(rules.fold_characters.translation_table)
    else:
        joined = to_text(replace_sequences(rules.fold_characters(to_code_points(joined)), rules.sequences))
    codes = to_code_points(_insert_placeholders(joined))

    # A run of one character is shortened to two.
    is_repeat = codes[1:] == codes[:-1]
    is_kept = np.ones(len(codes), bool)
    is_kept[2:] = ~(is_repeat[1:] & is_repeat[:-1]) | (codes[2:] == ord(END))
    codes = codes[is_kept]

    # A word is a run of letters, a run of punctuation, or one emoji.
    kinds = CHARACTER_KINDS(codes)
    is_boundary = np.ones(len(codes) + 1, bool)
    is_boundary[1:-1] = (kinds[1:] != kinds[:-1]) | (kinds[1:] == ord(SYMBOL))
    boundaries = np.flatnonzero(is_boundary)
    run_kinds = kinds.take(boundaries[:-1])
    word_runs = np.flatnonzero(run_kinds != ord(SPACE))
    return Spans(codes, boundaries[:-1], boundaries[1:]).take(word_runs), run_kinds.take(word_runs)


def limit_symbol_runs(is_symbol: np.ndarray, max_symbol_run: int) -> np.ndarray:
    """Return the indices of the words that are kept."""
    indices = np.arange(len(is_symbol))
    return np.flatnonzero(indices - np.maximum.accumulate(np.where(is_symbol, -1, indices)) <= max_symbol_run)


def _find_words(texts: Sequence[str], normalization: str) -> Spans:
    """Return every comment's normalized words, with END as a word after each comment."""
    rules = NORMALIZATIONS[normalization]
    words, kinds = _find_all_words(_join_texts(texts), rules)
    if rules.max_symbol_run is None:
        return words
    is_symbol = (kinds == ord(SYMBOL)) & (words.codes.take(words.starts) != ord(END))
    return words.take(limit_symbol_runs(is_symbol, rules.max_symbol_run))


def split_tokens(tokens: Sequence[str], normalization: str) -> list[str]:
    """Return the normalized words of whitespace-delimited tokens, with END after each token's.

    No rule but `limit_symbol_runs`, which is not applied here, looks beyond a token.
    """
    rules = NORMALIZATIONS[normalization]
    if (text := END.join([*tokens, ""])).count(END) > len(tokens):
        text = _join_texts(tokens)
    if len(text) > SHORT_TEXT_LENGTH:
        return to_text(_find_all_words(text, rules)[0].join_with_spaces()).split()
    text = text.translate(rules.fold_characters.translation_table)
    if not text.isascii() and rules.sequence_pattern.search(text):
        text = replace_substrings(text, rules.sequences)
    text = STRETCHED_CHARACTER.sub(r"\1\1", _insert_placeholders(text))
    return text.translate(_DELIMITERS).replace("\n\t", "").split()


def normalize_texts(texts: Sequence[str], normalization: str = "visual") -> list[str]:
    """Return each comment as its normalized words, separated by single spaces."""
    if len(texts) == 1 and len(texts[0]) <= SHORT_TEXT_LENGTH:
        words = split_tokens(texts, normalization)[:-1]
        if (max_symbol_run := NORMALIZATIONS[normalization].max_symbol_run) is not None:
            is_symbol = np.array([get_character_kind(word[0]) == SYMBOL for word in words], bool)
            words = [words[index] for index in limit_symbol_runs(is_symbol, max_symbol_run).tolist()]
        return [" ".join(words)]
    return [
        text.strip() for text in to_text(_find_words(texts, normalization).join_with_spaces()).split(END)[:-1]
    ]


def split_words(texts: Sequence[str], normalization: str = "visual") -> Words:
    spans, hashes, comments = find_distinct_words(texts, normalization, HASH_BASE)
    return Words(spans.join_with_spaces(), hashes, comments)


def find_distinct_words(
    texts: Sequence[str], normalization: str, hash_base: int
) -> tuple[Spans, np.ndarray, Ragged]:
    """Return the distinct words, their sorted hashes, and each comment's words as indices into them."""
    spans = _find_words(texts, normalization)
    is_end = spans.codes.take(spans.starts) == ord(END)
    ends = np.flatnonzero(is_end)
    lengths = ends.copy()
    lengths[1:] -= ends[:-1] + 1
    spans = spans.take(np.flatnonzero(~is_end))
    hashes, index = np.unique(spans.compute_hashes(hash_base), return_inverse=True)
    occurrences = np.empty(len(hashes), np.intp)
    occurrences[index] = np.arange(len(index))
    return spans.take(occurrences), hashes, Ragged(index.astype(np.int32), lengths)


def compute_deduplication_keys(texts: Sequence[str]) -> list[str]:
    """Return keys that are equal for comments that differ only in case, spacing, punctuation or emoji."""
    return compute_keys_of_normalized(normalize_texts(texts))


def compute_keys_of_normalized(normalized_texts: list[str]) -> list[str]:
    codes = to_code_points(END.join([*normalized_texts, ""]))
    letters = to_text(codes[(CHARACTER_KINDS(codes) == ord(LETTER)) | (codes == ord(END))]).split(END)[:-1]
    return [key or text.replace(" ", "") for key, text in zip(letters, normalized_texts, strict=True)]
