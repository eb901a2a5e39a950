import bz2
import gzip
import tempfile
from compression import zstd

import pytest
from tests.data.helpers import EXAMPLE_TEXTS, FILES, StreamedInput, write_file, write_zip

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits


@pytest.mark.parametrize(("module", "suffix"), [(gzip, ".gz"), (bz2, ".bz2"), (zstd, ".zst"), (gzip, "")])
@pytest.mark.parametrize("name", ["pairs.json", "old.xls", "headerless_onecol.csv"])
def test_compressed_file_is_read_in_its_inner_format(stream_content, module, suffix, name):
    assert stream_content(module.compress((FILES / name).read_bytes()), name + suffix).texts == EXAMPLE_TEXTS


def test_concatenated_gzip_members_are_all_read(stream_content):
    assert stream_content(gzip.compress(b"text\na\n") + gzip.compress(b"b\n"), "in.csv.gz").texts == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("container", ["directory", "zip"])
def test_container_members_are_read_in_natural_order_and_skips_are_noted(tmp_path, container):
    members = {
        "page10.csv": "text\nc\n",
        "page2.jsonl.gz": gzip.compress(b'{"text": "b"}\n'),
        "a/first.tsv": "text\na\n",
        "counts.csv": "day,views\n1,20\n",
        "README.txt": "about these files",
        "cover.jpg": b"\xff\xd8\xff",
        "__MACOSX/._page10.csv": b"\0\5",
        "~$open.xlsx": b"\0",
    }
    path = tmp_path / "exports"
    if container == "zip":
        write_zip(path, members)
    else:
        for name, content in members.items():
            write_file(path / name, content)
    result = StreamedInput(path)
    assert result.texts == ["a", "b", "c"]
    assert result.get_column("source_file")[0] == f"{path}/a/first.tsv"
    assert "'README.txt', 'cover.jpg'" in result.notes and "counts.csv has no column" in result.notes


def test_member_with_text_under_an_unknown_name_is_refused_not_skipped(tmp_path):
    members = {"a.csv": "text\na\n", "b.csv": "n,remark\n1,nalla padam\n2,mokka padam\n"}
    with pytest.raises(InputError, match=r"b\.csv has no text column"):
        StreamedInput(write_zip(tmp_path / "in.zip", members))


def test_archive_limits_are_enforced_and_temporary_files_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_UNPACKED_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "MAX_MEMBER_COUNT", 3)
    monkeypatch.setattr(tempfile, "tempdir", str(temp_directory := tmp_path / "temp"))
    temp_directory.mkdir()
    content, nested = b"text\n" + b"a\n" * 300_000, b"text\na\n"
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        nested = gzip.compress(nested)
    for path, message in {
        write_file(tmp_path / "large.csv.gz", gzip.compress(content * 2)): "unpacks to over 1 MB",
        write_zip(tmp_path / "large.zip", {"a.csv": content, "b.csv": content}): "unpacks to over 1 MB",
        write_zip(tmp_path / "many.zip", {f"{n}.csv": "text\na\n" for n in range(4)}): "over 3 files",
        write_file(tmp_path / "nested.gz", nested): "inside over 3 archives",
    }.items():
        with pytest.raises(InputError, match=message):
            StreamedInput(path)
    assert not list(temp_directory.iterdir())


@pytest.mark.parametrize("name", ["comments.csv.gz", "comments.zip"])
def test_truncated_archive_is_refused(stream_content, name):
    with pytest.raises(InputError, match="cannot be unpacked"):
        stream_content((FILES / name).read_bytes()[:-30], name)


@pytest.mark.parametrize(
    ("members", "message"),
    [({"a.jpg": "x"}, "holds no file that can be read"), ({"[Content_Types].xml": ""}, "office document")],
)
def test_zip_without_tables_is_refused(tmp_path, members, message):
    with pytest.raises(InputError, match=message):
        StreamedInput(write_zip(tmp_path / "in.zip", members))
