"""Content hashes of source texts. They identify third-party comments without storing them."""

import hashlib

import numpy as np

from dravidian_sarcasm_data.corpora.types import Examples


def compute_text_hash(text: str) -> bytes:
    """Return the SHA-256 of the exact source text in UTF-8. The stored ratings depend on this scheme."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


def split_by_hash(examples: Examples) -> dict[str, Examples]:
    """Assign 80% of the texts to train, and 10% each to validation and test."""
    buckets = np.array([int.from_bytes(compute_text_hash(text)) % 10 for text in examples.texts], int)
    masks = {"train": buckets >= 2, "validation": buckets == 1, "test": buckets == 0}
    return {split: examples.select(mask) for split, mask in masks.items()}
