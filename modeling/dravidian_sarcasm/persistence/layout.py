"""The names of a checkpoint's files, and the one allowlist of those that are copied and published."""

import shutil
from pathlib import Path

from dravidian_sarcasm.bilstm.checksums import CALIBRATION_FILE, CHECKSUMS_FILE
from dravidian_sarcasm.bilstm.vocabulary import NGRAM_FILE

REMOTE_CODE = Path(__file__).parents[1] / "bilstm"
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
GRAPH_FILE = "comments.onnx"
TOKENIZER_FILE = "tokenizer.json"
TOKENIZER_CONFIG_FILE = "tokenizer_config.json"
METRICS_FILE = "metrics.json"
MODEL_FILES = (
    *(CONFIG_FILE, WEIGHTS_FILE, GRAPH_FILE, METRICS_FILE, CALIBRATION_FILE, CHECKSUMS_FILE),
    *(TOKENIZER_FILE, TOKENIZER_CONFIG_FILE, NGRAM_FILE),
    *("special_tokens_map.json", "vocab.txt", "vocab.json", "merges.txt", "sentencepiece.bpe.model"),
)


def copy_model_files(source_directory: Path, target_directory: Path) -> None:
    target_directory.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        if (source_directory / name).is_file():
            shutil.copyfile(source_directory / name, target_directory / name)
