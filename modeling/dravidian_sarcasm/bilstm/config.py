"""The BiLSTM's configuration. The defaults are the paper's."""

from os import PathLike
from typing import Any

from transformers import PreTrainedConfig
from transformers.utils import CONFIG_NAME

from .checksums import update_checksums
from .version import FORMAT_VERSION, MODEL_TYPE, check_format_version


class BiLstmConfig(PreTrainedConfig):
    model_type = MODEL_TYPE

    format_version: int = FORMAT_VERSION
    vocab_size: int = 20_000
    ngram_count: int = 0
    embedding_size: int = 256
    hidden_sizes: list[int] | tuple[int, ...] = (128, 64, 32)
    # "last": the final states. "summary": max and mean over time, and the scaled sum of the word vectors.
    pooling: str = "last"
    dense_size: int = 32
    initialisation: str = "keras"  # or "torch"
    dropout: float = 0.5
    embedding_dropout: float = 0.0
    ngram_dropout: float = 0.0
    language: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version)
        if self.id2label is None:
            self.id2label = {0: "Non-sarcastic", 1: "Sarcastic"}
            self.label2id = {label: index for index, label in self.id2label.items()}
        super().__post_init__(**kwargs)

    def save_pretrained(self, save_directory: str | PathLike[str], *args: Any, **options: Any) -> None:
        super().save_pretrained(save_directory, *args, **options)
        update_checksums(save_directory, [CONFIG_NAME])


BiLstmConfig.register_for_auto_class()
