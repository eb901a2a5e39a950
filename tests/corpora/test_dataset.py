import csv
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm_data.builder import load_task
from dravidian_sarcasm_data.corpora import download, fire2024
from dravidian_sarcasm_data.corpora.fire2024 import compute_task_hashes, read_task
from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.extra import load_extra
from dravidian_sarcasm_data.filesystem import compute_sha256

TRAIN = "fire2024/tamil_train.csv"
FIRST_TEST_TEXTS = {
    "tamil": "இந்த படம் ரொம்ப புதுசு, பத்து தடவை பார்த்தாச்சு",
    "malayalam": "ഈ പടം എന്തൊരു പുതുമ, പത്തു തവണ കണ്ടതാ",
}


@pytest.fixture
def data(sample_data, tmp_path):
    return shutil.copytree(sample_data, tmp_path / "data")


@pytest.fixture
def source_server(data, tmp_path, monkeypatch):
    """A loopback server that holds the sample files, pinned in place of the real ones."""
    pins = {
        name: download.PinnedFile(name, compute_sha256(data / name), ".", "data", name)
        for name in download.read_pinned_files()
        if (data / name).exists()
    }
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(download, "read_pinned_files", lambda: pins)
    monkeypatch.setattr(fire2024, "read_pinned_files", lambda: pins)
    monkeypatch.setattr(download, "DOWNLOAD_HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    cache = partial(huggingface_hub.cached_assets_path, assets_dir=tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", cache)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    stop_server(server)


def stop_server(server):
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("language", fire2024.TASK_LANGUAGES)
def test_load_task_gives_three_splits_with_fixed_label_ids(sample_data, language):
    splits = load_task(language, sample_data)
    assert splits.num_rows == {"train": 80, "validation": 20, "test": 10}
    assert splits["train"].features["label"].names == ["Non-sarcastic", "Sarcastic"]
    assert splits["test"][0] == {"id": "Id_01", "text": FIRST_TEST_TEXTS[language], "label": -1}


def test_load_task_bypasses_stale_cache_and_keeps_text(data):
    load_task("tamil", data)
    (data / TRAIN).write_text("Text,labels\nNA,Sarcastic\n  '=a ,Non-sarcastic\n")
    train = load_task("tamil", data)["train"].to_dict()
    assert (train["text"], train["label"]) == (["NA", "  '=a "], [1, 0])


def test_read_task_accepts_organisers_file_names_and_test_labels(data, monkeypatch):
    directory = data / "fire2024"
    for path in directory.glob("tamil_*"):
        path.rename(directory / path.name.replace("tamil", "sarcasm_tam"))
    monkeypatch.setenv(download.DATA_VARIABLE, str(directory))
    assert set(read_task("tamil")["test"].labels) == {-1}
    (directory / "sarcasm_tam_test_with_labels.csv").write_text(
        "ID,Text,labels\nId_01,a,Sarcastic\nId_02,b,0\n"
    )
    assert list(read_task("tamil")["test"].labels) == [1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "has no tamil train file"),
        ("Text\na\n", "tamil_train.csv has no label column"),
        ("Text,labels\na,Sarcastic\nb,Ironic\n", "tamil_train.csv, line 3: unknown label 'Ironic'"),
        ("Text,labels\na,Sarcastic\nb,\n", "tamil_train.csv, line 3: the label is missing"),
        ("Text,labels\n", "tamil_train.csv has no rows"),
        ("Text,labels\na,Sarcastic\n", "tamil_train.csv has no Non-sarcastic comment"),
        ("ID,Text,labels\n1,a,1\n1,b,0\n", "tamil_train.csv, line 3: the id '1' is repeated"),
    ],
)
def test_load_task_rejects_malformed_split(data, content, message):
    (data / TRAIN).unlink()
    if content:
        (data / TRAIN).write_text(content)
    with pytest.raises(InputError, match=message):
        load_task("tamil", data)


def test_download_is_cached_for_offline_use(source_server, data):
    assert load_task("tamil")["train"].num_rows == 80
    assert load_extra("tamil") == load_extra("tamil", data)
    stop_server(source_server)
    assert compute_task_hashes("tamil") == compute_task_hashes("tamil", data)
    with pytest.raises(InputError, match=r"cannot download .*data_dir"):
        load_task("malayalam")


def test_download_replaces_corrupt_cache_entry(source_server):
    fire2024.resolve_task_files("tamil")["train"].write_text("damaged")
    assert len(read_task("tamil")["train"]) == 80


def test_download_discards_checksum_mismatch(source_server, data, tmp_path):
    (data / TRAIN).write_text("Text,labels\n")
    with pytest.raises(InputError, match=r"tamil_train\.csv does not match its SHA-256"):
        load_task("tamil")
    assert not list((tmp_path / "cache").rglob("*.csv"))


def test_load_extra_has_labels_only_for_dravidiancodemix(data):
    extra = load_extra("malayalam", data)
    assert extra.sentiment[:24] == extra.offensive[:24] == [None] * 24
    assert set(extra.sentiment[24:]) == {"Positive", "Negative"} and "text" not in extra.texts
    shutil.rmtree(data / "hope_speech")
    with pytest.raises(InputError, match="has no hope_speech/"):
        load_extra("malayalam", data)


STOCK_READER = """
import sys, datasets
for streaming in (False, True):
    splits = datasets.load_dataset(sys.argv[1], "tamil", streaming=streaming)
    print(*splits, len(list(splits["train"])), splits["test"].features["label"].names[1])
assert not any(module.startswith("dravidian") for module in sys.modules)
"""


@pytest.mark.slow
def test_dataset_export_loads_in_stock_datasets_after_change(data, tmp_path):
    import datasets

    output = tmp_path / "export"
    command = ["dataset", "--output", str(output), "--data-dir", str(data)]
    assert main(command) == 0
    assert datasets.load_dataset(str(output), "tamil")["train"].num_rows == 80
    (data / TRAIN).write_text("Text,labels\na,1\nb,0\n")
    assert main(command) == 0
    stock = subprocess.run([sys.executable, "-c", STOCK_READER, output], capture_output=True, text=True)
    assert stock.stdout == "train validation test 2 Sarcastic\n" * 2, stock.stderr
    assert stock.returncode == 0


def test_dataset_export_keeps_unrelated_directory(data):
    assert main(["dataset", "--output", str(data), "--data-dir", str(data)]) == 2
    assert (data / TRAIN).is_file()


@pytest.mark.parametrize(
    ("language", "sizes"), [("tamil", [29_570, 6_336, 6_338]), ("malayalam", [13_188, 2_826, 2_826])]
)
def test_read_task_matches_pinned_real_files(real_data, language, sizes):
    splits = read_task(language, real_data)
    assert [len(split) for split in splits.values()] == sizes
    assert set(compute_task_hashes(language, real_data).values()) <= {
        pin.sha256 for pin in download.read_pinned_files().values()
    }
    for split, path in fire2024.resolve_task_files(language, real_data).items():
        with path.open(encoding="utf-8", newline="") as file:
            assert splits[split].texts == [row["Text"] for row in csv.DictReader(file)]
