"""Guards against forgetting: the initial model's scores of other comments stay among the training targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dravidian_sarcasm.training.batches import EncodedTexts
from dravidian_sarcasm.training.bilstm_module import BiLstmModule
from dravidian_sarcasm.training.module import ClassifierModule, TrainingModule
from dravidian_sarcasm_data.corpora.written_comments import WRITTEN_PAIRS

REPLAY_WEIGHT = 0.5
MIN_REPLAY_WORDS, MAX_REPLAY_WORDS = 3, 17
ZIPF_OFFSET = 10
SPECIAL_TOKEN_COUNT = 2


def create_replay_texts(module: ClassifierModule, language: str, count: int, seed: int) -> list[str]:
    """Return `count` comments that stand in for the initial model's training data, without a download."""
    generator = np.random.default_rng(seed)
    if isinstance(module, BiLstmModule) and module.tokenizer.vocab_size > SPECIAL_TOKEN_COUNT:
        # The vocabulary is in order of frequency, so Zipf's law recovers the training data's word counts.
        word_ids = range(SPECIAL_TOKEN_COUNT, module.tokenizer.vocab_size)
        words = np.array(module.tokenizer.convert_ids_to_tokens(list(word_ids)), object)
        weights = 1 / (np.arange(len(words)) + ZIPF_OFFSET)
        rows = generator.choice(words, (count, MAX_REPLAY_WORDS), p=weights / weights.sum())
        lengths = generator.integers(MIN_REPLAY_WORDS, MAX_REPLAY_WORDS, count, endpoint=True)
        return [" ".join(row[:length]) for row, length in zip(rows, lengths, strict=True)]
    # A pretrained encoder's vocabulary says nothing about its fine-tuning data.
    languages = [language] if language in WRITTEN_PAIRS.languages else WRITTEN_PAIRS.languages
    texts = [text for name in languages for text in WRITTEN_PAIRS.load_splits(name, None)["train"].texts]
    return [texts[index] for index in generator.integers(len(texts), size=count)]


class SelectedInputs:
    """Some rows of `inputs`. With `replay_logits`, each batch gains as many of the last rows of `inputs`."""

    def __init__(self, inputs: EncodedTexts, rows: np.ndarray, replay_logits: np.ndarray | None = None):
        self._inputs, self._rows, self._replay_logits = inputs, rows, replay_logits
        self.lengths = inputs.lengths[rows]

    def collate(self, rows: np.ndarray) -> dict[str, Tensor]:
        if self._replay_logits is None:
            return self._inputs.collate(self._rows[rows])
        # Seeded by the batch, so that a resumed run draws the same rows.
        replay_rows = np.random.default_rng(rows).integers(len(self._replay_logits), size=len(rows))
        first_replay_row = len(self._inputs.lengths) - len(self._replay_logits)
        batch = self._inputs.collate(np.append(self._rows[rows], first_replay_row + replay_rows))
        return batch | {"replay_logits": torch.from_numpy(self._replay_logits[replay_rows])}


@dataclass(frozen=True)
class LinkFunction:
    """Maps the model's logits to log-odds on the new data.

    The weights then need not learn the new data's scale and prior, which would move every other score too.
    """

    slope: float
    intercept: float

    def compute_losses(self, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, (1 - 2 * labels) * (self.slope * logits + self.intercept))


class ReplayModule(TrainingModule):
    """Trains `classifier` on labelled rows and on replayed ones, and keeps each epoch's held-out logits."""

    def __init__(self, classifier: ClassifierModule, link: LinkFunction) -> None:
        super().__init__()
        self.classifier, self.model, self._link = classifier, classifier.model, link
        self.held_out_logits: list[np.ndarray] = []

    def encode_texts(self, texts: Sequence[str]) -> EncodedTexts:
        return self.classifier.encode_texts(texts)

    def compute_logits(self, **inputs: Tensor) -> Tensor:
        return self.classifier.compute_logits(**inputs)

    def get_sparse_embeddings(self) -> nn.Parameter | None:
        return self.classifier.get_sparse_embeddings()

    def compute_loss(self, targets: Tensor, weights: Tensor, **inputs: Tensor) -> Tensor:
        replay_targets, slope = inputs.pop("replay_logits"), self._link.slope
        logits, replay_logits = self.compute_logits(**inputs).chunk(2)
        log_odds = slope * logits + self._link.intercept
        loss = functional.binary_cross_entropy_with_logits(log_odds, targets, weights)
        return loss + REPLAY_WEIGHT * slope**2 * functional.mse_loss(replay_logits, replay_targets)

    def predict_logits(self, inputs: EncodedTexts, batch_size: int = 256) -> np.ndarray:
        self.held_out_logits.append(super().predict_logits(inputs, batch_size))
        return self.held_out_logits[-1]
