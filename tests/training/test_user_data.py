import logging

import numpy as np
import pytest
from tests.training.helpers import create_random_words

from dravidian_sarcasm.training.datasets import load_user_data

TEXTS = [" ".join(create_random_words(np.random.default_rng(seed), 6)) for seed in range(30)]


def write_sheet(path, rows):
    path.write_text("text,label,sarcasm_sample\n" + "".join(f"{','.join(map(str, row))}\n" for row in rows))
    return path


@pytest.fixture
def rows():
    selections = ["random"] * 6 + ["uncertain"] * 24
    return [(text, index % 2, selections[index]) for index, text in enumerate(TEXTS)]


def test_load_user_data_holds_out_random_part_and_skips_unlabeled_rows(rows, tmp_path, caplog):
    rows += [(f"{TEXTS[0]} da", 0, "uncertain"), ("not yet", "", "random"), ("nor this", "", "uncertain")]
    with caplog.at_level(logging.INFO, "dravidian_sarcasm"):
        data = load_user_data(write_sheet(tmp_path / "sheet.csv", rows), None, {})
    assert (data.evaluation.texts, data.train.texts) == (TEXTS[:6], TEXTS[6:])
    assert "skipped 2 of 33 rows" in caplog.text


def test_load_user_data_trains_on_random_part_with_one_label(rows, tmp_path, caplog):
    data = load_user_data(write_sheet(tmp_path / "sheet.csv", rows[5:]), None, {})
    assert (data.evaluation, data.train.texts) == (None, TEXTS[5:])
    assert "lacks one of the labels" in caplog.text


def test_load_user_data_trains_on_random_part_beside_validation_file(rows, tmp_path):
    paths = write_sheet(tmp_path / "a.csv", rows[:20]), write_sheet(tmp_path / "b.csv", rows[20:])
    data = load_user_data(*paths, {})
    assert (data.train.texts, data.evaluation.texts) == (TEXTS[:20], TEXTS[20:])


def test_load_user_data_reads_and_hashes_directory(rows, tmp_path):
    write_sheet(tmp_path / "a.csv", rows[:20])
    first = load_user_data(tmp_path, None, {})
    (tmp_path / "b.csv").write_text("comment,gold\n" + "".join(f"{t},{label}\n" for t, label, _ in rows[20:]))
    second = load_user_data(tmp_path, None, {})
    assert (second.evaluation.texts, second.train.texts) == (TEXTS[:6], TEXTS[6:])
    assert first.train_hashes != second.train_hashes
