"""The published dataset and its card."""

import pytest
from huggingface_hub import DatasetCard
from tests.hub.helpers import DATASET, WITHOUT_OUR_PACKAGE, get_card_snippets, run_push, run_python

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.hub.notices import LICENSE_METADATA, LICENSE_STATEMENT
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.corpora.registry import load_general_splits

pytestmark = pytest.mark.slow


def test_dataset_omits_the_general_configs_without_their_sources(sample_data, tmp_path, capsys):
    assert main(["dataset", "--output", str(tmp_path), "--data-dir", str(sample_data)]) == 0
    output = capsys.readouterr()
    assert "omitting the general configs" in output.err and output.out.endswith("configs: tamil, malayalam\n")
    card = DatasetCard.load(tmp_path / "README.md")
    assert [config["config_name"] for config in card.data["configs"]] == ["tamil", "malayalam"]
    assert LICENSE_METADATA.items() <= card.data.to_dict().items() and (tmp_path / "LICENSE.md").is_file()
    assert "| train | 80 |" in card.text and "not all the known copies" in card.text
    assert LICENSE_STATEMENT in card.text and "general" not in card.text


def test_dataset_loads_by_id_without_our_package(hub, general_data, tmp_path):
    assert run_push("--only", "dataset", "--data-dir", general_data) == 0
    assert hub.repos[DATASET].private
    card = DatasetCard(hub.repos[DATASET].files["README.md"].decode())
    assert [config["config_name"] for config in card.data["configs"]] == [
        *("tamil", "malayalam"),
        *(f"general-{language}" for language in ("tamil", "malayalam", "kannada", "english")),
    ]
    assert card.data.language == ["ta", "ml", "kn", "en"]
    assert "no native speaker has checked" in card.text and "iSarcasmEval" in card.text
    general_train = load_general_splits("kannada", general_data)["train"]
    rated = general_train.select(general_train.label_sources == "model_labelled")
    assert f"| general-kannada | model\\_labelled | {len(rated)} ({rated.labels.mean():.0%}) |" in card.text
    loaded = run_python(
        tmp_path,
        WITHOUT_OUR_PACKAGE,
        "import datasets; datasets.config.USE_PARQUET_EXPORT = False",
        *get_card_snippets(hub.repos[DATASET]),
        f"streamed = load_dataset({DATASET[1]!r}, 'malayalam', split='test', streaming=True)",
        f"sources = load_dataset({DATASET[1]!r}, 'general-kannada', split='train')[:]['label_source']",
        "names, texts = comments['train'].features['label'].names, comments['validation'][:]['text']",
        "print(json.dumps([names, texts, [row['label'] for row in streamed], sources]))",
    )
    assert loaded == [
        ["Non-sarcastic", "Sarcastic"],
        read_task("tamil", general_data)["validation"].texts,
        [-1] * 10,
        general_train.label_sources.tolist(),
    ]
