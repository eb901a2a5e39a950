"""Assigns an output head to each label source. Their definitions of sarcasm differ too much to share one."""

import numpy as np

from dravidian_sarcasm_data.corpora.types import LabelSource

PEOPLE_LABELED_SOURCES = (LabelSource.TAMIL_POLITICAL, LabelSource.ISARCASMEVAL)
# Head 0, the only one that is saved, is for all other sources.
SECONDARY_SOURCES = (LabelSource.SHARED_TASK, *PEOPLE_LABELED_SOURCES)
HEAD_COUNT = len(SECONDARY_SOURCES) + 1


def assign_heads(label_sources: np.ndarray) -> np.ndarray:
    """Return each row's head. If no row belongs to head 0, every row is assigned to it."""
    heads = np.zeros(len(label_sources), np.int64)
    for head, source in enumerate(SECONDARY_SOURCES, 1):
        heads[label_sources == source] = head
    return np.zeros_like(heads) if heads.all() else heads
