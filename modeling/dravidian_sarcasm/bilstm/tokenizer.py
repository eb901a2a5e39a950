"""A WordLevel tokenizer that, for subword models, also gives each word's character n-grams."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizerFast
from transformers.tokenization_utils_base import TruncationStrategy

from .characters import remove_surrogates
from .checksums import update_checksums, verify_checksums
from .context import USES_CONTEXT_KEY, join_context
from .features import FEATURES_KEY, FeatureExtractor
from .spans import Spans
from .vocabulary import MAX_NGRAMS, MAX_WORDS, NGRAM_FILE, PAD, UNKNOWN, NgramVocabulary

TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", NGRAM_FILE)


class BiLstmTokenizer(PreTrainedTokenizerFast):
    vocab_files_names = {"tokenizer_file": "tokenizer.json", "ngram_file": NGRAM_FILE}  # noqa: RUF012

    def __init__(self, ngram_file: str | None = None, ngram_slots: Any = None, **kwargs: Any) -> None:
        defaults = {"pad_token": PAD, "unk_token": UNKNOWN, "model_max_length": MAX_WORDS}
        # A comment that spells out [PAD] is text like any other.
        super().__init__(**{**defaults, **kwargs, "split_special_tokens": True})
        self.extractor = FeatureExtractor.from_dict(kwargs.get(FEATURES_KEY))
        slots = NgramVocabulary.read_slots(ngram_file) if ngram_file else ngram_slots
        self.ngrams = None if slots is None else NgramVocabulary(slots, self.vocab_size)
        self.model_input_names = ["input_ids", "attention_mask", *(["ngram_ids"] if self.ngrams else [])]

    @property
    def uses_context(self) -> bool:
        """Whether the model reads a context, given as `text_pair`, after each comment."""
        return bool(self.init_kwargs.get(USES_CONTEXT_KEY))

    @uses_context.setter
    def uses_context(self, value: bool) -> None:
        self.init_kwargs[USES_CONTEXT_KEY] = value

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Self:
        verify_checksums(Path(pretrained_model_name_or_path, options.get("subfolder") or ""), TOKENIZER_FILES)
        return super().from_pretrained(pretrained_model_name_or_path, *args, **options)

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        # The base class would rebuild the file's WordLevel model as BPE.
        return kwargs

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:  # type: ignore[override]
        if options.get("is_split_into_words"):
            raise ValueError("this tokenizer takes whole comments, not lists of words")
        if text_pair is not None and not self.uses_context:
            raise ValueError("this model was trained without context, so it takes no pairs; omit text_pair")
        if not isinstance(text, str | list | tuple):
            # The pipeline takes a Series or an array for one comment, and would return only the first result.
            raise ValueError(f"text input must be of type `str` or `list[str]`, got {type(text).__name__}")
        # Always truncate, because the pipeline does not ask for it.
        options["truncation_strategy"] = TruncationStrategy.LONGEST_FIRST
        options["max_length"] = options.get("max_length") or self.model_max_length
        is_single = isinstance(text, str)
        texts: Any = [text] if is_single else text
        if self.uses_context:
            texts = join_context(texts, [text_pair] if isinstance(text_pair, str) else text_pair)
        if self.ngrams is None:
            texts = list(map(remove_surrogates, texts))
            return super()._encode_plus(texts[0] if is_single else texts, **options)

        texts = self.extractor.normalize_texts(texts)
        encoded = super()._encode_plus(texts[0] if is_single else texts, **options)
        ngram_ids = [
            self._compute_ngram_ids(comment.split(), encoding.word_ids)
            for comment, encoding in zip(texts, encoded.encodings or [], strict=True)
        ]
        if tensor_type := options.get("return_tensors"):
            encoded.update(BatchEncoding({"ngram_ids": np.stack(ngram_ids)}, tensor_type=tensor_type))
        else:
            encoded["ngram_ids"] = ngram_ids[0].tolist() if is_single else [ids.tolist() for ids in ngram_ids]
        return encoded

    def _compute_ngram_ids(self, words: list[str], word_ids: list[int | None]) -> np.ndarray:
        assert self.ngrams is not None
        tokens = [token for token, word in enumerate(word_ids) if word is not None]
        token_words = [words[word] for word in word_ids if word is not None]
        rows = self.ngrams.look_up(
            self.extractor.hash_ngrams(Spans.from_words(token_words).join_with_spaces())
        )
        padded_rows = rows.pad_rows(np.arange(len(tokens)), MAX_NGRAMS)
        # A fixed width lets the pipeline batch comments that were tokenized one at a time.
        ngram_ids = np.zeros((len(word_ids), MAX_NGRAMS), np.int64)
        ngram_ids[tokens, : padded_rows.shape[1]] = padded_rows
        return ngram_ids

    def _pad(self, encoded_inputs: Any, *args: Any, **options: Any) -> dict[str, Any]:
        padded = super()._pad(encoded_inputs, *args, **options)
        if "ngram_ids" in padded:
            rows = list(padded["ngram_ids"])
            padding = [[0] * MAX_NGRAMS] * (len(padded["input_ids"]) - len(rows))
            is_left = (options.get("padding_side") or self.padding_side) == "left"
            padded["ngram_ids"] = padding + rows if is_left else rows + padding
        return padded

    def _save_pretrained(self, save_directory: Any, *args: Any, **options: Any) -> tuple[str, ...]:
        files = super()._save_pretrained(save_directory, *args, **options)
        if self.ngrams is not None:
            self.ngrams.save(path := Path(save_directory) / NGRAM_FILE)
            files = (*files, str(path))
        update_checksums(save_directory, TOKENIZER_FILES)
        return files


BiLstmTokenizer.register_for_auto_class()
