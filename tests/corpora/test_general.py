import csv
import shutil
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest

from dravidian_sarcasm.bilstm.text import compute_deduplication_keys
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm_data.corpora import rated_comments
from dravidian_sarcasm_data.corpora.hashing import compute_text_hash
from dravidian_sarcasm_data.corpora.registry import load_general_splits
from dravidian_sarcasm_data.corpora.written_comments import WRITTEN_PAIRS
from dravidian_sarcasm_data.corpora.youtube_tamil import YOUTUBE_TAMIL
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.languages import LANGUAGES


def test_text_hash_is_sha256_of_exact_text():
    assert compute_text_hash("abc").hex().startswith("ba7816bf8f01cfea414140de5dae2223")
    assert len({compute_text_hash(text) for text in ("great 🙄", "great ❤", "Great 🙄", "great  🙄")}) == 4


def test_rated_comments_join_text_and_average_two_test_ratings(general_data):
    splits = rated_comments.RATED_COMMENTS.load_splits("tamil", general_data)
    assert [len(split) for split in splits.values()] == [40, 20, 20]
    assert splits["train"].targets[:2] == pytest.approx([8 / 9, 1 / 9])
    assert splits["test"].targets[:2] == pytest.approx([7.5 / 9, 1.5 / 9])
    assert splits["train"].group_ids[:3].tolist() == ["tamil-0", "tamil-0", "tamil-1"]


def test_rated_comments_report_unmatched_ratings(general_data, tmp_path, caplog):
    data = shutil.copytree(general_data, tmp_path / "data")
    (data / "malayalam_news/Task-1_trainset.csv").write_text("text\nedited\n")
    assert len(rated_comments.RATED_COMMENTS.load_splits("malayalam", data)["train"]) == 0
    assert "80 of 80 malayalam ratings match no source text" in caplog.text


def test_general_splits_reject_unknown_language():
    with pytest.raises(InputError, match="no language 'hindi'"):
        load_general_splits("hindi")


@pytest.mark.parametrize("language", LANGUAGES)
def test_stored_ratings_hold_no_text(language):
    table = pq.read_table(rated_comments.RATINGS_DIRECTORY / f"{language}.parquet")
    assert table.column_names == ["sha256", "source", "split", "rating", "second_rating"]
    assert set(table["source"].to_pylist()) <= set(rated_comments.RATED_SOURCES)
    assert all(row["second_rating"] is not None for row in table.to_pylist() if row["split"] == "test")


@pytest.mark.parametrize("language", LANGUAGES)
def test_written_pairs_are_unique_and_exclude_readme_examples(repo, language):
    with (repo / "examples" / "comments.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    texts += [text for split in WRITTEN_PAIRS.load_splits(language, None).values() for text in split.texts]
    assert len(set(compute_deduplication_keys(texts))) == len(texts) > 4000


@pytest.mark.slow
def test_dataset_export_has_general_configs(general_data, tmp_path):
    import datasets

    assert main(["dataset", "--output", str(tmp_path / "export"), "--data-dir", str(general_data)]) == 0
    test = datasets.load_dataset(str(tmp_path / "export"), "general-tamil")["test"]
    assert set(test["label_source"]) == {"model_labelled", "model_written", "tamil_political"}
    assert list(test["label"]) == [int(target >= 0.5) for target in test["target"]]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_stored_ratings_match_real_sources_and_split_by_video(real_data, language):
    splits = rated_comments.RATED_COMMENTS.load_splits(language, real_data)
    stored_count = pq.read_metadata(rated_comments.RATINGS_DIRECTORY / f"{language}.parquet").num_rows
    assert sum(map(len, splits.values())) == stored_count
    # A text that was posted on several videos has no single video.
    counts = Counter(YOUTUBE_TAMIL.load_splits(language, real_data)["train"].texts)
    unique_rows = [
        split.select(np.array([counts[text] == 1 for text in split.texts])) for split in splits.values()
    ]
    videos = [video for rows in unique_rows for video in set(rows.group_ids) - {""}]
    assert len(videos) == len(set(videos))
