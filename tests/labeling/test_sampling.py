import csv
import zipfile

import numpy as np
import pytest
from tests.training.helpers import create_random_words

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.labeling import sampling
from dravidian_sarcasm.labeling.sampling import sample_comments
from dravidian_sarcasm.labeling.sheets import Selection, read_random_texts
from dravidian_sarcasm_data.comments.options import ReadOptions
from dravidian_sarcasm_data.comments.reading import read_comments
from dravidian_sarcasm_data.comments.streaming import create_comment_table
from dravidian_sarcasm_data.labels import UNLABELED


@pytest.fixture(scope="module")
def detector():
    return Detector.from_pretrained("fire2024-tamil")


@pytest.fixture(scope="module")
def texts():
    generator = np.random.default_rng(0)
    return [" ".join(create_random_words(generator, 8)) for _ in range(1500)]


def select_texts(detector, texts, count, selection=None, **options):
    comments = sample_comments(create_comment_table("test", texts), detector, count, **options).comments
    return [comment.text for comment in comments if selection in (None, comment.selection)]


def write_export(path, texts, header=("id", "text")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *enumerate(texts)])
    return path


def run_sample(*arguments):
    return main(["sample", "--model", "fire2024-tamil", *map(str, arguments)])


def test_sample_has_uncertain_part_and_unbiased_random_part(detector, texts):
    margins = np.abs(detector.scores(texts) - 0.5)
    percentiles = dict(zip(texts, margins.argsort().argsort() / len(texts), strict=True))
    uncertain, random = (
        [percentiles[text] for text in select_texts(detector, texts, 250, selection)]
        for selection in (Selection.UNCERTAIN, Selection.RANDOM)
    )
    assert (len(uncertain), len(random)) == (200, 50)
    assert np.mean(uncertain) < 0.15
    assert np.mean(random) == pytest.approx(0.5, abs=0.13)


def test_sample_skips_duplicates_and_near_duplicates(detector, texts):
    variants = [variant for text in texts[:30] for variant in (text, f"{text.upper()}!!", f"{text} da")]
    selected = select_texts(detector, [*variants, "", None], 100)
    assert sorted(text.lower()[:20] for text in selected) == sorted(text[:20] for text in texts[:30])


def test_sample_skips_near_duplicates_of_excluded_texts(detector, texts):
    excluded = [f"{text} da" for text in texts[:10]] + texts[10:20]
    assert set(select_texts(detector, texts[:30], 30, excluded_texts=excluded)) == set(texts[20:30])


def test_greedy_selection_prefers_dissimilar_row():
    vectors = np.array([[1, 0], [0.8, 0.6], [0, 1]], np.float32)
    arguments = vectors, np.zeros(3), np.array([0, -0.1, -0.2]), 2
    assert sampling._select_greedily(*arguments, diversity_weight=0) == [0, 1]
    assert sampling._select_greedily(*arguments, diversity_weight=1) == [0, 2]


def test_sample_depends_on_seed_but_not_on_row_order(detector, texts, monkeypatch):
    monkeypatch.setattr(sampling, "POOL_SIZE", 200)
    expected = select_texts(detector, texts, 20)
    assert select_texts(detector, texts[::-1], 20) == expected
    assert select_texts(detector, texts, 20, seed=1) != expected


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_sheet_is_read_back_unchanged(texts, tmp_path, extension):
    comments = [f"{prefix} {text}" for prefix, text in zip(["=2+3", "@anbu"] * 5, texts, strict=False)]
    sheet = tmp_path / f"sheet.{extension}"
    assert run_sample(write_export(tmp_path / "export.csv", comments), "--count", 10, "-o", sheet) == 0
    stored = read_comments(sheet, require=("text", "label"))
    assert stored.texts == [comments[int(comment_id)] for comment_id in stored.ids]
    assert stored.labels.tolist() == [UNLABELED] * 10
    assert len(read_random_texts(sheet, ReadOptions()) & set(comments)) == 2


def test_xlsx_sheet_has_label_drop_down(texts, tmp_path):
    assert (
        run_sample(write_export(tmp_path / "a.csv", texts[:9]), "--count", 5, "-o", tmp_path / "a.xlsx") == 0
    )
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        content = archive.read("xl/worksheets/sheet1.xml").decode()
    assert 'sqref="B2:B6"' in content
    assert '"Sarcastic,Non-sarcastic"' in content


def test_exclude_skips_only_labeled_rows_of_sheet(texts, tmp_path, capsys):
    export = write_export(tmp_path / "export.csv", texts[:10], ("id", "remark"))
    (tmp_path / "first.csv").write_text(f"text,label\n{texts[0]},Sarcastic\n{texts[1]},\n")
    options = "--text-column", "remark", "--exclude", tmp_path / "first.csv", "--count", 10
    assert run_sample(export, *options, "-o", tmp_path / "second.csv") == 0
    assert set(read_comments(tmp_path / "second.csv").texts) == set(texts[1:10])
    assert "1 already had a label" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--count", 0), "--count must be from 1 to 5,000"),
        (("--seed", -1), "--seed must be"),
        (("-o", "filled.csv"), "may hold labels"),
        (("-o", "sheet.doc"), ".xlsx"),
        (("--exclude", "export.csv"), "no comment is left"),
    ],
)
def test_sample_refuses_with_one_line(texts, tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    write_export(tmp_path / "export.csv", texts[:5])
    (tmp_path / "filled.csv").write_text("labels")
    assert run_sample("export.csv", "--count", 3, "-o", "sheet.csv", *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (tmp_path / "filled.csv").read_text() == "labels"
    assert not (tmp_path / "sheet.csv").exists()
