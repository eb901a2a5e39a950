"""The BiLSTM encoder and classifier, on torch."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, initialization
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import CONFIG_NAME, SAFE_WEIGHTS_NAME, ModelOutput

from .checksums import CALIBRATION_FILE, forget_checksums, update_checksums, verify_checksums
from .config import BiLstmConfig
from .vocabulary import MAX_WORDS, scale_word_sums


@dataclass
class BiLstmModelOutput(ModelOutput):
    """The encoder's output. The feature-extraction pipeline returns its first field.

    Attributes:
        pooler_output: The comment vectors that the classifier reads, as [comment, size].
        last_hidden_state: The last layer's states, as [comment, position, 2 * hidden size]; zero at padding.
        hidden_states: The word vectors, then each layer's states, if `output_hidden_states` is set.
    """

    pooler_output: Tensor | None = None
    last_hidden_state: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None


def _reorder_states(states: Tensor, indices: Tensor) -> Tensor:
    return functional.embedding(indices, states.flatten(0, 1))


class BiLstmLayer(nn.Module):
    """A bidirectional LSTM built from two unidirectional LSTMs. On a CPU, packed sequences are far slower.

    The backward input is reversed per sequence, so padding stays on the right.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(input_size, hidden_size)
        self.back = nn.LSTM(input_size, hidden_size)

    def forward(self, words: Tensor, reversal: Tensor) -> tuple[Tensor, Tensor]:
        """Return each direction's states as [time, comment, unit], in that direction's order."""
        return self.ahead(words)[0], self.back(_reorder_states(words, reversal))[0]


