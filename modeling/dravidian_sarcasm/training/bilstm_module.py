"""The BiLSTM's training inputs, loss and saved form."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from dravidian_sarcasm.bilstm.config import BiLstmConfig
from dravidian_sarcasm.bilstm.model import BiLstmForSequenceClassification
from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm.bilstm.tokenizer import BiLstmTokenizer
from dravidian_sarcasm.bilstm.version import FORMAT_VERSION
from dravidian_sarcasm.bilstm.vocabulary import MAX_NGRAMS, MAX_WORDS, WordVocabulary
from dravidian_sarcasm.onnx_export import export_graph
from dravidian_sarcasm.persistence.layout import GRAPH_FILE
from dravidian_sarcasm.training.auxiliary import AuxiliaryHead
from dravidian_sarcasm.training.heads import HEAD_COUNT
from dravidian_sarcasm.training.losses import (
    compute_auxiliary_loss,
    compute_distillation_loss,
    compute_label_loss,
)
from dravidian_sarcasm.training.module import ClassifierModule
from dravidian_sarcasm.training.recipes import Recipe
from dravidian_sarcasm.training.tokenizers import fit_keras_tokenizer, fit_subword_tokenizer
from dravidian_sarcasm.training.words import split_corpus
from dravidian_sarcasm_data.errors import InputError


class EncodedWords:
    """Comments as indices into their distinct words, and those words as rows of the embedding matrix."""

    def __init__(self, comments: Ragged, word_ids: np.ndarray, ngram_ids: Ragged | None) -> None:
        self._comments, self._word_ids, self._ngram_ids = comments, word_ids, ngram_ids
        self.lengths = np.minimum(comments.lengths, MAX_WORDS)

    def collate(self, rows: np.ndarray) -> dict[str, Tensor]:
        padded = self._comments.pad_rows(rows, MAX_WORDS)
        attention_mask = np.arange(padded.shape[1]) < self.lengths[rows, None]
        words = padded[attention_mask]
        features = self._word_ids[words, None]
        if self._ngram_ids is not None:
            features = np.concatenate([features, self._ngram_ids.pad_rows(words, MAX_NGRAMS)], axis=1)
        return {
            "features": torch.from_numpy(features).long(),
            "attention_mask": torch.from_numpy(attention_mask),
        }


class BiLstmModule(ClassifierModule):
    def __init__(self, model: BiLstmForSequenceClassification, tokenizer: BiLstmTokenizer, recipe: Recipe):
        super().__init__()
        self.model, self.tokenizer, self._recipe = model, tokenizer, recipe
        model.embeddings.sparse = recipe.optimizer.embedding_learning_rate > 0
        for name, weights in model.named_parameters():
            # Keras has one bias for each gate. Training torch's second one would double its step size.
            weights.requires_grad = "bias_hh" not in name
        self.secondary_heads = nn.Linear(model.output.in_features, HEAD_COUNT - 1)

    @classmethod
    def create(cls, recipe: Recipe, texts: Sequence[str], language: str) -> Self:
        """Create an untrained model. The recipe's vocabulary sizes are upper limits."""
        config = BiLstmConfig(**recipe.model, language=language)
        if config.ngram_count:
            tokenizer = fit_subword_tokenizer(
                texts, config.vocab_size, config.ngram_count, recipe.min_comment_count
            )
        else:
            tokenizer = fit_keras_tokenizer(texts, config.vocab_size, recipe.min_comment_count)
        _set_vocabulary_sizes(config, tokenizer)
        return cls(BiLstmForSequenceClassification(config), tokenizer, recipe)

    @classmethod
    def load(cls, checkpoint_directory: Path, recipe: Recipe, texts: Sequence[str], language: str) -> Self:
        """Load a trained model. A subword model gains zero rows for the new words and n-grams of `texts`."""
        model = BiLstmForSequenceClassification.from_pretrained(checkpoint_directory, dtype=torch.float32)
        tokenizer = BiLstmTokenizer.from_pretrained(checkpoint_directory)
        if tokenizer.uses_context:
            raise InputError(
                f"{checkpoint_directory} was trained with context and cannot be adapted; train a new model"
            )
        config = model.config
        config.language, config.format_version = language, FORMAT_VERSION
        if config.ngram_count and texts:
            word_rows, ngram_rows = model.embeddings.weight.data.split(
                [config.vocab_size, config.ngram_count]
            )
            limits = recipe.model["vocab_size"], recipe.model["ngram_count"], recipe.min_comment_count
            tokenizer = fit_subword_tokenizer(texts, *limits, base=tokenizer)
            _set_vocabulary_sizes(config, tokenizer)
            extended = [
                nn.functional.pad(rows, (0, 0, 0, size - len(rows)))
                for rows, size in ((word_rows, config.vocab_size), (ngram_rows, config.ngram_count))
            ]
            model.embeddings = nn.Embedding.from_pretrained(torch.cat(extended))
        return cls(model, tokenizer, recipe)

    def add_auxiliary_head(self, auxiliary_classes: np.ndarray) -> None:
        task_count, class_count = auxiliary_classes.shape[1], int(auxiliary_classes.max()) + 1
        self.auxiliary_head = AuxiliaryHead(self.model.output.in_features, task_count, class_count)

    def encode_texts(self, texts: Sequence[str]) -> EncodedWords:
        if self.tokenizer.ngrams is None:
            comments = Ragged.from_rows(self.tokenizer(list(texts))["input_ids"])
            return EncodedWords(comments, np.arange(self.tokenizer.vocab_size), None)
        words = split_corpus(texts, self.tokenizer.extractor)
        word_ids = WordVocabulary(self.tokenizer.get_vocab()).look_up(words.hashes)
        ngram_ids = self.tokenizer.ngrams.look_up(self.tokenizer.extractor.hash_ngrams(words.code_points))
        return EncodedWords(words.comments, word_ids, ngram_ids)

    def get_sparse_embeddings(self) -> nn.Parameter | None:
        return self.model.embeddings.weight if self.model.embeddings.sparse else None

    def compute_logits(self, **inputs: Tensor) -> Tensor:
        return self.model.classify(self.model.encode_features(inputs["features"], inputs["attention_mask"]))

    def compute_loss(self, targets: Tensor, weights: Tensor, **inputs: Tensor) -> Tensor:
        recipe = self._recipe
        if recipe.distillation:
            return compute_distillation_loss(self.compute_logits(**inputs), targets)
        pass_count = 2 if recipe.consistency_weight else 1
        repeated = (inputs[name].repeat(pass_count, 1) for name in ("features", "attention_mask"))
        hidden = self.model.apply_dense_layer(self.model.encode_features(*repeated)).unflatten(
            0, (pass_count, -1)
        )
        logits = self.model.output(hidden)
        if "heads" in inputs:
            all_logits = torch.cat([logits, self.secondary_heads(hidden)], 2)
            logits = all_logits.take_along_dim(inputs["heads"][None, :, None], 2)
        logits = logits[..., 0]
        loss = compute_label_loss(logits, targets, weights, recipe.consistency_weight)
        if "auxiliary_classes" in inputs:
            loss = loss + recipe.auxiliary_weight * compute_auxiliary_loss(
                self.auxiliary_head(hidden, logits),
                targets,
                inputs["auxiliary_classes"],
                recipe.consistency_weight,
            )
        return loss

    def shift_output_bias(self, threshold: float) -> None:
        self.model.output.bias.data -= threshold

    def save(self, checkpoint_directory: Path) -> None:
        weights = self.model.cpu().state_dict()
        # The embeddings are nearly all of the size, and half precision moves scores by under 1e-3.
        weights["embeddings.weight"] = weights["embeddings.weight"].half()
        self.model.save_pretrained(checkpoint_directory, state_dict=weights)
        self.tokenizer.save_pretrained(checkpoint_directory)
        (checkpoint_directory / GRAPH_FILE).write_bytes(export_graph(checkpoint_directory))


def _set_vocabulary_sizes(config: BiLstmConfig, tokenizer: BiLstmTokenizer) -> None:
    config.vocab_size = tokenizer.vocab_size
    config.ngram_count = len(tokenizer.ngrams.slots) if tokenizer.ngrams else 0
