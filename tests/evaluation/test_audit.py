import json

import pytest

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.evaluation import audit_files, audit_task

FILES = {
    "train.csv": "text,label\nsemma padam,1\nSemma  padam!,0\nபடம் சூப்பர்,0\nபடம் சூப்பர்,0\n,0\n,1\n",
    "dev.csv": "text,label\nபடம் சூப்பர்,1\nSEMMA PADAM,1\nputhu படம் semma oscar,0\n",
    "test.txt": "puthu படம் semma oscar\n🔥\n",
}


@pytest.fixture
def files(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    return [str(tmp_path / name) for name in FILES]


def test_audit_describes_each_split(files):
    train, dev, test = audit_files(*files)["splits"].values()
    assert train["labels"] == {"Non-sarcastic": 4, "Sarcastic": 2, "unlabelled": 0}
    assert (train["without_text"], test["labels"]["unlabelled"], test["sarcastic_share"]) == (2, 2, None)
    assert dev["scripts"]["mixed"] == {"share": 1 / 3, "sarcastic_share": 0}
    assert dev["length"] == {"median": 2, "percentile_99": 4, "longest": 4}
    assert (train["unseen_words"], dev["unseen_words"]) == (None, 2 / 8)


def test_audit_counts_duplicates_and_overlap_except_among_empty_rows(files):
    audit = audit_files(*files)
    assert audit["splits"]["train.csv"]["duplicates"] == {"repeated": 2, "surplus_rows": 2, "conflicting": 1}
    assert audit["duplicates"] == {"repeated": 3, "surplus_rows": 5, "conflicting": 2}
    assert [tuple(pair.values()) for pair in audit["overlap"]] == [
        ("dev.csv", "train.csv", 1, 2, 2),
        ("test.txt", "train.csv", 0, 0, None),
        ("test.txt", "dev.csv", 1, 1, None),
    ]


def test_audit_command_prints_tables_or_json(files, sample_data, capsys):
    assert main(["audit", *files]) == 0
    assert "dev.csv in train.csv 1 2 2" in " ".join(capsys.readouterr().out.split())
    assert main(["audit", "--data-dir", str(sample_data), "--json"]) == 0
    audits = json.loads(capsys.readouterr().out)
    assert audits == {language: audit_task(language, sample_data) for language in ("tamil", "malayalam")}


def test_audit_describes_a_file_without_text(tmp_path):
    (tmp_path / "blank.csv").write_text("text,label\n,1\n ,0\n")
    assert audit_files(tmp_path / "blank.csv")["splits"]["blank.csv"]["without_text"] == 2


def test_audit_command_rejects_invalid_arguments(files, capsys):
    for arguments in ([*files, "--language", "tamil"], files * 2, files * 20):
        assert main(["audit", *arguments]) == 2
        assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "sarcastic", "verbatim"), [("tamil", 7830, 80), ("malayalam", 2499, 91)]
)
def test_audit_task_matches_the_published_counts(real_data, language, sarcastic, verbatim):
    audit = audit_task(language, real_data)
    assert audit["splits"]["train"]["labels"]["Sarcastic"] == sarcastic
    assert audit["overlap"][0]["verbatim"] == verbatim