class BiLstmPreTrainedModel(PreTrainedModel):
    """The encoder's layers. Both models have them under the same names, so they share a checkpoint."""

    config_class = BiLstmConfig
    config: BiLstmConfig

    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__(config)
        # Row 0 is padding, and is never read.
        self.embeddings = nn.Embedding(config.vocab_size + config.ngram_count, config.embedding_size)
        input_sizes = [config.embedding_size, *(2 * size for size in config.hidden_sizes)]
        self.layers = nn.ModuleList(map(BiLstmLayer, input_sizes, config.hidden_sizes, strict=False))
        self.pooled_size = (
            input_sizes[-1] if config.pooling == "last" else 2 * input_sizes[-1] + input_sizes[0]
        )
        self.dropout = nn.Dropout(config.dropout)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Self:
        if pretrained_model_name_or_path is not None:
            directory = Path(pretrained_model_name_or_path, options.get("subfolder") or "")
            verify_checksums(directory, [CONFIG_NAME, SAFE_WEIGHTS_NAME])
        return super().from_pretrained(pretrained_model_name_or_path, *args, **options)

    def save_pretrained(self, save_directory: str | PathLike[str], *args: Any, **options: Any) -> None:
        self.config.auto_map = getattr(self.config, "auto_map", {}) | {"AutoModel": "model.BiLstmModel"}
        if not self.should_save_on_this_rank(options.get("is_main_process", True)):
            return super().save_pretrained(save_directory, *args, **options)
        # Removed first, because `push_to_hub=True` uploads the checksums before they are updated below.
        old_checksum = forget_checksums(save_directory, [SAFE_WEIGHTS_NAME, CALIBRATION_FILE]).get(
            SAFE_WEIGHTS_NAME
        )
        super().save_pretrained(save_directory, *args, **options)
        if update_checksums(save_directory, [SAFE_WEIGHTS_NAME]).get(SAFE_WEIGHTS_NAME) != old_checksum:
            Path(save_directory, CALIBRATION_FILE).unlink(missing_ok=True)  # it was fitted to other weights
        update_checksums(save_directory, [CALIBRATION_FILE])

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            matrix = torch.empty_like(module.weight).uniform_(-0.05, 0.05)
            matrix[0] = 0
            initialization.copy_(module.weight, matrix)
        elif isinstance(module, nn.Linear | nn.LSTM) and self.config.initialisation == "torch":
            bound = (module.in_features if isinstance(module, nn.Linear) else module.hidden_size) ** -0.5
            for weights in module.parameters():
                initialization.uniform_(weights, -bound, bound)
        elif isinstance(module, nn.Linear):
            initialization.xavier_uniform_(module.weight)
            initialization.zeros_(module.bias)
        elif isinstance(module, nn.LSTM):
            initialization.xavier_uniform_(module.get_parameter("weight_ih_l0"))
            initialization.orthogonal_(module.get_parameter("weight_hh_l0"))
            forget_gate_bias = torch.tensor([0.0, 1.0, 0.0, 0.0]).repeat_interleave(module.hidden_size)
            initialization.copy_(module.get_parameter("bias_ih_l0"), forget_gate_bias)
            initialization.zeros_(module.get_parameter("bias_hh_l0"))

    def embed_words(self, features: Tensor) -> Tensor:
        """Return word vectors. `features` is [word, feature]: embedding rows, padded with zeros."""
        words, columns = features.nonzero(as_tuple=True)
        rate = self.config.ngram_dropout if self.training else 0.0
        if rate:
            kept = (torch.rand(len(words), device=words.device) >= rate).nonzero()[:, 0]
            words, columns = words[kept], columns[kept]
        # Each row is fetched once, which keeps a sparse gradient small.
        rows, index = features[words, columns].unique(return_inverse=True)
        starts = torch.searchsorted(words.contiguous(), torch.arange(len(features), device=words.device))
        sums = functional.embedding_bag(index, self.embeddings(rows), starts, mode="sum")
        return scale_word_sums(sums / (1 - rate), (features != 0).to(sums.dtype).sum(1))

    def encode_and_pool(
        self, vectors: Tensor, word_index: Tensor, hidden_states: list[Tensor] | None = None
    ) -> Tensor:
        """Return one vector for each comment. `word_index` is [comment, time]: rows of `vectors`, then zeros.

        Row 0 of `vectors` must be zero. A comment without words is read as that one vector. The word vectors
        and each layer's states are appended to `hidden_states`, as [time, comment, unit].
        """
        word_index = word_index.t()
        lengths = (word_index != 0).sum(0).clamp(min=1)
        steps = torch.arange(word_index.shape[0], device=lengths.device).unsqueeze(1)
        comments = torch.arange(word_index.shape[1], device=lengths.device)
        reversal = (lengths - 1 - steps).clamp(min=0) * word_index.shape[1] + comments

        vectors = functional.dropout(vectors, self.config.embedding_dropout, self.training)
        words = functional.embedding(word_index, vectors)
        layer_inputs = [words]
        ahead, back = self.layers[0](words, reversal)
        for layer in list(self.layers)[1:]:
            layer_inputs.append(torch.cat([ahead, _reorder_states(back, reversal)], 2))
            ahead, back = layer(self.dropout(layer_inputs[-1]), reversal)
        if hidden_states is not None:
            hidden_states += [*layer_inputs, torch.cat([ahead, _reorder_states(back, reversal)], 2)]

        if self.config.pooling == "last":
            return self.dropout(
                torch.cat([_reorder_states(states, reversal[0]) for states in (ahead, back)], 1)
            )
        mask = (steps < lengths).to(words.dtype).unsqueeze(2)
        counts = lengths.to(words.dtype).unsqueeze(1)
        parts = [words.sum(0) * counts.rsqrt()]
        for states in (ahead, back):
            # States are above -1, so after this shift the zeroed padding never wins the maximum.
            shifted = (states + 1) * mask
            parts += [shifted.amax(0) - 1, shifted.sum(0) / counts - 1]
        return self.dropout(torch.cat(parts, 1))

    def encode_features(
        self, features: Tensor, attention_mask: Tensor, hidden_states: list[Tensor] | None = None
    ) -> Tensor:
        """Return comment vectors. `features` has a row for each true cell of `attention_mask`."""
        # Words are gathered to the front, so the side and amount of padding cannot matter.
        lengths = attention_mask.sum(1, keepdim=True)
        steps = torch.arange(int(lengths.max().clamp(1, MAX_WORDS)), device=lengths.device)
        word_index = (lengths.cumsum(0) - lengths + steps + 1) * (steps < lengths)
        vectors = self.embed_words(functional.pad(features, (0, 0, 1, 0)))
        return self.encode_and_pool(vectors, word_index, hidden_states)

    def encode_inputs(
        self, input_ids: Tensor, attention_mask: Tensor | None, ngram_ids: Tensor | None, with_states: bool
    ) -> tuple[Tensor, tuple[Tensor, ...] | None]:
        """Return the comment vectors and, if `with_states`, the hidden states aligned with `input_ids`."""
        if self.config.ngram_count and ngram_ids is None:
            raise ValueError("this model needs ngram_ids: pass everything that its tokenizer returns")
        mask = input_ids != 0 if attention_mask is None else attention_mask.bool()
        features = input_ids.long()[mask].unsqueeze(1)
        if ngram_ids is not None:
            features = torch.cat([features, ngram_ids.long()[mask]], 1)
        if not with_states:
            return self.encode_features(features, mask), None
        hidden_states: list[Tensor] = []
        pooled = self.encode_features(features, mask, hidden_states)
        steps = mask.cumsum(1) - 1
        is_read = mask & (steps < MAX_WORDS)
        comments = torch.arange(len(mask), device=mask.device).unsqueeze(1)
        return pooled, tuple(
            states[steps * is_read, comments] * is_read.unsqueeze(2) for states in hidden_states
        )


