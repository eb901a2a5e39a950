"""Builds the transfer set: the comments, real and spliced, that teachers score for a student."""

from collections.abc import Sequence
from random import Random

import numpy as np

from dravidian_sarcasm.training.recipes import DistillationSettings
from dravidian_sarcasm_data.corpora.hashing import compute_text_hash
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource

SPLICE_CATEGORY = "splice"
WORD_DROPOUT = 0.05


def _splice_texts(first: str, second: str, seed: int) -> str:
    """Join the start of `first` to the end of `second`, and drop a few words."""
    generator, first_words, second_words = Random(seed), first.split(), second.split()
    words = first_words[: 1 + int(len(first_words) * generator.uniform(0.2, 1.1))]
    words += second_words[int(len(second_words) * generator.uniform(0.1, 1.1)) :]
    return " ".join([word for word in words if generator.random() >= WORD_DROPOUT] or words)


def build_transfer_set(
    examples: Examples, unlabeled_texts: Sequence[str], settings: DistillationSettings
) -> Examples:
    """Return `examples`, the unlabeled texts and the splices. A splice keeps its first row's label source.

    Partners and cut points come from content hashes, so they do not depend on the order of the rows.
    """
    real = Examples.concatenate([examples, Examples.create(unlabeled_texts)])
    keys = np.frombuffer(b"".join(compute_text_hash(text)[:4] for text in real.texts), "<u4").astype(
        np.uint64
    )
    parts = [real]
    for source in map(LabelSource, dict.fromkeys(examples.label_sources)):
        source_rows = np.flatnonzero(real.label_sources == source)
        if source == LabelSource.SHARED_TASK and len(source_rows) < len(examples):
            continue  # in a mixture, these rows train only a secondary head
        texts = []
        copy_count = min(settings.splices_per_comment, settings.max_splices_per_source // len(source_rows))
        for copy in range(copy_count):
            # Three splices in four stay within one label source.
            pool = np.arange(len(real)) if copy % 4 == 3 else source_rows
            salted_keys = (keys + np.uint64(1)) * np.uint64(pow(0x9E3779B97F4A7C15, copy + 1, 1 << 64))
            pool = pool[salted_keys[pool].argsort(kind="stable")]
            partners = pool[salted_keys[pool].searchsorted(salted_keys[source_rows], "right") % len(pool)]
            pairs = zip(
                source_rows.tolist(), partners.tolist(), salted_keys[source_rows].tolist(), strict=True
            )
            texts += [
                _splice_texts(real.texts[row], real.texts[partner], seed) for row, partner, seed in pairs
            ]
        parts.append(Examples.create(texts, label_source=source, categories=SPLICE_CATEGORY))
    return Examples.concatenate(parts)
