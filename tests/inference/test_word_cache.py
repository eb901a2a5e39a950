"""The cached, padded computation, against the uncached one that training uses."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.bilstm.strategies import comment_lists, extractors

from dravidian_sarcasm import Detector
from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.bilstm.ngrams import get_position_order
from dravidian_sarcasm.inference import language_identifier, word_cache
from dravidian_sarcasm.inference.batching import TextFeatures, bucket_by_length
from dravidian_sarcasm.inference.routing import Router
from dravidian_sarcasm.inference.scripts import LATIN_SCRIPT, find_word_scripts
from dravidian_sarcasm.inference.text_batch import TextBatch
from dravidian_sarcasm.inference.word_groups import group_word_strings
from dravidian_sarcasm.persistence.registry import BUNDLED, IDENTIFIER_FILE
from dravidian_sarcasm_data.languages import LANGUAGES


@pytest.fixture(scope="module")
def identifier():
    return language_identifier.LanguageIdentifier.load(BUNDLED / IDENTIFIER_FILE)


@pytest.mark.parametrize("cache_type", [word_cache.TokenCache, word_cache.HashCache])
@given(comment_lists.filter(len), extractors)
def test_word_cache_encodings_match_split_words(cache_type, texts, extractor):
    cache = cache_type(extractor)
    cache.encode_texts(texts[::2])
    indices = cache.encode_texts(texts).tolist()
    assert indices == cache.encode_texts(texts).tolist()
    expected = [word for text in extractor.normalize_texts(texts) for word in (*text.split(), None)]
    assert [index == 0 for index in indices] == [word is None for word in expected]
    assert len(set(zip(indices, expected, strict=True))) == len(set(indices)) == len(set(expected))


@given(comment_lists, extractors)
def test_word_group_slots_match_hash_ngrams(texts, extractor):
    words = extractor.split_words([*texts, "padam"])
    expected = extractor.hash_ngrams(words.code_points)
    for group in group_word_strings(np.arange(len(expected)), words.to_strings(), extractor):
        ordered_slots = group.slots[get_position_order(len(group.spelling_codes))]
        for index, slots in zip(group.indices, ordered_slots.T, strict=True):
            expected_slots = expected.take(np.array([index])).values
            assert slots[slots != 0].tolist() == expected_slots[expected_slots != 0].tolist()


@given(comment_lists)
def test_router_logits_match_training_features(identifier, texts):
    texts = [*texts, "nalla padam bro"]
    words = CURRENT_EXTRACTOR.split_words(texts)
    features = TextFeatures(*words, CURRENT_EXTRACTOR.hash_ngrams(words.code_points))
    ngram_rows, scripts = language_identifier.compute_ngram_rows(features), find_word_scripts(features)
    logits = ngram_rows.sum_rows(identifier.weights[ngram_rows.values])
    logits *= language_identifier.compute_ngram_scales(features)[:, None]
    logits += identifier.weights[language_identifier.compute_word_rows(features)]
    logits = np.where((scripts == LATIN_SCRIPT)[:, None], logits, identifier.script_logits[scripts])
    expected = words.comments.sum_rows(logits[words.comments.values]) + identifier.bias
    actual = Router(LANGUAGES, CURRENT_EXTRACTOR, identifier).compute_logits(TextBatch(texts, {}))
    np.testing.assert_allclose(actual[:, : len(identifier.classes)], expected, atol=1e-3, rtol=1e-5)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=60), st.integers(1, 200), st.integers(0, 50))
def test_bucket_by_length_partitions_within_limits(length_list, max_cells, max_padding):
    lengths = np.array(length_list)
    groups = list(bucket_by_length(lengths, max_cells, max_padding))
    assert sorted(np.concatenate(groups).tolist()) == list(range(len(lengths)))
    for group in groups:
        cell_count = len(group) * lengths[group[-1]]
        assert lengths[group[-1]] == lengths[group].max()
        assert len(group) == 1 or cell_count <= max_cells
        assert cell_count - lengths[group].sum() <= max_padding


def test_hash_cache_does_not_change_scores(monkeypatch):
    generator = Random(0)
    words = ["".join(generator.choices("aeiklmnpu", k=5)) for _ in range(3000)]
    texts = [" ".join([*generator.choices(words, k=6), word]) for word in ["படம்", "പടം", "🔥"] * 400]
    monkeypatch.setattr(word_cache, "MAX_ENTRIES", 2000)
    detector = Detector.from_pretrained(threads=1)
    expected = np.concatenate([detector.scores(texts[start : start + 50]) for start in range(0, 1200, 50)])
    word_counts = []
    for start in range(0, 1200, 150):
        rows = slice(start, start + 150)
        np.testing.assert_allclose(detector.scores(texts[rows]), expected[rows], atol=1e-6)
        word_counts.append(detector._idle_caches[0][word_cache.HashCache, CURRENT_EXTRACTOR]._word_count)
    assert 2000 < max(word_counts) < 2900
    assert word_counts != sorted(word_counts)


def test_word_cache_is_bounded_and_does_not_change_scores(monkeypatch):
    generator = Random(0)
    texts = [" ".join("".join(generator.choices("aeiklmnpu", k=7)) for _ in range(8)) for _ in range(300)]
    expected = Detector.from_pretrained("tamil").scores(texts)
    monkeypatch.setattr(word_cache, "MAX_ENTRIES", 100)
    detector, cache_sizes = Detector.from_pretrained("tamil"), []
    for text, score in zip(texts, expected, strict=True):
        assert detector.scores(text)[0] == pytest.approx(score, abs=1e-6)
        cache_sizes += [len(cache._tokens) for caches in detector._idle_caches for cache in caches.values()]
    assert 20 < max(cache_sizes) < 100
