import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

# Set before the libraries are imported: they would otherwise contact other hosts, or fill the user's cache.
_cache = tempfile.TemporaryDirectory()
os.environ.update(
    GRADIO_ANALYTICS_ENABLED="False",
    HF_EVALUATE_OFFLINE="1",
    HF_HOME=_cache.name,
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    OMP_NUM_THREADS="1",  # the suite runs in two processes
    ORT_DISABLE_TELEMETRY="1",
)
# Moved to another variable, which the commands under test ignore and the xdist workers inherit.
REAL_DATA = os.environ.setdefault("DRAVIDIAN_SARCASM_TEST_DATA", os.environ.pop("DRAVIDIAN_SARCASM_DATA", ""))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repo():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def sample_data(repo):
    """Model-written comments, laid out like the shared task's files."""
    return repo / "examples" / "data"


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA:
        pytest.skip("set DRAVIDIAN_SARCASM_DATA to run the tests on the shared-task data")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session")
def train_command(sample_data):
    """Runs `train` in this process, on the sample unless a train file is given."""
    from dravidian_sarcasm.cli.main import main

    def run_train_command(output, *options, language="tamil"):
        options = ["--language", language, "--data-dir", sample_data, "--output", output, *options]
        return main(["train", *map(str, options)])

    return run_train_command


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A randomly initialised BERT with a three-label head, as another task would leave it."""
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    directory = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(directory)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(tokens), num_labels=3, initializer_range=0.5, **sizes)
    BertForSequenceClassification(config).save_pretrained(directory)
    return directory


@pytest.fixture(scope="session")
def trained(tmp_path_factory, train_command, tiny_encoder):
    """Gives a recipe's checkpoint, trained once on the sample."""
    runs = tmp_path_factory.mktemp("runs")

    def get_checkpoint(recipe):
        if not (runs / recipe).exists():
            encoder = ["--encoder", tiny_encoder] if recipe == "transformer" else []
            assert train_command(runs / recipe, "--recipe", recipe, "--epochs", 2, *encoder) == 0
        return runs / recipe

    return get_checkpoint


@pytest.fixture(scope="session")
def general_sources(tmp_path_factory, sample_data):
    from tests.general_sample import write_general_sample

    return write_general_sample(sample_data, tmp_path_factory.mktemp("general"))


@pytest.fixture
def general_data(general_sources, monkeypatch):
    """A data directory with every source, whose ratings and pairs replace the package's."""
    from dravidian_sarcasm.training.english_words import load_english_words
    from dravidian_sarcasm_data.corpora import rated_comments, written_comments

    load_english_words()  # cached from the package's own pairs
    monkeypatch.setattr(rated_comments, "RATINGS_DIRECTORY", general_sources / "ratings")
    monkeypatch.setattr(written_comments, "WRITTEN_DIRECTORY", general_sources / "written")
    return general_sources / "data"
