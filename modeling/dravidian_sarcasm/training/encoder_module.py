"""Any Hub encoder, with a new two-label head."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS
from dravidian_sarcasm.training.module import ClassifierModule
from dravidian_sarcasm.training.words import CHUNK_SIZE
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.labels import LABELS

MAX_TOKENS = 128


class EncodedTokens:
    def __init__(self, tokenizer: Any, texts: Sequence[str]) -> None:
        self._pad_token_id = tokenizer.pad_token_id
        chunks = [
            Ragged.from_rows(
                tokenizer([text[:MAX_CHARACTERS] for text in chunk], truncation=True)["input_ids"]
            )
            for chunk in batched(texts, CHUNK_SIZE, strict=False)
        ]
        self.lengths = np.concatenate([chunk.lengths for chunk in chunks])
        self._token_ids = Ragged(np.concatenate([chunk.values for chunk in chunks]), self.lengths)

    def collate(self, rows: np.ndarray) -> dict[str, Tensor]:
        padded = self._token_ids.pad_rows(rows, MAX_TOKENS)
        attention_mask = np.arange(padded.shape[1]) < self.lengths[rows, None]
        arrays = {
            "input_ids": np.where(attention_mask, padded, self._pad_token_id),
            "attention_mask": attention_mask,
        }
        return {name: torch.from_numpy(values).long() for name, values in arrays.items()}


@contextmanager
def translate_encoder_errors(encoder: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        message = f"cannot load the encoder {encoder} ({str(error).splitlines()[0]}); check {PARAMETER}"
        raise InputError(message, parameter="encoder") from None


class EncoderModule(ClassifierModule):
    def __init__(self, encoder: str, language: str, keep_head: bool) -> None:
        super().__init__()
        with translate_encoder_errors(encoder):
            config = AutoConfig.from_pretrained(encoder, trust_remote_code=False)
            config.id2label = dict(enumerate(LABELS))
            config.label2id = {label: index for index, label in enumerate(LABELS)}
            config.problem_type, config.language = None, language
            self.tokenizer = AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)
            self.model = AutoModelForSequenceClassification.from_pretrained(
                encoder, config=config, dtype=torch.float32, ignore_mismatched_sizes=True
            )
        if self.tokenizer.pad_token is None:
            message = f"{encoder} has no padding token; set {PARAMETER} to an encoder such as mBERT"
            raise InputError(message, parameter="encoder")
        self.tokenizer.model_max_length = min(self.tokenizer.model_max_length, MAX_TOKENS)
        # These are most of a multilingual encoder's weights, and a few thousand comments barely change them.
        self.model.get_input_embeddings().requires_grad_(False)
        if not keep_head:
            # Another task's head may also have two labels, in either order.
            nn.init.normal_(self._get_head().weight, std=0.02)
            nn.init.zeros_(self._get_head().bias)

    def _get_head(self) -> nn.Linear:
        return [module for module in self.model.modules() if isinstance(module, nn.Linear)][-1]

    def encode_texts(self, texts: Sequence[str]) -> EncodedTokens:
        return EncodedTokens(self.tokenizer, texts)

    def compute_logits(self, **inputs: Tensor) -> Tensor:
        logits = self.model(**inputs).logits.float()
        return logits[:, 1] - logits[:, 0]

    def shift_output_bias(self, threshold: float) -> None:
        self._get_head().bias.data[1] -= threshold

    def save(self, checkpoint_directory: Path) -> None:
        self.model.save_pretrained(checkpoint_directory)
        self.tokenizer.save_pretrained(checkpoint_directory)