class BiLstmModel(BiLstmPreTrainedModel):
    """The encoder, without the classifier's layers."""

    _keys_to_ignore_on_load_unexpected = [r"^dense\.", r"^output\."]  # noqa: RUF012

    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__(config)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        ngram_ids: Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: Any = None,
    ) -> BiLstmModelOutput:
        if output_hidden_states is None:
            output_hidden_states = self.config.output_hidden_states
        pooled, states = self.encode_inputs(input_ids, attention_mask, ngram_ids, with_states=True)
        assert states is not None
        return BiLstmModelOutput(pooled, states[-1], states if output_hidden_states else None)


class BiLstmForSequenceClassification(BiLstmPreTrainedModel):
    def __init__(self, config: BiLstmConfig) -> None:
        super().__init__(config)
        self.dense = nn.Linear(self.pooled_size, config.dense_size) if config.dense_size else None
        self.output = nn.Linear(config.dense_size or self.pooled_size, 1)
        self.post_init()

    def apply_dense_layer(self, pooled: Tensor) -> Tensor:
        """Return the output layer's input."""
        return pooled if self.dense is None else self.dropout(self.dense(pooled).relu())

    def classify(self, pooled: Tensor) -> Tensor:
        """Return each comment's log-odds of being sarcastic."""
        return self.output(self.apply_dense_layer(pooled))[:, 0]

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        ngram_ids: Tensor | None = None,
        labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: Any = None,
    ) -> SequenceClassifierOutput:
        if output_hidden_states is None:
            output_hidden_states = bool(self.config.output_hidden_states)
        pooled, hidden_states = self.encode_inputs(input_ids, attention_mask, ngram_ids, output_hidden_states)
        log_odds = self.classify(pooled)
        # Two logits, as the pipeline expects: their softmax is the sigmoid of the log-odds.
        logits = torch.stack([torch.zeros_like(log_odds), log_odds], 1)
        loss = None if labels is None else functional.cross_entropy(logits, labels, ignore_index=-1)
        return SequenceClassifierOutput(loss=loss, logits=logits, hidden_states=hidden_states)


BiLstmModel.register_for_auto_class("AutoModel")
BiLstmForSequenceClassification.register_for_auto_class("AutoModelForSequenceClassification")
