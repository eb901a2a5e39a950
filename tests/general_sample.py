"""Builds a small data directory in the layout of every general source, from model-written comments."""

import csv
import hashlib
import io
import shutil
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from dravidian_sarcasm_data.corpora.download import read_pinned_files
from dravidian_sarcasm_data.corpora.written_comments import WRITTEN_DIRECTORY

LANGUAGES = ("tamil", "malayalam", "kannada", "english")
PAIR_COUNT = 20  # in each split
RATED_SPLITS = ["train"] * 40 + ["validation"] * 20 + ["test"] * 20


def format_rows(rows, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, "utf-8", newline="")


def write_general_sample(sample_data, root):
    """Write `data`, `ratings` and `written` in `root`. Even-numbered source comments are sarcastic."""
    data = shutil.copytree(sample_data, root / "data")
    shutil.copytree(WRITTEN_DIRECTORY, root / "written")
    comments = {}
    for language in LANGUAGES:
        path = root / "written" / "pairs" / f"{language}.tsv"
        header, *rows = csv.reader(path.read_text("utf-8").splitlines(), delimiter="\t")
        by_split = {
            split: [row for row in rows if row[0] == split] for split in ("train", "validation", "test")
        }
        kept_rows = [row for split_rows in by_split.values() for row in split_rows[:PAIR_COUNT]]
        write_file(path, format_rows([header, *kept_rows], "\t"))
        comments[language] = [
            row[3 + index % 2] for index, row in enumerate(by_split["train"][PAIR_COUNT:300])
        ]

    youtube_rows = [
        {"text": text, "video_id": f"{language}-{index // 2}"}
        for language in ("tamil", "english")
        for index, text in enumerate(comments[language][:100])
    ]
    youtube_names = [name for name in read_pinned_files() if name.startswith("youtube_tamil/")]
    (data / "youtube_tamil").mkdir()
    for index, name in enumerate(youtube_names):
        pq.write_table(pa.Table.from_pylist(youtube_rows[index :: len(youtube_names)]), data / name)
    write_file(
        data / "malayalam_news/Task-1_trainset.csv",
        format_rows([["text"], *zip(comments["malayalam"][:100])]),
    )
    for name in ("train", "dev", "test_without_labels"):
        write_file(
            data / f"malayalam_abuse/AWM_{name}.csv", format_rows([["Text"], [f"abuse {name} abhiprayam"]])
        )
    political_rows = zip(comments["tamil"][100:], ["Sarcastic", "Neutral"] * 100, strict=False)
    write_file(data / "tamil_political/PS_train.csv", format_rows([["content", "labels"], *political_rows]))
    tweets = [[text, 1 - index % 2, ""] for index, text in enumerate(comments["english"][100:])]
    write_file(data / "isarcasmeval/train.En.csv", format_rows([["tweet", "sarcastic", "rephrase"], *tweets]))
    write_file(data / "hinglish/Sarcasm_tweets.txt", "1\nyeh film bahut achhi hai\n\n2\nkya baat hai bhai\n")
    with zipfile.ZipFile(data / "dravidian_codemix/datasets.zip", "a") as archive:
        kannada_rows = ([text, "Positive", "Not_offensive"] for text in comments["kannada"][:100])
        archive.writestr("Kannada.csv", format_rows([["comment", "sent", "off"], *kannada_rows]))

    (root / "ratings").mkdir()
    sources = ("youtube_tamil", "malayalam_news", "dravidian_codemix", "youtube_tamil")
    for language, source in zip(LANGUAGES, sources, strict=True):
        ratings = [
            {
                "sha256": hashlib.sha256(text.encode()).digest(),
                "source": source,
                "split": split,
                "rating": 1 if index % 2 else 8,
                "second_rating": (2 if index % 2 else 7) if split == "test" else None,
            }
            for index, (text, split) in enumerate(zip(comments[language], RATED_SPLITS, strict=False))
        ]
        pq.write_table(pa.Table.from_pylist(ratings), root / "ratings" / f"{language}.parquet")
    return root
