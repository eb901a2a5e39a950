import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.bilstm.strategies import comment_lists, extractors

from dravidian_sarcasm.bilstm.characters import (
    SHORT_TEXT_LENGTH,
    CharacterMap,
    replace_sequences,
    to_code_points,
    to_text,
)
from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.bilstm.spans import Spans
from dravidian_sarcasm.bilstm.text import compute_deduplication_keys, normalize_texts, split_words
from dravidian_sarcasm.bilstm.transliteration import MERGES
from dravidian_sarcasm.training.tokenizers import fit_keras_tokenizer


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("അവൻ", "അവന്\u200d"),
        ("എന്റെ", "എൻ്റെ"),
        ("ക\u0d4cതുകം", "ക\u0d57തുകം"),
        ("\u0b95\u0bca", "\u0b95\u0bc6\u0bbe"),
        ("𝐌𝐀𝐒𝐒 ᴍᴀꜱꜱ 🅼🅰🆂🆂 ｍａｓｓ", "mass mass mass mass"),
        ("thalaaaaaa", "thalaaa"),
        ("@anbu_1 semma", "@அன்பு semma"),
        ("see HTTPS://example.org/a?b=1 now", "see www.example.com now"),
        ("nalla\r\npadam\ufeff", "nalla padam"),
        ("👍🏽", "👍"),
    ],
)
def test_normalize_texts_equates_spellings(one, other):
    assert normalize_texts([one]) == normalize_texts([other]) != [""]


@pytest.mark.parametrize("text", ["wowww...semma padam", "awww.semma.padam", "wo www... semma"])
def test_normalize_texts_does_not_take_repeated_w_for_url(text):
    assert "semma" in normalize_texts([text])[0].split()


def test_normalize_texts_keeps_vowel_signs_and_separates_emoji():
    assert normalize_texts(["சூப்பர்,കുട്ടി🔥🙄!!"]) == ["சூப்பர் , കുട്ടി 🔥 🙄 !!"]


@pytest.mark.parametrize(
    ("native", "romanized"),
    [
        ("படம்", "padam"),
        ("தமிழ்", "thamizh"),
        ("அருமை", "arumai"),
        ("ಚೆನ್ನಾಗಿದೆ", "chennagide"),
        ("അടിപൊളി", "adipoli"),
        ("എന്റെ", "ente"),
    ],
)
def test_hash_ngrams_overlap_across_scripts(native, romanized):
    one, other = (split_words([word]).code_points for word in (native, romanized))
    assert to_text(CURRENT_EXTRACTOR.to_phonetic_form(one)) == to_text(
        CURRENT_EXTRACTOR.to_phonetic_form(other)
    )
    one, other = (set(CURRENT_EXTRACTOR.hash_ngrams(codes).values) - {0} for codes in (one, other))
    assert len(one & other) > len(one - other) > 0


@given(comment_lists)
def test_split_words_is_independent_of_batch(texts):
    split = split_words(texts)
    words, rows = split.to_strings(), split.comments
    assert len(set(words)) == len(words)
    assert split.hashes.tolist() == [Spans.from_words([word]).compute_hashes()[0] for word in words]
    batched = [[words[word] for word in rows.take(np.array([row])).values] for row in range(len(rows))]
    assert batched == [normalize_texts([text])[0].split() for text in texts]


@given(comment_lists)
def test_hash_ngrams_is_independent_of_adjacent_words(texts):
    words = split_words(texts)
    batched = CURRENT_EXTRACTOR.hash_ngrams(words.code_points)
    alone = [
        CURRENT_EXTRACTOR.hash_ngrams(Spans.from_words([word]).join_with_spaces()).values.tolist()
        for word in words.to_strings()
    ]
    assert [batched.take(np.array([row])).values.tolist() for row in range(len(batched))] == alone


@given(st.text(st.characters(min_codepoint=0xB80, max_codepoint=0xBFF) | st.sampled_from("éa "), max_size=20))
def test_normalize_texts_equates_nfc_and_nfd(text):
    assert normalize_texts([unicodedata.normalize("NFC", text)]) == normalize_texts(
        [unicodedata.normalize("NFD", text)]
    )


@given(st.lists(st.sampled_from([*MERGES, *"eoAX🔥", "rAX"]), max_size=12).map("".join))
def test_replace_sequences_matches_str_replace(text):
    replacements, expected = MERGES | {"iii": "ab"}, text
    for old, new in replacements.items():
        expected = expected.replace(old, new)
    assert to_text(replace_sequences(to_code_points(text), replacements)) == expected


RULE = {"a": "xyz", "b": "", "c": "d", "🔥": "aa"}
character_map = CharacterMap(lambda character: RULE.get(character, character), width=4)


@given(st.text("abce🔥", max_size=8), st.integers(0, 80))
def test_character_map_matches_str_translate(text, unchanged):
    text += "e" * unchanged
    assert to_text(character_map(to_code_points(text))) == text.translate(str.maketrans(RULE))


def test_deduplication_keys_ignore_case_spacing_and_punctuation_only():
    keys = compute_deduplication_keys(["Semma mass!", "semma  MASS", "semma mokka", "🔥", "🙄"])
    assert keys[0] == keys[1]
    assert len(set(keys)) == 4


@given(st.lists(st.lists(st.integers(1, 99), max_size=6), min_size=1, max_size=6))
def test_ragged_rows_pad_and_sum_like_lists(rows):
    ragged = Ragged.from_rows(rows)
    assert [[value for value in row if value] for row in ragged.pad_rows(np.arange(len(rows)), 4)] == [
        row[:4] for row in rows
    ]
    assert ragged.sum_rows(ragged.values).tolist() == [sum(row) for row in rows]


@given(st.lists(st.tuples(*[st.lists(st.integers(0, 99), max_size=4)] * 2), max_size=6))
def test_ragged_rows_concatenate_like_lists(pairs):
    joined = Ragged.from_rows([first for first, _ in pairs]).concatenate_rows(
        Ragged.from_rows([second for _, second in pairs])
    )
    expected = Ragged.from_rows([first + second for first, second in pairs])
    assert joined.values.tolist() == expected.values.tolist()
    assert joined.lengths.tolist() == expected.lengths.tolist()


def test_keras_tokenizer_splits_as_keras_does():
    text = "Don't-STOP\tசூப்பர்,കുട്ടി [a]\\b^c 🔥🔥"
    assert fit_keras_tokenizer([text], 20).tokenize(text) == [
        "don't",
        "stop",
        "சூப்பர்",
        "കുട്ടി",
        "a",
        "b",
        "c",
        "🔥🔥",
    ]


@given(comment_lists, extractors)
def test_string_operations_match_array_operations(texts, extractor):
    """Short text is handled by string methods, and long text or a batch by array operations."""
    assert [extractor.normalize_texts([text])[0] for text in texts] == extractor.normalize_texts(
        [*texts, "", ""]
    )[:-2]
    tokens = " ".join(texts).split()
    assert extractor.split_tokens(tokens) == extractor.split_tokens([*tokens, "ab" * SHORT_TEXT_LENGTH])[:-2]
    codes = extractor.split_words(texts).code_points
    assert extractor.transliterate_text(to_text(codes)) == to_text(extractor.to_phonetic_form(codes))


def test_normalize_texts_distinguishes_emoji():
    assert len(set(normalize_texts(["semma 🔥", "semma 😂", "semma 🙄"]))) == 3
