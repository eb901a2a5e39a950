"""Scores comments with a BiLSTM checkpoint: NumPy computes the word vectors, and an ONNX graph the rest."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import safe_open

from dravidian_sarcasm.bilstm.context import USES_CONTEXT_KEY, join_context
from dravidian_sarcasm.bilstm.features import FEATURES_KEY, FeatureExtractor
from dravidian_sarcasm.bilstm.vocabulary import MAX_WORDS, NGRAM_FILE, NgramVocabulary
from dravidian_sarcasm.inference.batching import bucket_by_length
from dravidian_sarcasm.inference.embedding import SubwordEmbedder, WordLevelEmbedder
from dravidian_sarcasm.inference.text_batch import TextBatch
from dravidian_sarcasm.inference.word_groups import align_matrix
from dravidian_sarcasm.onnx_graph import load_or_export_graph
from dravidian_sarcasm.persistence.layout import TOKENIZER_CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE

# In words of padded comments: small enough for the CPU cache, and large enough to amortize a graph call.
GRAPH_CELLS, GRAPH_PADDING = 3000, 150
POSITIONS = np.arange(MAX_WORDS)
ALL_ROWS = slice(None)

type GraphInputs = dict[str, np.ndarray]


class BiLstmFrontEnd:
    """A BiLSTM checkpoint without a runtime: it holds the serialized graph, and computes its inputs."""

    def __init__(
        self,
        graph: bytes,
        embedding_matrix: np.ndarray,
        tokenizer_json: str,
        slots: np.ndarray | None,
        extractor: FeatureExtractor,
        uses_context: bool,
    ) -> None:
        self.graph, self.extractor, self.uses_context = graph, extractor, uses_context
        embedding_matrix = align_matrix(embedding_matrix)
        embedding_matrix[0] = 0  # torch skips the padding row, but here it is added
        self._arguments = graph, embedding_matrix, tokenizer_json, slots, extractor, uses_context
        self._embedder = (
            WordLevelEmbedder(embedding_matrix, tokenizer_json, extractor)
            if slots is None
            else SubwordEmbedder(embedding_matrix, tokenizer_json, slots, extractor)
        )

    @classmethod
    def load(cls, checkpoint_directory: Path, has_ngrams: bool) -> Self:
        with safe_open(checkpoint_directory / WEIGHTS_FILE, "numpy") as weights:
            embedding_matrix = weights.get_tensor("embeddings.weight")
        settings = json.loads((checkpoint_directory / TOKENIZER_CONFIG_FILE).read_bytes())
        return cls(
            load_or_export_graph(checkpoint_directory),
            embedding_matrix,
            (checkpoint_directory / TOKENIZER_FILE).read_text("utf-8"),
            NgramVocabulary.read_slots(checkpoint_directory / NGRAM_FILE) if has_ngrams else None,
            FeatureExtractor.from_dict(settings.get(FEATURES_KEY)),
            bool(settings.get(USES_CONTEXT_KEY)),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # By value, so that a worker on another machine needs no copy of the checkpoint.
        return type(self), self._arguments

    def tokenize_text(self, text: str) -> Sequence[object]:
        return self._embedder.tokenize_text(join_context([text])[0] if self.uses_context else text)

    def iterate_graph_inputs(
        self, batch: TextBatch, rows: np.ndarray
    ) -> Iterator[tuple[np.ndarray | slice, GraphInputs]]:
        """Yield indices into `rows`, with the graph's inputs for those comments."""
        if self.uses_context:
            batch = TextBatch(join_context(batch.texts, batch.contexts), batch.caches)
        vectors, word_indices, starts, lengths = self._embedder.embed_texts(batch, rows)
        if len(rows) == 1:
            start, length = starts.item(), min(lengths.item(), MAX_WORDS)
            yield (
                ALL_ROWS,
                {"vectors": vectors, "word_index": word_indices[None, start : start + (length or 1)]},
            )
            return
        lengths = np.minimum(lengths, MAX_WORDS)
        for group in bucket_by_length(lengths, GRAPH_CELLS, GRAPH_PADDING):
            group_lengths = lengths.take(group)[:, None]
            # Positions past a comment's end all read the 0 that follows it.
            positions = np.minimum(POSITIONS[: group_lengths[-1, 0] or 1], group_lengths)
            positions += starts.take(group)[:, None]
            yield group, {"vectors": vectors, "word_index": word_indices.take(positions)}


class BiLstmScorer(BiLstmFrontEnd):
    """Runs the graph on ONNX Runtime."""

    def __init__(self, graph: bytes, *arguments: Any) -> None:
        import onnxruntime  # not at module level, because Pyodide has no build of it

        super().__init__(graph, *arguments)
        options = onnxruntime.SessionOptions()
        # The Detector runs whole batches in parallel. A session without threads also survives a fork.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4  # errors are raised, not logged
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def compute_scores(self, batch: TextBatch, rows: np.ndarray) -> np.ndarray:
        scores = np.empty(len(rows), np.float32)
        for group, inputs in self.iterate_graph_inputs(batch, rows):
            scores[group] = self._session.run(["scores"], inputs)[0]
        return scores
