from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.training.helpers import create_random_words, read_weights

from dravidian_sarcasm.bilstm.text import compute_deduplication_keys
from dravidian_sarcasm.training import datasets
from dravidian_sarcasm.training.duplicates import compute_duplicate_groups
from dravidian_sarcasm.training.splits import assign_folds, split_holdout
from dravidian_sarcasm_data.corpora import registry
from dravidian_sarcasm_data.corpora.types import Examples
from dravidian_sarcasm_data.extra import ExtraData, load_extra


@pytest.mark.parametrize(
    ("other", "is_duplicate"),
    [
        ("INDHA padam, romba nalla irukku!! 🔥", True),
        ("indha padam romba nalla irukku bro", True),
        ("indha padam romba mokka irukku", True),
        ("@anbu padam indha romba nalla irukku", True),
        ("indha paattu romba mokka irukku", False),
        ("padam nalla irukku", False),
    ],
)
def test_duplicate_groups_link_near_duplicates_only(other, is_duplicate):
    first, second = compute_duplicate_groups(["indha padam romba nalla irukku", other])
    assert (first == second) == is_duplicate


@given(st.lists(st.text(max_size=20), min_size=1, max_size=10))
def test_duplicate_groups_link_identical_texts(texts):
    groups = compute_duplicate_groups(texts * 2)
    assert groups[: len(texts)].tolist() == groups[len(texts) :].tolist()


def test_folds_keep_duplicates_and_videos_together():
    generator = np.random.default_rng(0)
    texts = [" ".join(create_random_words(generator, 6)) for _ in range(200)]
    videos = [f"video{index // 2}" for index in range(200)] + [""] * 200
    examples = Examples.create(
        texts + [f"{text} bro" for text in texts], np.arange(400) // 2 % 2, group_ids=videos
    )
    folds = assign_folds(examples, 5, seed=0)
    assert folds[:200].tolist() == folds[200:].tolist()
    assert folds[0:200:2].tolist() == folds[1:200:2].tolist()
    assert np.bincount(folds, examples.labels).tolist() == [40] * 5


def test_extra_data_drops_reserved_comments_in_any_spelling():
    extra = ExtraData(["DEV  comment!!", "train one", "new one"], ["Negative"] * 3, ["Offensive"] * 3, {})
    labels, unlabeled_texts = datasets.filter_extra_data(
        extra, ["Train one.", "dev comment"], ["dev comment"]
    )
    assert (labels, unlabeled_texts) == ({"trainone": ("Negative", "Offensive")}, ["new one"])


@pytest.mark.slow
def test_dev_test_and_tuning_comments_in_extra_data_change_no_weight(
    train_command, sample_data, tmp_path, monkeypatch
):
    data, extra = datasets.load_task_data("tamil", sample_data), load_extra("tamil", sample_data)
    fitted, tuning = split_holdout(data.train, 0)

    def train_with_planted(name, planted):
        labels = ["Negative"] * len(planted)
        extended = ExtraData(extra.texts + planted, extra.sentiment + labels, extra.offensive + labels, {})
        monkeypatch.setattr(datasets, "load_extra", lambda *_: extended)
        train_command(tmp_path / name, "--epochs", 1)
        return read_weights(tmp_path / name)

    clean = train_with_planted("clean", [])
    reserved = data.evaluation.texts + data.test.texts + tuning.texts
    assert train_with_planted("leaky", [f"{text.upper()} !" for text in reserved]) == clean
    assert train_with_planted("control", fitted.texts) != clean


@pytest.mark.parametrize(
    "name", [name for name, corpus in registry.CORPORA.items() if "other" not in corpus.languages]
)
def test_general_data_drops_planted_evaluation_comments_from_each_corpus(general_data, monkeypatch, name):
    corpus = registry.CORPORA[name]
    language = corpus.languages[-1] if name != "youtube_tamil" else "tamil"
    splits = registry.load_general_splits(language, general_data)
    leaks = [f"{splits[split].texts[0].upper()} !" for split in ("validation", "test")]
    control = "this is the one comment that is not in the test"

    def load_with_planted(*arguments):
        loaded = corpus.load_splits(*arguments)
        planted = Examples.create([*leaks, control], loaded["train"].targets[0], corpus.label_source)
        return loaded | {"train": Examples.concatenate([loaded["train"], planted])}

    monkeypatch.setitem(registry.CORPORA, name, replace(corpus, load_splits=load_with_planted))
    data = datasets.load_general_data(language, general_data)
    assert {*leaks, control} & {*data.train.texts, *data.unlabeled_texts} == {control}


def test_reserved_videos_exclude_their_other_comments():
    examples = Examples.create(["first", "second", "third"], group_ids=["held", "kept", ""])
    reserved = Examples.create(["fourth", "fifth"], group_ids=["held", ""])
    assert datasets.drop_reserved_examples(examples, reserved).texts == ["second", "third"]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["tamil", "malayalam"])
def test_real_extra_data_keeps_no_reserved_comment(language, real_data):
    data = datasets.load_task_data(language, real_data, extra_data=True)
    reserved = set(compute_deduplication_keys(data.evaluation.texts + data.test.texts))
    assert len(reserved & set(compute_deduplication_keys(load_extra(language, real_data).texts))) > 3000
    assert len(data.unlabeled_texts) > 5000 and len(data.auxiliary_labels) > 5000
    assert not reserved & {*compute_deduplication_keys(data.unlabeled_texts), *data.auxiliary_labels}
