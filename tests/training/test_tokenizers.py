import numpy as np
import pytest
from tests.training.helpers import create_random_words

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR
from dravidian_sarcasm.training import words
from dravidian_sarcasm.training.tokenizers import fit_keras_tokenizer, fit_subword_tokenizer

FITTERS = {
    "subword": lambda texts: fit_subword_tokenizer(texts, 1000, 5000, 5),
    "paper": lambda texts: fit_keras_tokenizer(texts, 1000, 5),
}
IDENTIFIERS = {
    "9876543210": ["9876543210"],
    "+91 98765 43210": ["98765", "43210"],
    "(044) 246-813": ["044", "246", "813"],
    "௯௮௭௬௫௪௩௨௧௦": ["௯௮௭௬௫௪௩௨௧௦"],
    "mail:kavya.ravi84@zohomail.example": ["kavya", "ravi84", "zohomail"],
    "kavya (at) zohomail.example": ["kavya", "zohomail"],
    "@anbu_selvan": ["anbu", "selvan"],
    "＠anbu": ["anbu"],
    "wa.me/kavya": ["kavya"],
    "https://example.org/kavya": ["kavya", "example"],
}


def create_comments(suffix, count):
    return [f"padam {word} {suffix}" for word in create_random_words(np.random.default_rng(0), count)]


@pytest.mark.parametrize("recipe", FITTERS)
@pytest.mark.parametrize("identifier", IDENTIFIERS)
def test_vocabulary_excludes_frequent_identifiers(recipe, identifier):
    vocabulary = " ".join(FITTERS[recipe](create_comments(identifier, 30)).get_vocab())
    assert "padam" in vocabulary
    assert not [part for part in IDENTIFIERS[identifier] if part in vocabulary]


@pytest.mark.parametrize("recipe", FITTERS)
def test_vocabulary_excludes_words_in_few_distinct_comments(recipe):
    texts = create_comments("rare rare", 4) * 10 + create_comments("common", 5)
    assert {"rare", "common"} & set(FITTERS[recipe](texts).get_vocab()) == {"common"}


def test_ngram_vocabulary_excludes_phone_numbers():
    slots = FITTERS["subword"](create_comments("9876543210", 30)).ngrams.slots
    number_slots = CURRENT_EXTRACTOR.hash_ngrams(
        CURRENT_EXTRACTOR.split_words(["9876543210"]).code_points
    ).values
    assert not np.isin(number_slots, slots).any()


def test_split_corpus_equals_single_batch(monkeypatch):
    texts = ["", *create_comments("படம் 🔥", 20)]
    monkeypatch.setattr(words, "CHUNK_SIZE", 3)
    chunked, whole = words.split_corpus(texts), CURRENT_EXTRACTOR.split_words(texts)
    assert chunked.to_strings() == whole.to_strings()
    assert chunked.comments.values.tolist() == whole.comments.values.tolist()
    assert chunked.comments.lengths.tolist() == whole.comments.lengths.tolist()
